// RMS normalisation, a row at a time with lanes along it.
#include "tensor/kernels/rms_norm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/rms_norm.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

void rms_norm(const RmsNorm<float>& args) {
  const int64_t width = args.width;
  for (int64_t row = 0; row < args.rows; ++row) {
    const float* x = args.x + row * width;
    Vec squares = 0;
    for (int64_t i = 0; i < width; i += kLanes) {
      const Vec part = load(x + i, width - i);
      squares = fma(part, part, squares);
    }
    const Vec scale = 1 / sqrt(fma(lane_sum(squares), 1.0F / width, args.epsilon));
    if (args.scales) args.scales[row] = first_lane(scale);
    for (int64_t i = 0; i < width; i += kLanes) {
      store(load(x + i, width - i) * scale, args.out + row * width + i, width - i);
    }
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(RmsNorm, rms_norm)
}  // namespace fluxgrad::kernels
#endif
