#pragma once

#include "tensor/kernels/matrix.h"

namespace fluxgrad::kernels {

// Loops that are each bound by one part of the machine alone, to measure it. No op uses them.
enum class ProbeKind {
  multiply_add,  // x = x / 2 + 1, in registers
  exponential,   // x = 2^-x
  stream,        // each x of the first half gains its like in the second: two reads and a write
};

// As many floats as keep every multiply-add unit of a core busy.
constexpr int64_t kProbeBlock = 12 * kMaxLanes;

template <class T>
struct Probe {
  ProbeKind kind;
  int64_t count, rounds;  // the count is a multiple of 2 kProbeBlock
  T* x;
};

void run(const Probe<float>& args);

}  // namespace fluxgrad::kernels
