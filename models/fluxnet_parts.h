#pragma once

#include "models/network.h"
#include "nn/layers.h"

// What fluxnet has in common with its networks for the bias and the loop.

namespace fluxgrad {

// A bias in units of this is about 1.
constexpr double kBiasScaleAM = 40;

// The half swing of a triangle with the RMS of each row of b, which has no mean. Unlike the peak, it does not care
// whether a sample hits the apex.
Var waveform_size(Var b);
// [rows, 3]: ln frequency, ln size and temperature, each scaled.
Var operating_points(const Batch& batch, Var size);
Tensor operating_points(const Rows& rows);

// From each material's number of rows, the weight of each of them: a material weighs as the square root of that number.
std::vector<double> material_weights(std::vector<double> rows);

// The slope of each waveform [rows, points], which has a size of 1, over a twentieth of the period from each sample on.
// It is 1 on a symmetric triangle.
Var window_rates(Var shape);

// Each row's own row of a table of materials.
inline Var of_rows(Var table, Var material, int64_t rows) {
  return material ? gather(table, 0, squeeze(material, 1)) : broadcast_to(table, {rows, table.size(1)});
}

// An error in ln(loss) counts as its square below half a percent, and as its size above.
inline Var rounded_size(Var error) { return sqrt(square(error) + 0.005 * 0.005); }

struct GatedBlock {
  GatedBlock(const Scope& scope, int64_t width)
      : name(scope.name()),
        value(scope / "value", width, width),
        gate(scope / "gate", width, width),
        out(scope / "out", width, width) {}

  Var operator()(Var x) const;

  std::string name;
  Linear value, gate, out;
};

}  // namespace fluxgrad
