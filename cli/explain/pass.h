#pragma once

#include <map>
#include <string>

#include "models/architectures.h"
#include "models/live_network.h"

namespace fluxgrad {

// A network's forward and backward pass over one row. The network must outlive it.
struct Pass {
  // The backward pass is that of ln(loss) in the one, and of the objective in the other.
  enum class Kind { prediction, training };

  Pass(const Architecture& architecture, const LiveNetwork& network, Kind kind, Device* device = nullptr);

  Graph graph;
  BatchTensors row;
  std::map<const Value*, std::string> inputs, tensors;  // the leaves, with their names
  Vars results;                                         // ln(loss) or the objective, and then any details
  Var seed;  // the 1 that the backward pass starts from; as a constant it would be folded away
  std::map<std::string, Var> gradients;  // of the trained tensors that the result depends on
  std::vector<const Node*> kernels;      // in the order in which they run
};

// The kernel's result or the leaf that x is a view of. Empty for a constant, and for an absent operand.
Var source_of(Var x);

// Its op and its number in the graph, such as linear#12.
std::string kernel_name(const Node& kernel);

}  // namespace fluxgrad
