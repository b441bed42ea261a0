#pragma once

#include "cli/explain/pass.h"

namespace fluxgrad {

// The pass's kernels in the DOT language: a box for each, in a frame for each layer. The forward pass runs down the
// page, and the backward pass up beside it.
std::string as_graphviz(const Pass& pass, std::string_view title);

}  // namespace fluxgrad
