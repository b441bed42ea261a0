#pragma once

#include <array>
#include <utility>

#include "tensor/kernels/formula.h"
#include "tensor/kernels/matrix.h"
#include "tensor/shape.h"

namespace fluxgrad::kernels {

constexpr int kMapInputs = 3;

// The index space of an elementwise kernel: at least two axes, and a stride along each for every operand.
struct MapSpace {
  using Axes = std::array<int64_t, kMaxRank>;

  int rank = 0;
  Axes sizes{};
  std::array<Axes, kMapInputs> input_strides{};
  Axes output_strides{};
};

// Merges the axes that every operand steps through evenly. All the layouts have one shape.
MapSpace map_space(const std::vector<Layout>& inputs, const Layout& output);

// out = formula(inputs...), element by element. The output may be one of the inputs.
template <class T>
struct Map {
  Formula formula;
  MapSpace space;
  std::array<const T*, kMapInputs> inputs;
  T* out;
};

void run(const Map<float>& args);
void run(const Map<double>& args);

// y = formula(x) on a block: the tail of a fused kernel, while its result is still in the cache.
template <class T>
Map<T> map_block(Formula formula, int64_t rows, int64_t columns, Matrix<const T> x, Matrix<T> y) {
  // Narrow rows that follow one another fill the vectors better as one.
  if (x.row_stride == columns && y.row_stride == columns && x.column_stride == 1) columns *= std::exchange(rows, 1);
  return {formula, {2, {rows, columns}, {{{x.row_stride, x.column_stride}}}, {y.row_stride, 1}}, {x.data}, y.data};
}

}  // namespace fluxgrad::kernels
