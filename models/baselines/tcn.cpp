// A temporal convolutional network: residual convolutions whose dilation doubles. They wrap around, as a period does.
#include <algorithm>
#include <bit>

#include "models/baselines/baselines.h"
#include "models/baselines/sequence_baseline.h"
#include "nn/layers.h"

namespace fluxgrad {

std::unique_ptr<Network> make_tcn(const Scope& scope, Settings& settings, Dimensions dimensions) {
  SequenceBody body{.width = settings.integer("width", 32, 1, 1024),
                    .shard_rows = std::clamp<int64_t>(1024 / dimensions.points, 1, 8)};
  // With three taps, the most layers that do not reach around the period.
  const int64_t spanning = static_cast<int64_t>(std::bit_width<uint64_t>(dimensions.points)) - 2;
  const int64_t layers = settings.integer("layers", spanning, 1, 14), taps = settings.integer("kernel", 3, 1, 15);
  for (int64_t i = 0; i < layers; ++i) {
    const Scope own = scope / "layers" / i;
    const Conv1d conv(own, body.width, body.width, taps, {int64_t{1} << i, Padding::circular, Activation::relu});
    body.layers.emplace_back([conv, name = own.name()](Var x) {
      const InLayer layer(name);
      return x + conv(x);
    });
  }
  return make_sequence_baseline(scope, settings, dimensions, std::move(body));
}

}  // namespace fluxgrad
