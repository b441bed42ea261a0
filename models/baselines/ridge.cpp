// Ridge regression of ln(loss) on a polynomial of seven numbers, solved in closed form.
#include "autograd/plan.h"
#include "models/baselines/baselines.h"
#include "models/baselines/inputs.h"
#include "nn/losses.h"
#include "physics/least_squares.h"

namespace fluxgrad {
namespace {

constexpr int64_t kFeatures = BaselineInputs::kConditions + BaselineInputs::kShapeMeasures;

// Every choice of `degree` factors from a one and the features, as an index [terms] for each place. The constant is
// first.
std::vector<Tensor> monomial_factors(int64_t degree) {
  std::vector<std::vector<float>> choices{{}};
  for (int64_t place = 0; place < degree; ++place) {
    for (const std::vector<float>& shorter : std::exchange(choices, {})) {
      for (int64_t factor = shorter.empty() ? 0 : shorter.back(); factor <= kFeatures; ++factor) {
        choices.emplace_back(shorter).push_back(factor);
      }
    }
  }
  std::vector<Tensor> factors;
  for (int64_t place = 0; place < degree; ++place) {
    const Tensor& index = factors.emplace_back(Shape{std::ssize(choices)});
    for (int64_t term = 0; term < index.size(); ++term) index[term] = choices[term][place];
  }
  return factors;
}

class Ridge : public Network {
 public:
  Ridge(const Scope& scope, Settings& settings)
      : factors_(monomial_factors(settings.integer("degree", 5, 1, 6))),
        penalty_(settings.number("penalty", 1e-5, 1e-9, 1e3)),
        weight_(scope.parameter("weight", {1, factors_.front().size()}, init_constant(0))) {}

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
    const int64_t terms = weight_.tensor().size();
    std::vector<std::vector<double>> gram(terms, std::vector<double>(terms));
    std::vector<double> moments(terms);
    for_each_row(training_rows, [&](int64_t row, std::span<const float> x) {
      const double target = std::log(training_rows.loss_w_m3[row]);
      for (int64_t i = 0; i < terms; ++i) {
        const double factor = x[i];
        moments[i] += factor * target;
        for (int64_t j = 0; j < terms; ++j) gram[i][j] += factor * x[j];
      }
    });
    // The constant goes free, so that the unit of the loss does not matter.
    for (int64_t i = 1; i < terms; ++i) gram[i][i] += penalty_ * training_rows.size();
    const std::vector<double> weights = solve_positive_definite(std::move(gram), std::move(moments));
    std::copy(weights.begin(), weights.end(), weight_.tensor().data());
  }

 private:
  // [rows, terms]
  Var monomials(const Batch& batch) const {
    const InLayer in_inputs("inputs");
    const BaselineInputs inputs(batch);
    const Var features =
        transpose(concat({full(batch.freq_hz.shape(), 1), inputs.conditions, inputs.shape_measures()}, 1));
    const InLayer in_monomials("monomials");
    Var product = constant(1);
    for (const Tensor& index : factors_) product = product * gather(features, 0, constant(index));
    return contiguous(transpose(product));
  }

  // The monomials come from the graph that predicts, so that the two cannot differ.
  void for_each_row(const Rows& rows, const std::function<void(int64_t, std::span<const float>)>& visit) const {
    Graph graph(Graph::Purpose::inference);
    const Recording recording(graph);
    const Tensor b_t({1, rows.points}), freq_hz({1, 1}), temp_c({1, 1});
    const Var x = monomials({.b_t = variable(b_t), .freq_hz = variable(freq_hz), .temp_c = variable(temp_c)});
    Plan plan(graph, {x});
    for (int64_t row = 0; row < rows.size(); ++row) {
      std::copy_n(rows.b(row).begin(), rows.points, b_t.data());
      freq_hz[0] = rows.freq_hz[row];
      temp_c[0] = rows.temp_c[row];
      plan.run();
      visit(row, plan.values(x));
    }
  }

  std::vector<Tensor> factors_;
  double penalty_;
  Parameter weight_;
};

}  // namespace

std::unique_ptr<Network> make_ridge(const Scope& scope, Settings& settings, Dimensions /*dimensions*/) {
  return std::make_unique<Ridge>(scope, settings);
}

}  // namespace fluxgrad
