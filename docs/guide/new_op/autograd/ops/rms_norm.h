#pragma once

#include "autograd/graph.h"

namespace fluxgrad {

// Scales x to a mean square of 1 along the last axis.
Var rms_norm(Var x);

constexpr double kRmsNormEpsilon = 1e-5;

}  // namespace fluxgrad
