#pragma once

#include "cli/explain/pass.h"

namespace fluxgrad {

// The kernels of a pass that bear one InLayer's name.
struct Layer {
  std::string name;
  Vars inputs, outputs;  // what its forward kernels take from other layers and give to them
  std::vector<const Node*> kernels;
  std::map<std::string, Shape> tensors;
  bool only_in_training = false;

  int64_t parameters() const;
  kernels::Work work(bool backward) const;
};

// In the order of their first outputs, and without their tensors.
std::vector<Layer> layers_of(const Pass& pass);

// Those of a prediction, and then those that only training has. Each of the network's tensors is in one of them.
std::vector<Layer> all_layers(const Pass& prediction, const Pass& training);

}  // namespace fluxgrad
