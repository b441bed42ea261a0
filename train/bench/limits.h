#pragma once

#include <string_view>
#include <vector>

#include "tensor/compute.h"
#include "tensor/kernels/work.h"

namespace fluxgrad {

// How many kernels run at once.
inline int workers_of(Compute compute) { return compute.device || !compute.pool ? 1 : compute.pool->threads(); }

// What a kernel asks of the machine.
struct Demand {
  kernels::Work work;
  double bytes = 0;      // of its operands, each moved once
  double footprint = 0;  // the bytes that a cache would have to hold to serve it
};

// The most that a device does in a second, or one thread while all the others are as busy.
struct Limits {
  struct Level {
    double footprint, bytes_per_s;
  };
  struct Bound {
    double seconds;
    std::string_view cause;  // "arithmetic" or "memory"
  };

  static Limits measure(Compute compute);

  // The least time in which the demand can be met.
  Bound bound_on(const Demand& demand) const;

  double flops_per_s = 0, transcendentals_per_s = 0;
  std::vector<Level> levels;  // by growing footprint
  bool share_units = true;    // a CPU makes its transcendentals of multiply-adds; a GPU has units for them
};

}  // namespace fluxgrad
