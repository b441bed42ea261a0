#include "train/bench/vendor.h"

#include <dlfcn.h>

#include "tensor/kernels/vendor_lstm.h"
#include "tensor/plugin_path.h"

namespace fluxgrad {
namespace {

// Makes a vendor's kernel over a copy's arrays. It is empty where there is no vendor to ask.
using KernelMaker = std::function<VendorKernel(const VendorCopy&)>;

KernelMaker onednn_maker(const std::string& op, const Shape& sizes, const std::string& instruction_set,
                         std::vector<std::string>& notes) {
  void* plugin = dlopen(plugin_path("libfluxgrad_onednn.so").c_str(), RTLD_NOW);
  void* make = plugin ? dlsym(plugin, "fluxgrad_onednn_kernel") : nullptr;
  if (!make) {
    notes.emplace_back("a vendor's rung needs the plug-in that is built when oneDNN 2 is installed (libdnnl-dev)");
    return nullptr;
  }
  return [=](const VendorCopy& copy) {
    VendorJob job{.op = op, .instruction_set = instruction_set, .sizes = sizes, .result_grad = copy.result_grad.data()};
    for (const Tensor& input : copy.inputs) job.inputs.push_back(input.data());
    for (const Tensor& output : copy.outputs) job.outputs.push_back(output.data());
    VendorKernel kernel;
    reinterpret_cast<void (*)(const VendorJob*, VendorKernel*)>(make)(&job, &kernel);
    return kernel;
  };
}

VendorKernel cudnn_lstm(const Shape& sizes, const VendorCopy& copy, Device& device) {
  using Step = kernels::VendorLstmStep;
  const auto operands = [&](const std::vector<Tensor>& all) {
    return kernels::LstmLayerOperands<float>{all[0].on(device), all[1].on(device), all[2].on(device),
                                             all[3].on(device)};
  };
  const auto waiting = [&](Step step) {
    const kernels::VendorLstm<float> args{step,
                                          {sizes[0], sizes[1], sizes[2], sizes[3]},
                                          operands(copy.inputs),
                                          operands(copy.outputs),
                                          copy.outputs.back().on(device),
                                          copy.result_grad.on(device)};
    return [args, &device, outputs = copy.outputs] {
      device.launch(typeid(args), &args);
      device.finish();
      for (const Tensor& output : outputs) output.mark_changed_on_device();
    };
  };
  waiting(Step::take_weights)();
  return {"cuDNN", waiting(Step::forward), waiting(Step::forward_and_backward), waiting(Step::give_weight_grads)};
}

KernelMaker cudnn_maker(const std::string& op, const Shape& sizes, Device& device, std::vector<std::string>& notes) {
  if (op != "lstm_layer") {
    notes.emplace_back(op == "matmul" ? "on a GPU the fused kernel is cuBLAS's"
                                      : "on a GPU only lstm_layer has a vendor's rung");
    return nullptr;
  }
  notes.emplace_back("cuDNN launches its own kernels in each run, while ours are replayed as one CUDA Graph");
  return [sizes, &device](const VendorCopy& copy) { return cudnn_lstm(sizes, copy, device); };
}

}  // namespace

std::vector<VendorCopy> vendor_copies(const std::string& op, const Shape& sizes, const RecordedOp& recorded,
                                      Compute compute, const std::string& instruction_set,
                                      std::vector<std::string>& notes) {
  const KernelMaker make =
      compute.device ? cudnn_maker(op, sizes, *compute.device, notes) : onednn_maker(op, sizes, instruction_set, notes);
  if (!make) return {};

  const auto clone = [](Var leaf) { return leaf.value()->buffer->leaf.clone(); };
  std::vector<VendorCopy> copies(workers_of(compute));
  for (VendorCopy& copy : copies) {
    for (const Var input : recorded.inputs) copy.inputs.push_back(clone(input));
    for (const Var output : recorded.outputs) copy.outputs.emplace_back(output.shape());
    copy.result_grad = clone(recorded.result_grad);
    copy.kernel = make(copy);
    if (!copy.kernel.forward) {
      notes.push_back(copy.kernel.name + " has no " + op);
      return {};
    }
  }
  return copies;
}

}  // namespace fluxgrad
