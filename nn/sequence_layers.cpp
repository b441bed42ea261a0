#include "nn/sequence_layers.h"

namespace fluxgrad {

SelfAttention::SelfAttention(const Scope& scope, int64_t width, int64_t heads, std::optional<Rotary> rotary)
    : name_(scope.name()),
      qkv_(scope / "qkv", width, 3 * width),
      out_(scope / "out", width, width),
      heads_(heads),
      rotary_(std::move(rotary)) {}

Var SelfAttention::operator()(Var x) const {
  const InLayer layer(name_);
  const int64_t width = x.size(-1);
  auto [q, k, v] = split(qkv_(x), {width, width, width});
  if (rotary_) {
    q = (*rotary_)(q);
    k = (*rotary_)(k);
  }
  return out_(attention(q, k, v, heads_));
}

RecurrentWeights::RecurrentWeights(const Scope& scope, int64_t gates, int64_t inputs, int64_t width, bool reverse)
    : name(scope.name() + (reverse ? ".reverse" : "")) {
  const auto declare = [&](const std::string& stem, const Shape& shape) {
    return scope.parameter(stem + (reverse ? "_l0_reverse" : "_l0"), shape, init_for_fan_in(width));
  };
  input_weight = declare("weight_ih", {gates * width, inputs});
  state_weight = declare("weight_hh", {gates * width, width});
  input_bias = declare("bias_ih", {gates * width});
  state_bias = declare("bias_hh", {gates * width});
}

Var Lstm::operator()(Var x) const {
  const InLayer layer(weights_.name);
  const Var bias = Var(weights_.input_bias) + Var(weights_.state_bias);
  return lstm(linear(x, weights_.input_weight, bias), weights_.state_weight, reverse_);
}

Var Lstm::last_output(Var x) const { return squeeze(slice((*this)(x), 1, reverse_ ? 0 : x.size(1) - 1, 1), 1); }

Var Gru::operator()(Var x) const {
  const InLayer layer(weights_.name);
  const int64_t width = Var(weights_.state_weight).size(1);
  // Spreading the small tensors over the drive's quarters spares a copy of the drive itself.
  const auto with_gap = [&](Var thirds, int64_t gap) {
    Vars quarters = split(thirds, {width, width, width}, 0);
    quarters.insert(quarters.begin() + gap, full(quarters[0].shape(), 0));
    return concat(quarters, 0);
  };
  const Var bias = with_gap(weights_.input_bias, 2) + with_gap(weights_.state_bias, 3);
  return gru(linear(x, with_gap(weights_.input_weight, 2), bias), weights_.state_weight);
}

}  // namespace fluxgrad
