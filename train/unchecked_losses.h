#pragma once

#include "models/estimator.h"
#include "models/preparation.h"

namespace fluxgrad {

// A model's loss for every row, as in its own validation: prepared as for training, and with no row refused.
inline std::vector<double> unchecked_losses(const Model& model, const Rows& rows, Compute compute) {
  const Rows prepared = prepare_rows(model, rows, all_indices(rows.size()), compute.pool);
  return make_estimator(model, compute)->estimate(prepared).loss_w_m3;
}

}  // namespace fluxgrad
