#pragma once

#include "models/model.h"
#include "physics/period.h"
#include "tensor/cpu/thread_pool.h"

namespace fluxgrad {

// The chosen rows as the model takes them, in training and in prediction alike: one period each, and for a network
// rotated to a standard start and at the model's points. H is left out unless the model uses it.
Rows prepare_rows(const Model& model, const Rows& rows, std::span<const int64_t> chosen, ThreadPool* pool);

// The same from a view. With `as_is` nothing changes but the number of points. A caller that has found the period of
// each row of the view may give them.
Rows prepare_rows(const Model& model, const RowsView& rows, std::span<const int64_t> chosen, bool as_is,
                  ThreadPool* pool, std::span<const Period> periods = {});

// The slopes of a quantity against the inputs of one row.
struct Gradient {
  std::vector<float> b_t;  // against each sample, per T
  double freq_hz = 0, temp_c = 0, h_dc_a_m = 0;
};

// Takes a gradient against a network's prepared row back to the row `b` that it was prepared from.
Gradient before_preparation(const Gradient& prepared, std::span<const float> b, bool as_is);

}  // namespace fluxgrad
