#pragma once

#include "autograd/table/op_case.h"
#include "train/bench/limits.h"
#include "train/bench/vendor_kernel.h"

namespace fluxgrad {

// A vendor's kernel with arrays of its own.
struct VendorCopy {
  std::vector<Tensor> inputs, outputs;
  Tensor result_grad;
  VendorKernel kernel;
};

// oneDNN's version of a recorded op, or on a device cuDNN's, on the same values: a copy for each worker. If there is
// none, a note says why.
std::vector<VendorCopy> vendor_copies(const std::string& op, const Shape& sizes, const RecordedOp& recorded,
                                      Compute compute, const std::string& instruction_set,
                                      std::vector<std::string>& notes);

}  // namespace fluxgrad
