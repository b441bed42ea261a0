// The loops that measure this core's limits.
#include "tensor/kernels/probe.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/probe.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

constexpr int kChains = kProbeBlock / kMaxLanes;

void multiply_adds(float* x, int64_t count, int64_t rounds) {
  for (; count > 0; count -= kChains * kLanes, x += kChains * kLanes) {
    Vec chains[kChains];
    FLUXGRAD_UNROLL for (int c = 0; c < kChains; ++c) chains[c] = load(x + c * kLanes);
    for (int64_t round = 0; round < rounds; ++round) {
      FLUXGRAD_UNROLL for (Vec& chain : chains) chain = fma(chain, 0.5F, 1);
    }
    FLUXGRAD_UNROLL for (int c = 0; c < kChains; ++c) store(chains[c], x + c * kLanes);
  }
}

template <class Function>
HWY_INLINE void change_each(float* x, int64_t count, int64_t rounds, Function change) {
  for (int64_t round = 0; round < rounds; ++round) {
    for (float* at = x; at < x + count; at += kChains * kLanes) {
      FLUXGRAD_UNROLL for (int c = 0; c < kChains; ++c) store(change(at + c * kLanes), at + c * kLanes);
    }
  }
}

void probe(const Probe<float>& args) {
  const int64_t half = args.count / 2;
  switch (args.kind) {
    case ProbeKind::multiply_add:
      return multiply_adds(args.x, args.count, args.rounds);
    case ProbeKind::exponential:
      return change_each(args.x, args.count, args.rounds, [](const float* x) HWY_ATTR { return exp2(-load(x)); });
    case ProbeKind::stream:
      return change_each(args.x, half, args.rounds, [=](const float* x) HWY_ATTR { return load(x) + load(x + half); });
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Probe, probe)
}  // namespace fluxgrad::kernels
#endif
