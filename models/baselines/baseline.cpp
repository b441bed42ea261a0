#include "models/baselines/baseline.h"

#include <optional>

#include "models/features.h"
#include "nn/losses.h"

namespace fluxgrad {
namespace {

std::vector<int64_t> widths_down_to_one(int64_t width, int64_t layers) {
  std::vector<int64_t> widths(layers, width);
  widths.push_back(1);
  return widths;
}

class SequenceBaseline : public Baseline {
 public:
  SequenceBaseline(const Scope& scope, Settings& settings, Dimensions dimensions, SequenceBody body)
      : Baseline(settings),
        body_(std::move(body)),
        head_width_(settings.integer("head_width", 64, 1, 4096)),
        head_(scope / "head", {body_.width + BaselineInputs::kConditions, head_width_, head_width_, 1},
              Activation::silu) {
    if (body_.embeds) embedding_.emplace(scope / "embedding", sequence_channels(dimensions), body_.width);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const BaselineInputs inputs(batch);
    Vars channels = inputs.waveforms();
    for (const Var condition : split(inputs.conditions, {1, 1, 1})) {
      channels.push_back(broadcast_to(condition, inputs.shape.shape()));
    }
    Var x = as_channels(channels);
    if (embedding_) x = (*embedding_)(x);
    for (const SequenceLayer& layer : body_.layers) x = layer(x);
    const InLayer in_pooling("pooling");
    const Var y = head_(concat({squeeze(mean(x, 1), 1), inputs.conditions}, 1));
    const InLayer in_output("output");
    return outcome_of(unscaled_log_loss(y), batch, training);
  }

  int64_t shard_rows() const override { return body_.shard_rows; }

 private:
  SequenceBody body_;
  std::optional<Linear> embedding_;
  int64_t head_width_;
  Mlp head_;
};

}  // namespace

Outcome Baseline::outcome_of(Var log_loss, const Batch& batch, const Training* training) const {
  if (!training) return {log_loss};
  const InLayer layer("objective");
  const Var target = log(batch.loss_w_m3);
  return {log_loss, {squared_ ? mean_squared_error(log_loss, target) : mean_absolute_error(log_loss, target)}};
}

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

std::unique_ptr<Network> make_sequence_baseline(const Scope& scope, Settings& settings, Dimensions dimensions,
                                                SequenceBody body) {
  return std::make_unique<SequenceBaseline>(scope, settings, dimensions, std::move(body));
}

}  // namespace fluxgrad
