#pragma once

#include "models/baselines/inputs.h"
#include "nn/layers.h"

namespace fluxgrad {

// Dense layers on the whole period at once.
class PeriodMlp {
 public:
  PeriodMlp(const Scope& scope, Settings& settings, Dimensions dimensions);

  // [rows, width]: the first layer's sums over the waveforms, which serve any conditions.
  Var read(const BaselineInputs& inputs) const;
  Var log_loss(Var read_waveforms, Var conditions) const;

 private:
  int64_t width_;
  Linear from_waveforms_, from_conditions_;
  Mlp rest_;
};

}  // namespace fluxgrad
