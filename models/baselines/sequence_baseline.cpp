#include "models/baselines/sequence_baseline.h"

#include <optional>

#include "models/baselines/baseline.h"
#include "models/features.h"
#include "nn/layers.h"

namespace fluxgrad {
namespace {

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

std::unique_ptr<Network> make_sequence_baseline(const Scope& scope, Settings& settings, Dimensions dimensions,
                                                SequenceBody body) {
  return std::make_unique<SequenceBaseline>(scope, settings, dimensions, std::move(body));
}

}  // namespace fluxgrad
