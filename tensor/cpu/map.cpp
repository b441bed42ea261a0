// Elementwise formulas, with lanes along the last axis. Bound by the cache, except for the transcendental ones.
#include "tensor/kernels/map.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/map.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

using Operands = std::array<Matrix<const float>, kMapInputs>;

// Rows that are each dense or one number. That number is spread over a vector in memory, so that one loop serves both.
template <Formula kFormula, int kOperands>
void map_rows(int64_t rows, int64_t columns, Operands in, Matrix<float> out) {
  HWY_ALIGN float spread[kOperands][kLanes];
  Vec x[kMapInputs] = {0.0F, 0.0F, 0.0F};
  for (int64_t row = 0; row < rows; ++row) {
    const float* from[kOperands];
    FLUXGRAD_UNROLL for (int i = 0; i < kOperands; ++i) {
      from[i] = in[i].column_stride == 1 ? in[i].row(row) : spread[i];
      if (in[i].column_stride == 0) store(*in[i].row(row), spread[i]);
    }
    float* to = out.row(row);
    int64_t left = columns;
    for (; left >= kLanes; left -= kLanes, to += kLanes) {
      FLUXGRAD_UNROLL for (int i = 0; i < kOperands; ++i) x[i] =
          load(std::exchange(from[i], from[i] + in[i].column_stride * kLanes));
      store(apply<kFormula>(x[0], x[1], x[2]), to);
    }
    if (left == 0) continue;
    FLUXGRAD_UNROLL for (int i = 0; i < kOperands; ++i) x[i] = load_part(from[i], left);
    store(apply<kFormula>(x[0], x[1], x[2]), to, left);
  }
}

// Other strides are first gathered into a block, by transposing where the columns are dense.
void gather_block(Matrix<const float> x, int64_t rows, int64_t columns, Matrix<float> block) {
  if (x.row_stride == 1 && rows > 2) return transposed_copy(x.transposed(), columns, rows, block);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) block.row(i)[j] = x(i, j);
  }
}

void map_matrix(Formula formula, int64_t rows, int64_t columns, const Operands& in, Matrix<float> out) {
#define X(name, operands) &map_rows<Formula::name, operands>,
  static constexpr void (*kFormulas[])(int64_t, int64_t, Operands, Matrix<float>) = {FLUXGRAD_FORMULAS(X)};
#undef X
  const auto map_dense = kFormulas[static_cast<int>(formula)];
  const auto is_scattered = [](Matrix<const float> x) { return x.column_stride != 0 && x.column_stride != 1; };
  if (std::none_of(in.begin(), in.end(), is_scattered)) return map_dense(rows, columns, in, out);
  if (formula == Formula::copy) return gather_block(in[0], rows, columns, out);

  constexpr int64_t kColumns = 64;
  HWY_ALIGN float blocks[kMapInputs][kLanes * kColumns];
  for (int64_t i = 0; i < rows; i += kLanes) {
    for (int64_t j = 0; j < columns; j += kColumns) {
      const int64_t height = std::min(kLanes, rows - i), width = std::min(kColumns, columns - j);
      Operands parts;
      for (int k = 0; k < kMapInputs; ++k) {
        parts[k] = in[k].from(i, j);
        if (!is_scattered(in[k])) continue;
        gather_block(parts[k], height, width, {blocks[k], kColumns});
        parts[k] = {blocks[k], kColumns};
      }
      map_dense(height, width, parts, out.from(i, j));
    }
  }
}

// Walks the outer axes, down to the matrix of the last two.
void map_from_axis(const Map<float>& args, int axis, Operands in, Matrix<float> out) {
  const MapSpace& space = args.space;
  if (axis == space.rank - 2) return map_matrix(args.formula, space.sizes[axis], space.sizes[axis + 1], in, out);
  for (int64_t index = 0; index < space.sizes[axis]; ++index) {
    map_from_axis(args, axis + 1, in, out);
    for (int i = 0; i < kMapInputs; ++i) in[i].data += space.input_strides[i][axis];
    out.data += space.output_strides[axis];
  }
}

void map(const Map<float>& args) {
  const MapSpace& space = args.space;
  Operands in;
  for (int i = 0; i < kMapInputs; ++i) {
    in[i] = {args.inputs[i], space.input_strides[i][space.rank - 2], space.input_strides[i][space.rank - 1]};
  }
  map_from_axis(args, 0, in, {args.out, space.output_strides[space.rank - 2]});
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Map, map)
}  // namespace fluxgrad::kernels
#endif
