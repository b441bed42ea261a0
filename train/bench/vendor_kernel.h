#pragma once

#include <functional>
#include <string>
#include <vector>

// What passes between the ladder and a vendor's plug-in.

namespace fluxgrad {

// An entry of the op table at some sizes, with dense arrays that outlive the kernel.
struct VendorJob {
  std::string op, instruction_set;
  std::vector<int64_t> sizes;
  std::vector<float*> inputs;
  float* result_grad;
  std::vector<float*> outputs;  // each input's gradient, then the result
};

// Each runs on its caller's thread alone. They are empty where the vendor has no such op.
struct VendorKernel {
  std::string name;
  std::function<void()> forward, forward_and_backward;
  std::function<void()> collect_grads;  // optional and untimed: from the vendor's own layout into the outputs
};

}  // namespace fluxgrad
