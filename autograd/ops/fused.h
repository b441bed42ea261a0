#pragma once

#include "autograd/ops/views.h"

namespace fluxgrad {

// Of a result of as_rows().
inline int64_t row_stride(Var rows) { return rows.layout().strides[0]; }

// Records the backward kernel of a fused op. It reads the op's inputs and then `more`, made dense, and writes one
// dense gradient for each input.
inline Vars input_gradients(std::string name, const Vars& inputs, const Vars& more, int64_t scratch, Kernel kernel,
                            kernels::Work work = {}) {
  Op op{.name = std::move(name), .inputs = inputs, .scratch = scratch, .work = work, .kernel = std::move(kernel)};
  for (const Var x : inputs) op.results.push_back(x.shape());
  for (const Var x : more) op.inputs.push_back(contiguous(x));
  Vars grads = Graph::current().record(std::move(op));
  grads.resize(inputs.size());
  return grads;
}

}  // namespace fluxgrad
