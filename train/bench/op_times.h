#pragma once

#include "autograd/table/op_table.h"
#include "train/bench/timing.h"

namespace fluxgrad {

// Each thread runs a copy of the op, as each takes a shard in training. Both throw UsageError for sizes that do not
// fit.

// The kernels of an op, forward and backward.
Subject time_op(const OpEntry& entry, const Shape& sizes, const Bench& bench);

// The op as the float64 reference, of simple ops, fused, and from the vendor, each with its error.
Subject time_ladder(const OpEntry& entry, const Shape& sizes, const Bench& bench, const std::string& instruction_set);

}  // namespace fluxgrad
