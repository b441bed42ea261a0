// Plain Mamba, on the samples in their order.
#include "nn/mamba.h"

#include "models/baselines/baselines.h"
#include "models/baselines/sequence_baseline.h"

namespace fluxgrad {

std::unique_ptr<Network> make_mamba(const Scope& scope, Settings& settings, Dimensions dimensions) {
  const MambaSizes sizes{settings.integer("width", 32, 2, 1024), settings.integer("state", 16, 1, 256),
                         settings.integer("kernel", 4, 1, 16), settings.integer("expand", 2, 1, 8)};
  const int64_t layers = settings.integer("layers", 2, 1, 32);
  SequenceBody body{.width = sizes.width};
  for (int64_t i = 0; i < layers; ++i) body.layers.emplace_back(MambaBlock(scope / "layers" / i, sizes));
  return make_sequence_baseline(scope, settings, dimensions, std::move(body));
}

}  // namespace fluxgrad
