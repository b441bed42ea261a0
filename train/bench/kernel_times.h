#pragma once

#include "autograd/plan.h"
#include "train/bench/timing.h"

namespace fluxgrad {

// Something to time: `run` makes one run of the plan.
struct Workload {
  std::string name;
  Plan& plan;
  Vars outputs;  // the plan's
  std::function<void()> run;
};

// Runs the plan, and waits for the device if there is one.
std::function<void()> waiting_run_of(Plan& plan, Device* device);

using KernelFilter = std::function<bool(const Node&)>;

// Times the kernels where they stand, so that each finds the caches as it does in real use. The slowest come first.
// Where none is wanted, nothing is timed.
Subject time_kernels(const Workload& workload, const KernelFilter& wanted, const Bench& bench);

}  // namespace fluxgrad
