#pragma once

#include <cstdint>

#include "tensor/kernels/formula.h"
#include "tensor/kernels/recurrent.h"

namespace fluxgrad::kernels {

// The arithmetic that a result needs, whatever a kernel spends on it. A multiply-add is two flops, and any other step
// one. An exponential, a logarithm or their like is a transcendental, and no flop.
struct Work {
  int64_t flops = 0, transcendentals = 0;

  constexpr Work operator+(Work other) const { return {flops + other.flops, transcendentals + other.transcendentals}; }
  constexpr Work operator*(int64_t times) const { return {flops * times, transcendentals * times}; }
};

// For one element, counted from the shared formulas themselves.
Work work_of(Formula formula);
Work forward_work_of(Cell cell);
Work backward_work_of(Cell cell);

}  // namespace fluxgrad::kernels
