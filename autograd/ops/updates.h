#pragma once

#include "autograd/graph.h"
#include "tensor/kernels/adamw.h"

namespace fluxgrad {

// These change variables in place. Ops recorded before one see the old value, and those after it the new; so do
// gradient rules, which is why gradients are taken first.

void assign(Var target, Var value);
// target = formula(operands...), in one pass. Operands broadcast, and may be the target but no other view of its
// buffer.
void assign(Var target, kernels::Formula formula, const Vars& operands);

struct AdamWState {
  Var weights, mean, mean_square;
};

// grad_scale, rate and step are one number each. Steps count from 1.
void adamw_step(const AdamWState& state, Var grad, Var grad_scale, Var rate, Var step,
                const kernels::AdamWSettings& settings);

}  // namespace fluxgrad
