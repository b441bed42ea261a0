// Ridge regression of ln(loss) on a polynomial of seven numbers, solved in closed form.
#include "autograd/plan.h"
#include "models/baselines/baselines.h"
#include "models/baselines/inputs.h"
#include "models/baselines/polynomial.h"
#include "nn/losses.h"

namespace fluxgrad {
namespace {

constexpr int64_t kVariables = 1 + BaselineInputs::kConditions + BaselineInputs::kShapeMeasures;

// [kVariables, rows]: a one, and the seven numbers.
Var variables_of(const Batch& batch) {
  const InLayer in_inputs("inputs");
  const BaselineInputs inputs(batch);
  return transpose(concat({full(batch.freq_hz.shape(), 1), inputs.conditions, inputs.shape_measures()}, 1));
}

// The same of any number of rows, from the graph that predicts, so that the two cannot differ.
std::vector<float> variables_of(const Rows& rows) {
  const int64_t count = std::min<int64_t>(rows.size(), 32);
  Graph graph(Graph::Purpose::inference);
  const Recording recording(graph);
  const Tensor b_t({count, rows.points}), freq_hz({count, 1}), temp_c({count, 1});
  const Var some =
      contiguous(variables_of(Batch{.b_t = variable(b_t), .freq_hz = variable(freq_hz), .temp_c = variable(temp_c)}));
  Plan plan(graph, {some});
  std::vector<float> all(kVariables * rows.size());
  for (int64_t next = 0; next < rows.size(); next += count) {
    const int64_t first = std::min(next, rows.size() - count);  // the last run overlaps the one before
    std::copy_n(&rows.b_t[first * rows.points], b_t.size(), b_t.data());
    std::copy_n(&rows.freq_hz[first], count, freq_hz.data());
    std::copy_n(&rows.temp_c[first], count, temp_c.data());
    plan.run();
    for (int64_t i = 0; i < kVariables; ++i)
      std::copy_n(&plan.values(some)[i * count], count, &all[i * rows.size() + first]);
  }
  return all;
}

class Ridge : public Network {
 public:
  Ridge(const Scope& scope, Settings& settings)
      : terms_(all_monomials(kVariables, settings.integer("degree", 5, 1, 6))),
        penalty_(settings.number("penalty", 1e-5, 1e-9, 1e3)),
        weight_(scope.parameter("weight", {1, std::ssize(terms_)}, init_constant(0))) {}

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_output("output");
    Outcome outcome{linear(monomials(batch), weight_)};
    const InLayer in_objective("objective");
    if (training) outcome.terms = {mean_squared_error(outcome.log_loss, log(batch.loss_w_m3))};
    return outcome;
  }

  Objective objective() const override { return {{{"error", 1}}}; }
  int64_t shard_rows() const override { return 32; }

  void fit_fixed(const Rows& training_rows) override {
    std::vector<double> targets = training_rows.loss_w_m3;
    for (double& target : targets) target = std::log(target);
    const std::vector<double> weights = fit_polynomial(terms_, variables_of(training_rows), targets, penalty_);
    std::copy(weights.begin(), weights.end(), weight_.tensor().data());
  }

 private:
  // [rows, terms]
  Var monomials(const Batch& batch) const {
    const Var variables = variables_of(batch);
    const InLayer in_monomials("monomials");
    Var product = constant(1);
    for (size_t place = 0; place < terms_.front().size(); ++place) {
      const Tensor factors({std::ssize(terms_)});
      for (int64_t term = 0; term < factors.size(); ++term) factors[term] = static_cast<float>(terms_[term][place]);
      product = product * gather(variables, 0, constant(factors));
    }
    return contiguous(transpose(product));
  }

  std::vector<Monomial> terms_;
  double penalty_;
  Parameter weight_;
};

}  // namespace

std::unique_ptr<Network> make_ridge(const Scope& scope, Settings& settings, Dimensions /*dimensions*/) {
  return std::make_unique<Ridge>(scope, settings);
}

}  // namespace fluxgrad
