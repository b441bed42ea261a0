#pragma once

#include "nn/layers.h"

namespace fluxgrad {

struct MambaSizes {
  int64_t width, state = 16, taps = 4, expand = 2;
};

// A pre-norm residual Mamba block on sequences [rows, length, width].
class MambaBlock {
 public:
  MambaBlock(const Scope& scope, const MambaSizes& sizes);

  Var operator()(Var x) const { return mix(x, in_proj_(norm_(x))); }
  // The same for x = content [rows, 1, width] + positions [length, width], in less time.
  Var operator()(Var content, Var positions) const;

 private:
  Var mix(Var residual, Var projected) const;
  Var convolve(Var x) const;
  Var time_steps(Var low_rank) const;

  std::string name_;
  int64_t inner_, rank_, state_;
  LayerNorm norm_;
  Linear in_proj_, x_proj_, out_proj_;
  Parameter conv_weight_, conv_bias_, dt_weight_, dt_bias_, a_log_, d_;
};

}  // namespace fluxgrad
