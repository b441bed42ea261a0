#pragma once

#include "cli/commands.h"
#include "train/data/dataset.h"

namespace fluxgrad {

// One row of the standard waveform. Throws UsageError.
Rows shape_row(const ShapeArgs& shape);
// The same as data, at whichever of the frequency, the temperature and the bias are `given`.
Dataset shape_dataset(ShapeArgs shape, const ReadOptions& given);

}  // namespace fluxgrad
