#pragma once

// Every elementwise formula, as X(name, operands). formulas.inc defines them.
// clang-format off
#define FLUXGRAD_FORMULAS(X)                                                                       \
  X(copy, 1) X(negate, 1) X(square, 1) X(sqrt, 1) X(abs, 1) X(exp, 1) X(expm1, 1) X(log, 1)         \
  X(asinh, 1) X(tanh, 1) X(sigmoid, 1) X(relu, 1) X(silu, 1) X(gelu, 1) X(softplus, 1)             \
  X(add, 2) X(subtract, 2) X(multiply, 2) X(divide, 2) X(maximum, 2) X(minimum, 2)                 \
  X(greater, 2) X(equal, 2) X(silu_gate, 2) X(where, 3) X(multiply_add, 3) X(move_toward, 3)       \
  X(abs_backward, 2) X(tanh_backward, 2) X(sigmoid_backward, 2) X(relu_backward, 2)                \
  X(silu_backward, 2) X(gelu_backward, 2) X(softplus_backward, 2) X(silu_gate_backward, 3)
// clang-format on

namespace fluxgrad::kernels {

enum class Formula {
#define X(name, operands) name,
  FLUXGRAD_FORMULAS(X)
#undef X
};

constexpr const char* name_of(Formula formula) {
#define X(name, operands) #name,
  constexpr const char* kNames[] = {FLUXGRAD_FORMULAS(X)};
#undef X
  return kNames[static_cast<int>(formula)];
}

}  // namespace fluxgrad::kernels
