#include "models/baselines/baseline.h"

#include "nn/losses.h"

namespace fluxgrad {

Outcome Baseline::outcome_of(Var log_loss, const Batch& batch, const Training* training) const {
  if (!training) return {log_loss};
  const InLayer layer("objective");
  const Var target = log(batch.loss_w_m3);
  return {log_loss, {squared_ ? mean_squared_error(log_loss, target) : mean_absolute_error(log_loss, target)}};
}

}  // namespace fluxgrad
