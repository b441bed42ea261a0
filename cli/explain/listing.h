#pragma once

#include "cli/explain/layers.h"

namespace fluxgrad {

// What `explain` prints. With `ops`, each layer's tensors and kernels follow it.
std::string layers_text(const std::vector<Layer>& layers, bool ops);
std::string layers_json(const Model& model, const std::vector<Layer>& layers, bool ops);

}  // namespace fluxgrad
