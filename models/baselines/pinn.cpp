// A physics-informed network: the perceptron, held to Steinmetz's equation in its differential form,
// d ln P / d ln f = alpha and d ln P / d ln Bp = beta, at points where nothing was measured. It learns both exponents.
#include "models/baselines/baseline.h"
#include "models/baselines/baselines.h"
#include "models/baselines/period_mlp.h"
#include "nn/losses.h"

namespace fluxgrad {
namespace {

constexpr double kStep = 0.2;  // of the finite differences, in ln f and ln Bp

class Pinn : public Baseline {
 public:
  Pinn(const Scope& scope, Settings& settings, Dimensions dimensions)
      : Baseline(settings),
        mlp_(scope, settings, dimensions),
        alpha_(scope.parameter("alpha", {1}, init_constant(1.5))),
        beta_(scope.parameter("beta", {1}, init_constant(2.5))),
        physics_weight_(settings.number("physics_weight", 1e-3, 0, 100)),
        reach_(settings.number("reach", 0.7, 0, 5)) {}

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer layer("inputs");
    const BaselineInputs inputs(batch);
    const Var waveforms = mlp_.read(inputs);
    Outcome outcome = outcome_of(mlp_.log_loss(waveforms, inputs.conditions), batch, training);
    if (training) outcome.terms.push_back(residual(waveforms, inputs.conditions, training->noise));
    return outcome;
  }

  Objective objective() const override { return {{{"error", 1}, {"physics", physics_weight_}}}; }
  int64_t shard_rows() const override { return 32; }

 private:
  // Each row lends its shape to one point near its own conditions.
  Var residual(Var waveforms, Var conditions, Noise& noise) const {
    const InLayer layer("physics");
    const int64_t rows = conditions.size(0);
    const Var point = conditions + multiply_add(noise.uniform(conditions.shape()), 2 * reach_, -reach_);
    const auto stepped = [&](int condition) { return point + kStep * equal(arange(point.size(1)), condition); };
    const Var all =
        mlp_.log_loss(concat({waveforms, waveforms, waveforms}, 0), concat({point, stepped(0), stepped(2)}, 0));
    const Vars at = split(all, {rows, rows, rows}, 0);
    return mean_squared_error((at[1] - at[0]) / kStep, alpha_) + mean_squared_error((at[2] - at[0]) / kStep, beta_);
  }

  PeriodMlp mlp_;
  Parameter alpha_, beta_;
  double physics_weight_, reach_;
};

}  // namespace

std::unique_ptr<Network> make_pinn(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<Pinn>(scope, settings, dimensions);
}

}  // namespace fluxgrad
