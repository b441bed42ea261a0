// The loops that measure a GPU's limits, a thread for each number. Enough warps hide the latency of each one's chain.
#include "tensor/cuda/context.cuh"
#include "tensor/kernels/probe.h"

namespace fluxgrad::kernels::cuda {
namespace {

template <ProbeKind kKind>
__global__ void arithmetic_kernel(float* values, int64_t count, int rounds) {
  const int64_t i = thread_index();
  if (i >= count) return;
  float x = values[i];
#pragma unroll 64
  for (int round = 0; round < rounds; ++round) x = kKind == ProbeKind::multiply_add ? fmaf(x, 0.5F, 1) : exp2f(-x);
  values[i] = x;
}

__global__ void stream_kernel(float* values, int64_t half) {
  if (const int64_t i = thread_index(); i < half) values[i] += values[half + i];
}

void probe(const Probe<float>& args) {
  const int rounds = static_cast<int>(args.rounds);
  switch (args.kind) {
    case ProbeKind::multiply_add:
      return launch_each(arithmetic_kernel<ProbeKind::multiply_add>, args.count, args.x, args.count, rounds);
    case ProbeKind::exponential:
      return launch_each(arithmetic_kernel<ProbeKind::exponential>, args.count, args.x, args.count, rounds);
    case ProbeKind::stream:
      // A launch for each round, or the numbers would stay in registers.
      for (int round = 0; round < rounds; ++round) launch_each(stream_kernel, args.count / 2, args.x, args.count / 2);
  }
}

FLUXGRAD_CUDA_KERNEL(Probe, probe)

}  // namespace
}  // namespace fluxgrad::kernels::cuda
