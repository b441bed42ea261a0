// A multilayer perceptron on the samples of a period.
#include "models/baselines/baseline.h"
#include "models/baselines/baselines.h"
#include "models/baselines/period_mlp.h"

namespace fluxgrad {
namespace {

class MlpBaseline : public Baseline {
 public:
  MlpBaseline(const Scope& scope, Settings& settings, Dimensions dimensions)
      : Baseline(settings), mlp_(scope, settings, dimensions) {}

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer layer("inputs");
    const BaselineInputs inputs(batch);
    return outcome_of(mlp_.log_loss(mlp_.read(inputs), inputs.conditions), batch, training);
  }

  int64_t shard_rows() const override { return 32; }

 private:
  PeriodMlp mlp_;
};

}  // namespace

std::unique_ptr<Network> make_mlp(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<MlpBaseline>(scope, settings, dimensions);
}

}  // namespace fluxgrad
