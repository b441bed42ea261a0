#pragma once

#include "autograd/ops/elementwise.h"

namespace fluxgrad {

// When the CPU lays out a b that is a variable: before all the tasks of a stage, or better where only one reads it.
enum class Packing { beforehand, on_the_way };

// a[..., m, k] times b[k, n], or times b[..., k, n] with the same leading axes.
Var matmul(Var a, Var b, Packing packing = Packing::beforehand);

// activation(x weight^T + bias + addend) in one kernel. The weight is [out, in], as PyTorch's is. The bias [out] and
// the addend, which has the result's shape, may be empty.
Var linear(Var x, Var weight, Var bias = {}, Activation activation = Activation::none, Var addend = {});

// a and b, if x is the plain product of those two matrices.
std::optional<std::pair<Var, Var>> factors_of(Var x);

}  // namespace fluxgrad
