#include "train/bench/vendor.h"

#include <dlfcn.h>

#include "tensor/plugin_path.h"

namespace fluxgrad {

std::vector<VendorCopy> vendor_copies(const std::string& op, const Shape& sizes, const RecordedOp& recorded, int count,
                                      const std::string& instruction_set, std::vector<std::string>& notes) {
  void* plugin = dlopen(plugin_path("libfluxgrad_onednn.so").c_str(), RTLD_NOW);
  void* make = plugin ? dlsym(plugin, "fluxgrad_onednn_kernel") : nullptr;
  if (!make) {
    notes.emplace_back("a vendor's rung needs the plug-in that is built when oneDNN 2 is installed (libdnnl-dev)");
    return {};
  }

  std::vector<VendorCopy> copies(count);
  for (VendorCopy& copy : copies) {
    const auto own = [&](Var leaf) { return copy.inputs.emplace_back(leaf.value()->buffer->leaf.clone()).data(); };
    VendorJob job{.op = op, .instruction_set = instruction_set, .sizes = sizes, .result_grad = own(recorded.result_grad)};
    for (const Var input : recorded.inputs) job.inputs.push_back(own(input));
    for (const Var output : recorded.outputs) job.outputs.push_back(copy.outputs.emplace_back(output.shape()).data());
    reinterpret_cast<void (*)(const VendorJob*, VendorKernel*)>(make)(&job, &copy.kernel);
    if (!copy.kernel.forward) {
      notes.push_back(copy.kernel.name + " has no " + op);
      return {};
    }
  }
  return copies;
}

}  // namespace fluxgrad
