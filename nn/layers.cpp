#include "nn/layers.h"

#include <numeric>

namespace fluxgrad {

Linear::Linear(const Scope& scope, int64_t inputs, int64_t outputs, Bias has_bias)
    : Linear(scope, inputs, outputs, init_for_fan_in(inputs), has_bias) {}

Linear::Linear(const Scope& scope, int64_t inputs, int64_t outputs, const Init& init, Bias has_bias)
    : name(scope.name()),
      weight(scope.parameter("weight", {outputs, inputs}, init)),
      bias(has_bias == Bias::with ? scope.parameter("bias", {outputs}, init) : Parameter()) {}

Var Linear::operator()(Var x, Activation activation) const {
  const InLayer layer(name);
  return linear(x, weight, bias, activation);
}

Var Linear::added_to(Var residual, Var x) const {
  const InLayer layer(name);
  return linear(x, weight, bias, Activation::none, residual);
}

LayerNorm::LayerNorm(const Scope& scope, int64_t width)
    : name(scope.name()),
      gain(scope.parameter("weight", {width}, init_constant(1))),
      bias(scope.parameter("bias", {width}, init_constant(0))) {}

Var LayerNorm::operator()(Var x, Var residual) const {
  const InLayer layer(name);
  return layer_norm(x, gain, bias, residual);
}

Mlp::Mlp(const Scope& scope, const std::vector<int64_t>& widths, Activation activation) : activation_(activation) {
  for (int64_t i = 0; i + 1 < std::ssize(widths); ++i) layers_.emplace_back(scope / (2 * i), widths[i], widths[i + 1]);
}

Var Mlp::operator()(Var x) const {
  for (const Linear& layer : layers_) x = layer(x, &layer == &layers_.back() ? Activation::none : activation_);
  return x;
}

Conv1d::Conv1d(const Scope& scope, int64_t inputs, int64_t outputs, int64_t taps, ConvOptions options)
    : name_(scope.name()),
      weight_(scope.parameter("weight", {outputs, inputs, taps}, init_for_fan_in(inputs * taps))),
      bias_(scope.parameter("bias", {outputs}, init_for_fan_in(inputs * taps))),
      options_(options) {}

Var Conv1d::operator()(Var x) const {
  const InLayer layer(name_);
  return conv1d(x, weight_, bias_, options_);
}

Codebook::Codebook(const Scope& scope, int64_t entries, int64_t width, double low, double high)
    : name_(scope.name()), entries_(entries), low_(low), high_(high) {
  // Each column starts as a straight line, so that an entry that no row trains still lies between its neighbours.
  codes_ = scope.parameter("codes", {entries, width}, [=](const Tensor& codes, Random random) {
    for (int64_t i = 0; i < codes.size(); ++i) {
      const int64_t entry = i / width, column = i % width;
      const float first = 2 * random.uniform(2 * column) - 1, last = 2 * random.uniform(2 * column + 1) - 1;
      codes[i] = std::lerp(first, last, static_cast<float>(entry) / static_cast<float>(entries - 1));
    }
  });
}

Var Codebook::operator()(Var x) const {
  const InLayer layer(name_);
  const Var place = (minimum(maximum(x, low_), high_) - low_) * ((entries_ - 1) / (high_ - low_));
  return matmul(relu(1 - abs(place - arange(entries_))), codes_);
}

Var arange(int64_t count) {
  const Tensor steps({count});
  std::iota(steps.data(), steps.data() + count, 0.0F);
  return constant(steps);
}

}  // namespace fluxgrad
