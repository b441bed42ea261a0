// A Transformer encoder with sinusoidal positions, and a token for each sample.
#include "models/baselines/baselines.h"
#include "models/baselines/sequence_baseline.h"
#include "nn/sequence_layers.h"

namespace fluxgrad {
namespace {

struct EncoderLayer {
  EncoderLayer(const Scope& scope, int64_t width, int64_t heads, int64_t hidden)
      : attention(scope / "attention", width, heads),
        attention_norm(scope / "attention_norm", width),
        feed_forward(scope / "feed_forward", {width, hidden, width}, Activation::relu),
        feed_forward_norm(scope / "feed_forward_norm", width) {}

  Var operator()(Var x) const {
    x = attention_norm(attention(x), x);
    return feed_forward_norm(feed_forward(x), x);
  }

  SelfAttention attention;
  LayerNorm attention_norm;
  Mlp feed_forward;
  LayerNorm feed_forward_norm;
};

}  // namespace

std::unique_ptr<Network> make_transformer(const Scope& scope, Settings& settings, Dimensions dimensions) {
  const int64_t width = settings.integer("width", 32, 2, 1024), heads = settings.integer("heads", 2, 1, 64),
                hidden = settings.integer("feed_forward", 2 * width, 1, 4096),
                layers = settings.integer("layers", 2, 1, 32);
  if (width % heads != 0 || width % 2 != 0) throw UsageError("setting 'width' must be even and a multiple of heads");

  SequenceBody body{.width = width};
  body.layers.emplace_back([positions = sinusoidal_positions(dimensions.points, width)](Var x) {
    const InLayer layer("positions");
    return x + constant(positions);
  });
  for (int64_t i = 0; i < layers; ++i)
    body.layers.emplace_back(EncoderLayer(scope / "layers" / i, width, heads, hidden));
  return make_sequence_baseline(scope, settings, dimensions, std::move(body));
}

}  // namespace fluxgrad
