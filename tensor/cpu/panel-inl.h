// The heart of every matrix product on the CPU. b is packed into a panel a few vectors wide; a tile of the result stays
// in registers while the panel streams past, and the elements of a are broadcast from where they lie.
#if defined(FLUXGRAD_PANEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FLUXGRAD_PANEL_INL_H
#undef FLUXGRAD_PANEL_INL_H
#else
#define FLUXGRAD_PANEL_INL_H
#endif

#include "tensor/cpu/simd-inl.h"
#include "tensor/kernels/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {

constexpr int kPanelVectors = kRegisters / 8;
constexpr int64_t kPanelWidth = kPanelVectors * kLanes;

// Packs the columns of b[depth, columns] as rows of whole vectors.
inline void pack_panel(Matrix<const float> b, int64_t depth, int64_t columns, float* packed) {
  const int64_t width = round_up(columns, kLanes);
  if (b.row_stride != 1 || b.column_stride == 1) {
    for (int64_t p = 0; p < depth; ++p) {
      for (int64_t j = 0; j < columns; j += kLanes) {
        store(load(&b(p, j), columns - j, b.column_stride), packed + p * width + j);
      }
    }
    return;
  }
  for (int64_t j = 0; j < columns; j += kLanes) {
    for (int64_t p = 0; p < depth; p += kLanes) {
      Vec block[kLanes];
      FLUXGRAD_UNROLL for (int i = 0; i < kLanes; ++i) block[i] = j + i < columns ? load(&b(p, j + i), depth - p) : 0;
      transpose(block);
      FLUXGRAD_UNROLL for (int i = 0; i < kLanes; ++i) {
        if (p + i < depth) store(block[i], packed + (p + i) * width + j);
      }
    }
  }
}

// The same for any number of columns, panel after panel.
inline void pack_panels(Matrix<const float> b, int64_t depth, int64_t columns, float* packed) {
  for (int64_t j = 0; j < columns; j += kPanelWidth) {
    pack_panel(b.from(0, j), depth, std::min(kPanelWidth, columns - j), packed + j * depth);
  }
}

// out = bias + addend + a b, for one packed panel of b.
struct PanelProduct {
  int64_t depth, columns;
  Matrix<const float> a;
  const float *b, *bias;
  Matrix<const float> addend;
  Matrix<float> out;
  int64_t b_stride = 0;  // of a b that is not packed; see can_stay()
};

// Whether the columns of b need no packing to be read.
inline bool can_stay(Matrix<const float> b, int64_t columns) {
  return b.column_stride == 1 && (kMasksAreFree || columns % kLanes == 0);
}

template <int kRows, int kVectors, bool kPacked>
HWY_NOINLINE void multiply_tile(const PanelProduct& product, int64_t first_row) {
  const auto lanes_of = [&](int v) { return v + 1 < kVectors ? kLanes : product.columns - v * kLanes; };
  Vec sums[kRows][kVectors];
  FLUXGRAD_UNROLL for (int v = 0; v < kVectors; ++v) {
    const Vec bias = product.bias ? load(product.bias + v * kLanes, lanes_of(v)) : 0;
    FLUXGRAD_UNROLL for (int r = 0; r < kRows; ++r) sums[r][v] = bias;
  }
  if (product.addend.data) {
    FLUXGRAD_UNROLL for (int r = 0; r < kRows; ++r) {
      FLUXGRAD_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = sums[r][v] + load(product.addend.row(first_row + r) + v * kLanes, lanes_of(v));
      }
    }
  }

  const Matrix<const float> a = product.a.from(first_row, 0);
  const float* b = product.b;
  const int64_t last_lanes = lanes_of(kVectors - 1), b_stride = kPacked ? kVectors * kLanes : product.b_stride;
  for (int64_t p = 0; p < product.depth; ++p, b += b_stride) {
    Vec panel_row[kVectors];
    FLUXGRAD_UNROLL for (int v = 0; v < kVectors; ++v) {
      panel_row[v] =
          !kPacked && kMasksAreFree && v + 1 == kVectors ? load_part(b + v * kLanes, last_lanes) : load(b + v * kLanes);
    }
    FLUXGRAD_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec element = a(r, p);
      FLUXGRAD_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] = fma(element, panel_row[v], sums[r][v]);
    }
  }

  const Matrix<float> out = product.out.from(first_row, 0);
  FLUXGRAD_UNROLL for (int r = 0; r < kRows; ++r) {
    FLUXGRAD_UNROLL for (int v = 0; v < kVectors; ++v) {
      store(sums[r][v], out.row(r) + v * kLanes, v + 1 < kVectors ? kLanes : last_lanes);
    }
  }
}

template <bool kPacked = true, int kVectors = kPanelVectors>
void multiply_panel(const PanelProduct& product, int64_t row, int64_t end) {
  if constexpr (kVectors > 1) {
    if (product.columns <= (kVectors - 1) * kLanes) return multiply_panel<kPacked, kVectors - 1>(product, row, end);
  }
  constexpr int kRows = kVectors == kPanelVectors ? 6 : 8;
  // A tile under four rows leaves the multiply-add units idle, so eight rows go as two fours.
  for (; row + kRows <= end && (kRows == 8 || end - row != 8); row += kRows)
    multiply_tile<kRows, kVectors, kPacked>(product, row);
  for (; row + 4 <= end; row += 4) multiply_tile<4, kVectors, kPacked>(product, row);
  for (; row + 2 <= end; row += 2) multiply_tile<2, kVectors, kPacked>(product, row);
  if (row < end) multiply_tile<1, kVectors, kPacked>(product, row);
}

// For a b from pack_panels(), and no bias.
HWY_INLINE void multiply_panels(const PanelProduct& product, int64_t rows) {
  for (int64_t j = 0; j < product.columns; j += kPanelWidth) {
    multiply_panel({.depth = product.depth,
                    .columns = std::min(kPanelWidth, product.columns - j),
                    .a = product.a,
                    .b = product.b + j * product.depth,
                    .addend = product.addend.from(0, j),
                    .out = product.out.from(0, j)},
                   0, rows);
  }
}

}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
