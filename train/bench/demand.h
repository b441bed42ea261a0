#pragma once

#include <unordered_set>

#include "autograd/node.h"
#include "train/bench/limits.h"

namespace fluxgrad {

// Reads from a schedule what its kernels ask of the machine.
class Demands {
 public:
  Demands(const std::vector<const Node*>& steps, const Vars& outputs);

  // The mean for one of these calls, which `workers` threads share among them.
  Demand of(const std::vector<const Node*>& calls, int workers) const;

 private:
  struct Operand {
    Var x;
    double bytes;
    int moves = 1;  // two for what is changed in place and is not among the inputs
  };

  std::vector<Operand> operands_of(const Node& node) const;

  std::unordered_set<const Buffer*> read_;
};

}  // namespace fluxgrad
