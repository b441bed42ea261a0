// One vector of floats, for kernels that Highway compiles once per instruction set. The guard toggles so that the
// file is read again for each set.
#if defined(FLUXGRAD_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FLUXGRAD_SIMD_INL_H
#undef FLUXGRAD_SIMD_INL_H
#else
#define FLUXGRAD_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

#include "tensor/kernels/matrix.h"

#ifndef FLUXGRAD_DISPATCH
// Before a loop over vectors that must each have a register of their own.
#define FLUXGRAD_UNROLL _Pragma("GCC unroll 16")
// Defines run(Args<float>) as `function` of the best instruction set.
#define FLUXGRAD_DISPATCH(Args, function) \
  HWY_EXPORT(function);                   \
  void run(const Args<float>& args) { HWY_DYNAMIC_DISPATCH(function)(args); }  // NOLINT(bugprone-macro-parentheses)
#endif

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<int32_t> kInts;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);
constexpr int kRegisters = kLanes == 16 || HWY_ARCH_ARM_A64 ? 32 : 16;

// A number converts to a vector of itself, so that formulas read as they do on paper.
struct Vec {
  hn::Vec<hn::ScalableTag<float>> raw;

  Vec() = default;
  HWY_INLINE Vec(decltype(raw) lanes) : raw(lanes) {}
  HWY_INLINE Vec(float value) : raw(hn::Set(kFloats, value)) {}
};
using Mask = hn::Mask<hn::ScalableTag<float>>;

HWY_INLINE Vec operator+(Vec a, Vec b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Vec operator-(Vec a, Vec b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Vec operator*(Vec a, Vec b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Vec operator/(Vec a, Vec b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE Vec operator-(Vec a) { return hn::Neg(a.raw); }
HWY_INLINE Mask operator<(Vec a, Vec b) { return hn::Lt(a.raw, b.raw); }
HWY_INLINE Mask operator>(Vec a, Vec b) { return hn::Gt(a.raw, b.raw); }
HWY_INLINE Mask operator==(Vec a, Vec b) { return hn::Eq(a.raw, b.raw); }
HWY_INLINE Vec fma(Vec a, Vec b, Vec c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
HWY_INLINE Vec abs(Vec a) { return hn::Abs(a.raw); }
HWY_INLINE Vec sqrt(Vec a) { return hn::Sqrt(a.raw); }
HWY_INLINE Vec copysign(Vec size, Vec sign) { return hn::CopySign(size.raw, sign.raw); }
HWY_INLINE Vec select(Mask mask, Vec yes, Vec no) { return hn::IfThenElse(mask, yes.raw, no.raw); }
HWY_INLINE Mask isnan(Vec a) { return hn::IsNaN(a.raw); }
// May drop a NaN: for shifts that only keep an exponential in range.
HWY_INLINE Vec fast_max(Vec a, Vec b) { return hn::Max(a.raw, b.raw); }

HWY_INLINE float first_lane(Vec a) { return hn::GetLane(a.raw); }
// Across the lanes, and given in every lane.
HWY_INLINE Vec lane_sum(Vec a) { return hn::SumOfLanes(kFloats, a.raw); }
HWY_INLINE Vec lane_max(Vec a) { return hn::MaxOfLanes(kFloats, a.raw); }

// `a` in the first `count` lanes, `rest` in the others.
HWY_INLINE Vec first_lanes(int64_t count, Vec a, Vec rest) {
  return count >= kLanes ? a : select(hn::FirstN(kFloats, count), a, rest);
}

HWY_INLINE Vec load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vec a, float* to) { hn::StoreU(a.raw, kFloats, to); }

// Whether part of a vector costs as little as a whole one.
constexpr bool kMasksAreFree = !HWY_MEM_OPS_MIGHT_FAULT;

// AVX2's masked load may fault on a lane that it leaves out, but cannot within one page. ASan does not see into it.
HWY_INLINE bool can_mask(const float* from) {
  constexpr uintptr_t kPage = 4096;
  return kMasksAreFree ||
         (HWY_TARGET == HWY_AVX2 && !HWY_IS_ASAN && reinterpret_cast<uintptr_t>(from) % kPage <= kPage - sizeof(Vec));
}

// These touch `count` floats at most, so the end of a row needs no loop of its own. Lanes not loaded are zero.
HWY_INLINE Vec load_part(const float* from, int64_t count) {
  if (can_mask(from)) return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats, from);
  float lanes[kLanes] = {};
  std::copy_n(from, count, lanes);
  return load(lanes);
}

// Without masks: a half, a quarter and so on, as the bits of the count say.
template <class Tag>
HWY_INLINE void store_halves(Tag /*tag*/, [[maybe_unused]] hn::Vec<Tag> lanes, [[maybe_unused]] float* to,
                             [[maybe_unused]] int64_t count) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (constexpr int64_t kHalf = hn::MaxLanes(Tag()) / 2; kHalf > 0) {
    const hn::Half<Tag> half;
    if (count < kHalf) return store_halves(half, hn::LowerHalf(half, lanes), to, count);
    hn::StoreU(hn::LowerHalf(half, lanes), half, to);
    store_halves(half, hn::UpperHalf(half, lanes), to + kHalf, count - kHalf);
  }
#endif
}

HWY_INLINE Vec load(const float* from, int64_t count) {
  return HWY_LIKELY(count >= kLanes) ? load(from) : load_part(from, count);
}

HWY_INLINE void store(Vec a, float* to, int64_t count) {
  if (HWY_LIKELY(count >= kLanes)) return store(a, to);
  if (kMasksAreFree) return hn::BlendedStore(a.raw, hn::FirstN(kFloats, count), kFloats, to);
  store_halves(kFloats, a.raw, to, count);
}

// Loads every `stride`-th float.
HWY_INLINE Vec load(const float* from, int64_t count, int64_t stride) {
  if (HWY_LIKELY(stride == 1)) return load(from, count);
  if (stride == 0) return *from;
  float lanes[kLanes] = {};
  for (int64_t lane = 0; lane < std::min(count, kLanes); ++lane) lanes[lane] = from[lane * stride];
  return load(lanes);
}

// Swaps rows and lanes. Each round of unzipping moves one bit of the lane index into the row index.
HWY_INLINE void transpose([[maybe_unused]] Vec (&rows)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
  FLUXGRAD_UNROLL for (int round = 1; round < kLanes; round *= 2) {
    Vec unzipped[kLanes];
    FLUXGRAD_UNROLL for (int i = 0; i < kLanes / 2; ++i) {
      unzipped[i] = hn::ConcatEven(kFloats, rows[2 * i + 1].raw, rows[2 * i].raw);
      unzipped[i + kLanes / 2] = hn::ConcatOdd(kFloats, rows[2 * i + 1].raw, rows[2 * i].raw);
    }
    FLUXGRAD_UNROLL for (int i = 0; i < kLanes; ++i) rows[i] = unzipped[i];
  }
#endif
}

// out[columns, rows] = x[rows, columns]^T. Both have dense rows.
inline void transposed_copy(Matrix<const float> x, int64_t rows, int64_t columns, Matrix<float> out) {
  for (int64_t i = 0; i < rows; i += kLanes) {
    for (int64_t j = 0; j < columns; j += kLanes) {
      Vec block[kLanes];
      FLUXGRAD_UNROLL for (int r = 0; r < kLanes; ++r) block[r] =
          i + r < rows ? load(x.row(i + r) + j, columns - j) : 0;
      transpose(block);
      FLUXGRAD_UNROLL for (int r = 0; r < kLanes; ++r) {
        if (j + r < columns) store(block[r], out.row(j + r) + i, rows - i);
      }
    }
  }
}

}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
