#pragma once

#include <cmath>
#include <set>
#include <string>

#include "train/bench/limits.h"
#include "train/bench/stopwatch.h"

namespace fluxgrad {

// Calls of one kernel that are taken together, or a rung of a ladder. Figures are the mean for one call.
struct Timing {
  std::string kernel, pass, shapes;
  std::set<std::string> layers;
  int64_t calls = 1;
  Duration duration;
  double share_of_time = NAN;  // among all the kernels
  double flops = 0, bytes = 0;
  Limits::Bound bound{};
  double error = NAN;            // of a rung: the largest, over the reference's largest value
  std::vector<Timing> by_shape;  // of all the calls of a kernel: the same, shape by shape

  double flops_per_s() const { return flops / duration.median_s; }
  double bytes_per_s() const { return bytes / duration.median_s; }
  double share_of_limit() const { return bound.seconds / duration.median_s; }
};

// A model's step, an op at some sizes, or an op's ladder.
struct Subject {
  std::string name;
  Duration whole;  // none for a ladder
  std::vector<Timing> timings;
  std::vector<std::string> notes;
};

// What every benchmark is given.
struct Bench {
  Compute compute;
  Limits limits;
  double seconds;  // for each subject
};

}  // namespace fluxgrad
