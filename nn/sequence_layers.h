#pragma once

#include <optional>

#include "nn/layers.h"
#include "nn/positions.h"

// Layers over sequences [rows, length, width].

namespace fluxgrad {

class SelfAttention {
 public:
  SelfAttention(const Scope& scope, int64_t width, int64_t heads, std::optional<Rotary> rotary = {});
  Var operator()(Var x) const;

 private:
  std::string name_;
  Linear qkv_, out_;
  int64_t heads_;
  std::optional<Rotary> rotary_;
};

// The tensors of one direction of a one-layer nn.LSTM or nn.GRU. Both directions can share a scope, as they do there.
struct RecurrentWeights {
  RecurrentWeights(const Scope& scope, int64_t gates, int64_t inputs, int64_t width, bool reverse);

  std::string name;
  Parameter input_weight, state_weight, input_bias, state_bias;
};

class Lstm {
 public:
  Lstm(const Scope& scope, int64_t inputs, int64_t width, bool reverse = false)
      : weights_(scope, 4, inputs, width, reverse), reverse_(reverse) {}
  Var operator()(Var x) const;
  // [rows, width]: the output once the whole sequence is read.
  Var last_output(Var x) const;

 private:
  RecurrentWeights weights_;
  bool reverse_;
};

class Gru {
 public:
  Gru(const Scope& scope, int64_t inputs, int64_t width) : weights_(scope, 3, inputs, width, false) {}
  Var operator()(Var x) const;

 private:
  RecurrentWeights weights_;
};

}  // namespace fluxgrad
