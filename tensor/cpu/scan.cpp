// The selective scan, with lanes across channels and a group of states in registers for a whole sequence. Bound by
// arithmetic: every state of every channel takes an exponential at every step.
#include "tensor/kernels/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/scan.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

// Adds the share of states n to n + kStates to y, for one vector of channels of the sequence at row `first`.
template <int kStates>
HWY_INLINE void scan_states(const Scan<float>& args, int64_t first, int64_t channel, int64_t n) {
  const ScanInputs<float> in = args.in;
  const int64_t count = in.channels - channel;
  Vec a[kStates], h[kStates];
  FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
    a[s] = load(in.a + (n + s) * in.channels + channel, count) * kLog2E;
    h[s] = 0;
  }
  for (int64_t row = first; row < first + in.length; ++row) {
    const int64_t i = row * in.channels + channel;
    const Vec x = load(in.x + i, count), dt = load(in.dt + i, count), drive = dt * x;
    const float *b = in.b.row(row) + n, *c = in.c.row(row) + n;
    Vec y = n == 0 ? x * load(in.d + channel, count) : load(args.y + i, count);
    FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
      h[s] = fma(exp2(dt * a[s]), h[s], drive * b[s]);
      y = fma(h[s], c[s], y);
    }
    store(y, args.y + i, count);
  }
}

void scan(const Scan<float>& args) {
  constexpr int kGroup = kRegisters / 4;
  const ScanInputs<float>& in = args.in;
  for (int64_t first = 0; first < in.sequences * in.length; first += in.length) {
    for (int64_t channel = 0; channel < in.channels; channel += kLanes) {
      int64_t n = 0;
      for (; n + kGroup <= in.states; n += kGroup) scan_states<kGroup>(args, first, channel, n);
      for (; n < in.states; ++n) scan_states<1>(args, first, channel, n);
    }
  }
}

// What the backward pass keeps for one state at one step. The gradients of b and c sum over all channels, so they
// gather here lane by lane, and are summed across lanes once.
struct Kept {
  float decay[kLanes], h_before[kLanes], b_grad[kLanes], c_grad[kLanes];
};

template <int kStates>
HWY_INLINE void scan_states_backward(const ScanBackward<float>& args, int64_t first, int64_t channel, int64_t n) {
  const ScanInputs<float> in = args.in;
  const int64_t count = in.channels - channel;
  Kept* kept = reinterpret_cast<Kept*>(args.scratch);
  Vec a[kStates], h[kStates];
  FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
    a[s] = load(in.a + (n + s) * in.channels + channel, count);
    h[s] = 0;
  }
  for (int64_t row = first; row < first + in.length; ++row, kept += kStates) {
    const int64_t i = row * in.channels + channel;
    const Vec dt = load(in.dt + i, count), drive = dt * load(in.x + i, count), grad = load(args.grad + i, count);
    // The forward pass left these long ago, and rows lie too far apart for the processor to fetch them ahead.
    if (n == 0 && count > kLanes) {
      for (const float* array : {in.x, in.dt, args.grad}) __builtin_prefetch(array + i + kLanes, 0, 2);
      for (const float* array : {args.x_grad, args.dt_grad}) __builtin_prefetch(array + i, 1, 2);
    }
    const Vec dt_base_2 = dt * kLog2E;
    const float* b = in.b.row(row) + n;
    FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
      const Vec decay = exp2(dt_base_2 * a[s]);
      store(decay, kept[s].decay);
      store(h[s], kept[s].h_before);
      h[s] = fma(decay, h[s], drive * b[s]);
      store(fma(grad, h[s], load(kept[s].c_grad)), kept[s].c_grad);
    }
  }

  Vec h_grad[kStates], a_grad[kStates], d_grad = 0;
  FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
    h_grad[s] = 0;
    a_grad[s] = load(args.a_grad + (n + s) * in.channels + channel, count);
  }
  for (int64_t row = first + in.length - 1; row >= first; --row) {
    kept -= kStates;
    const int64_t i = row * in.channels + channel;
    const Vec x = load(in.x + i, count), dt = load(in.dt + i, count), drive = dt * x, grad = load(args.grad + i, count);
    const float *b = in.b.row(row) + n, *c = in.c.row(row) + n;
    Vec drive_grad = 0, dt_grad = n == 0 ? 0 : load(args.dt_grad + i, count);
    FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
      h_grad[s] = fma(grad, c[s], h_grad[s]);
      store(fma(h_grad[s], drive, load(kept[s].b_grad)), kept[s].b_grad);
      drive_grad = fma(h_grad[s], b[s], drive_grad);
      h_grad[s] = h_grad[s] * load(kept[s].decay);
      const Vec exponent_grad = h_grad[s] * load(kept[s].h_before);
      dt_grad = fma(exponent_grad, a[s], dt_grad);
      a_grad[s] = fma(exponent_grad, dt, a_grad[s]);
    }
    if (n == 0) d_grad = fma(grad, x, d_grad);
    const Vec x_grad = n == 0 ? grad * load(in.d + channel, count) : load(args.x_grad + i, count);
    store(fma(drive_grad, dt, x_grad), args.x_grad + i, count);
    store(fma(drive_grad, x, dt_grad), args.dt_grad + i, count);
  }
  FLUXGRAD_UNROLL for (int s = 0; s < kStates; ++s) {
    store(a_grad[s], args.a_grad + (n + s) * in.channels + channel, count);
  }
  if (n == 0) store(d_grad + load(args.d_grad + channel, count), args.d_grad + channel, count);
}

template <int kStates>
void scan_group_backward(const ScanBackward<float>& args, int64_t first, int64_t n) {
  const ScanInputs<float>& in = args.in;
  Kept* kept = reinterpret_cast<Kept*>(args.scratch);
  for (int64_t i = 0; i < in.length * kStates; ++i) {
    store(0, kept[i].b_grad);
    store(0, kept[i].c_grad);
  }
  for (int64_t channel = 0; channel < in.channels; channel += kLanes) {
    scan_states_backward<kStates>(args, first, channel, n);
  }
  for (int64_t i = 0; i < in.length * kStates; ++i) {
    const int64_t at = (first + i / kStates) * in.states + n + i % kStates;
    args.b_grad[at] = first_lane(lane_sum(load(kept[i].b_grad)));
    args.c_grad[at] = first_lane(lane_sum(load(kept[i].c_grad)));
  }
}

void scan_backward(const ScanBackward<float>& args) {
  const ScanInputs<float>& in = args.in;
  std::fill_n(args.a_grad, in.states * in.channels, 0.0F);
  std::fill_n(args.d_grad, in.channels, 0.0F);
  for (int64_t first = 0; first < in.sequences * in.length; first += in.length) {
    int64_t n = 0;
    for (; n + kScanGroup <= in.states; n += kScanGroup) scan_group_backward<kScanGroup>(args, first, n);
    for (; n < in.states; ++n) scan_group_backward<1>(args, first, n);
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Scan, scan)
FLUXGRAD_DISPATCH(ScanBackward, scan_backward)
}  // namespace fluxgrad::kernels
#endif
