// The LSTM and the GRU, which differ in their cell alone.
#include "models/baselines/baselines.h"
#include "models/baselines/sequence_baseline.h"
#include "nn/sequence_layers.h"

namespace fluxgrad {
namespace {

template <class Layer>
std::unique_ptr<Network> make_recurrent(const Scope& scope, Settings& settings, Dimensions dimensions) {
  SequenceBody body{.width = settings.integer("width", 48, 1, 1024), .embeds = false};
  const int64_t layers = settings.integer("layers", 1, 1, 32);
  for (int64_t i = 0; i < layers; ++i) {
    body.layers.emplace_back(
        Layer(scope / "layers" / i, i == 0 ? sequence_channels(dimensions) : body.width, body.width));
  }
  return make_sequence_baseline(scope, settings, dimensions, std::move(body));
}

}  // namespace

std::unique_ptr<Network> make_lstm(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return make_recurrent<Lstm>(scope, settings, dimensions);
}

std::unique_ptr<Network> make_gru(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return make_recurrent<Gru>(scope, settings, dimensions);
}

}  // namespace fluxgrad
