#pragma once

#include "cli/explain/pass.h"

namespace fluxgrad {

using NamedTensors = std::map<std::string, Tensor>;

// Runs the forward pass on one prepared row, and returns its inputs, each layer's outputs and ln(loss). With `ops`,
// also each kernel's result.
NamedTensors values_of(const Pass& pass, const Rows& row, bool ops);

void write_values(const std::string& path, const NamedTensors& values);

}  // namespace fluxgrad
