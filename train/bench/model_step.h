#pragma once

#include "train/bench/kernel_times.h"
#include "train/fit_options.h"
#include "train/step.h"

namespace fluxgrad {

// An untrained network and one batch of synthetic rows, to take the same step again and again.
struct ModelStep {
  // The options' points and batch must be set.
  ModelStep(const FitOptions& options, Compute compute);

  // Waits for a device.
  void take();

  Rows rows;
  std::shared_ptr<LiveNetwork> network;
  BatchTensors data;
  Optimizer optimizer;
  StepInputs inputs;
  std::optional<TrainingStep> step;
};

Subject time_training(const FitOptions& options, const KernelFilter& wanted, const Bench& bench);
Subject time_prediction(const FitOptions& options, const KernelFilter& wanted, const Bench& bench);

}  // namespace fluxgrad
