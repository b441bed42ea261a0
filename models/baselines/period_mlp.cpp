#include "models/baselines/period_mlp.h"

#include "models/features.h"

namespace fluxgrad {
namespace {

std::vector<int64_t> widths_down_to_one(int64_t width, int64_t layers) {
  std::vector<int64_t> widths(layers, width);
  widths.push_back(1);
  return widths;
}

}  // namespace

PeriodMlp::PeriodMlp(const Scope& scope, Settings& settings, Dimensions dimensions)
    : width_(settings.integer("width", 96, 1, 4096)),
      from_waveforms_(scope / "from_waveforms", BaselineInputs::waveform_count(dimensions) * dimensions.points, width_,
                      Linear::Bias::without),
      // A layer of their own gives three numbers as much say at the start as hundreds of samples have.
      from_conditions_(scope / "from_conditions", BaselineInputs::kConditions, width_),
      rest_(scope / "rest", widths_down_to_one(width_, settings.integer("layers", 3, 1, 32)), Activation::silu) {}

Var PeriodMlp::read(const BaselineInputs& inputs) const { return from_waveforms_(concat(inputs.waveforms(), 1)); }

Var PeriodMlp::log_loss(Var read_waveforms, Var conditions) const {
  const InLayer in_first(from_conditions_.name);  // the SiLU counts with it
  const Var y = rest_(silu(from_conditions_.added_to(read_waveforms, conditions)));
  const InLayer in_output("output");
  return unscaled_log_loss(y);
}

}  // namespace fluxgrad
