// RMS normalisation, a warp for each row.
#include "tensor/cuda/context.cuh"
#include "tensor/kernels/rms_norm.h"

namespace fluxgrad::kernels::cuda {
namespace {

__global__ void rms_norm_kernel(RmsNorm<float> args) {
  const int64_t row = thread_index() / kWarp, lane = thread_index() % kWarp, width = args.width;
  if (row >= args.rows) return;  // whole warps leave together
  const float* x = args.x + row * width;
  float squares = 0;
  for (int64_t i = lane; i < width; i += kWarp) squares += x[i] * x[i];
  const float scale = 1 / sqrtf(lane_sum(squares) / width + args.epsilon);
  if (args.scales && lane == 0) args.scales[row] = scale;
  for (int64_t i = lane; i < width; i += kWarp) args.out[row * width + i] = x[i] * scale;
}

void rms_norm(const RmsNorm<float>& args) { launch_each(rms_norm_kernel, args.rows * kWarp, args); }

FLUXGRAD_CUDA_KERNEL(RmsNorm, rms_norm)

}  // namespace
}  // namespace fluxgrad::kernels::cuda
