// Convolution through cuDNN, as images one pixel high with channels last. cuDNN pads only with zeros and only evenly,
// so the sequences are padded beforehand. Its filters are [outputs, taps, inputs], the transpose of ours.
#include <map>
#include <vector>

#include "tensor/cuda/building_blocks.cuh"
#include "tensor/cuda/cudnn_handle.cuh"

namespace fluxgrad::kernels::cuda {
namespace {

constexpr float kOne = 1, kZero = 0;

// The one that cuDNN expects to be fastest, among those that give the same bits on every run.
template <class Candidate, class Ask>
auto pick_algorithm(Ask ask, const char* call) {
  std::vector<Candidate> candidates(16);
  int count = 0;
  check(ask(static_cast<int>(candidates.size()), &count, candidates.data()), call);
  for (int i = 0; i < count; ++i) {
    if (candidates[i].status == CUDNN_STATUS_SUCCESS && candidates[i].determinism == CUDNN_DETERMINISTIC)
      return candidates[i].algo;
  }
  fail(call, "no deterministic algorithm takes this convolution");
}

struct Convolution {
  cudnnTensorDescriptor_t x = nullptr, y = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  cudnnConvolutionFwdAlgo_t forward;
  cudnnConvolutionBwdFilterAlgo_t backward;
  size_t forward_bytes = 0, backward_bytes = 0;

  explicit Convolution(const ConvSizes& sizes) {
    const auto describe = [&](cudnnTensorDescriptor_t& tensor, int64_t length, int64_t channels) {
      tensor = new_tensor_descriptor();
      check(
          cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, sizes.sequences, channels, 1, length),
          "cudnnSetTensor4dDescriptor");
    };
    describe(x, sizes.length + sizes.span(), sizes.inputs);
    describe(y, sizes.length, sizes.outputs);
    check(cudnnCreateFilterDescriptor(&filter), "cudnnCreateFilterDescriptor");
    check(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, sizes.outputs, sizes.inputs, 1,
                                     sizes.taps),
          "cudnnSetFilter4dDescriptor");
    check(cudnnCreateConvolutionDescriptor(&convolution), "cudnnCreateConvolutionDescriptor");
    check(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, sizes.dilation, CUDNN_CROSS_CORRELATION,
                                          CUDNN_DATA_FLOAT),
          "cudnnSetConvolution2dDescriptor");
    check(cudnnSetConvolutionMathType(convolution, CUDNN_FMA_MATH),
          "cudnnSetConvolutionMathType");  // the default allows TF32

    forward = pick_algorithm<cudnnConvolutionFwdAlgoPerf_t>(
        [&](auto... list) {
          return cudnnGetConvolutionForwardAlgorithm_v7(cudnn_handle(), x, filter, convolution, y, list...);
        },
        "cudnnGetConvolutionForwardAlgorithm_v7");
    backward = pick_algorithm<cudnnConvolutionBwdFilterAlgoPerf_t>(
        [&](auto... list) {
          return cudnnGetConvolutionBackwardFilterAlgorithm_v7(cudnn_handle(), x, y, convolution, filter, list...);
        },
        "cudnnGetConvolutionBackwardFilterAlgorithm_v7");
    check(cudnnGetConvolutionForwardWorkspaceSize(cudnn_handle(), x, filter, convolution, y, forward, &forward_bytes),
          "cudnnGetConvolutionForwardWorkspaceSize");
    check(cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnn_handle(), x, y, convolution, filter, backward,
                                                         &backward_bytes),
          "cudnnGetConvolutionBackwardFilterWorkspaceSize");
  }
};

// Made on a plan's first run, and so never during a capture. They last as long as the handle.
const Convolution& convolution_for(const ConvSizes& sizes) {
  static auto* const kKnown = new std::map<std::array<int64_t, 6>, Convolution>;
  return kKnown
      ->try_emplace({sizes.sequences, sizes.length, sizes.inputs, sizes.outputs, sizes.taps, sizes.dilation}, sizes)
      .first->second;
}

__global__ void pad_kernel(ConvSizes sizes, const float* x, float* padded) {
  const int64_t row = thread_index() / sizes.inputs, sequence = row / (sizes.length + sizes.span());
  if (sequence >= sizes.sequences) return;
  const int64_t source = sizes.source(row % (sizes.length + sizes.span()) - sizes.lead);
  padded[thread_index()] =
      source < 0 ? 0 : x[(sequence * sizes.length + source) * sizes.inputs + thread_index() % sizes.inputs];
}

const float* pad(const ConvSizes& sizes, const float* x, Workspace& workspace) {
  const int64_t count = sizes.sequences * (sizes.length + sizes.span()) * sizes.inputs;
  float* padded = workspace.take(count);
  launch_each(pad_kernel, count, sizes, x, padded);
  return padded;
}

}  // namespace

void convolve_with_cudnn(const Conv<float>& args, float* sums) {
  const Convolution& plan = convolution_for(args.sizes);
  const int64_t taps = args.sizes.taps * args.sizes.inputs, outputs = args.sizes.outputs;
  Workspace workspace;
  const float* x = pad(args.sizes, args.x, workspace);
  float* filter = workspace.take(outputs * taps);
  void* room = take_bytes(workspace, plan.forward_bytes);
  copy_dense(args.weight, {1, outputs, taps}, {0, 1, outputs}, filter);
  check(cudnnConvolutionForward(cudnn_handle(), &kOne, plan.x, x, plan.filter, filter, plan.convolution, plan.forward,
                                room, plan.forward_bytes, &kZero, plan.y, sums),
        "cudnnConvolutionForward");
}

void conv_weight_gradient_with_cudnn(const ConvWeightGradient<float>& args) {
  const Convolution& plan = convolution_for(args.sizes);
  const int64_t taps = args.sizes.taps * args.sizes.inputs, outputs = args.sizes.outputs;
  Workspace workspace;
  const float* x = pad(args.sizes, args.x, workspace);
  float* filter = workspace.take(outputs * taps);
  void* room = take_bytes(workspace, plan.backward_bytes);
  check(cudnnConvolutionBackwardFilter(cudnn_handle(), &kOne, plan.x, x, plan.y, args.grad, plan.convolution,
                                       plan.backward, room, plan.backward_bytes, &kZero, plan.filter, filter),
        "cudnnConvolutionBackwardFilter");
  copy_dense(filter, {1, taps, outputs}, {0, 1, taps}, args.weight_grad);
}

}  // namespace fluxgrad::kernels::cuda
