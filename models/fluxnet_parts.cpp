#include "models/fluxnet_parts.h"

#include <algorithm>

#include "autograd/plan.h"
#include "models/features.h"

namespace fluxgrad {

Var waveform_size(Var b) { return sqrt(sum_of_squares(b, 1) * (3.0 / b.size(1))); }

Var operating_points(const Batch& batch, Var size) {
  return concat({scaled_freq(batch.freq_hz), scaled_peak(size), scaled_temp(batch.temp_c)}, 1);
}

Tensor operating_points(const Rows& rows) {
  Graph graph;
  const Recording recording(graph);
  const auto column = [&](const auto& values, int64_t width) {
    const Tensor tensor({rows.size(), width});
    std::copy(values.begin(), values.end(), tensor.data());
    return variable(tensor);
  };
  const Batch batch{
      .b_t = column(rows.b_t, rows.points), .freq_hz = column(rows.freq_hz, 1), .temp_c = column(rows.temp_c, 1)};
  return evaluate(operating_points(batch, waveform_size(batch.b_t - mean(batch.b_t, 1))));
}

std::vector<double> material_weights(std::vector<double> rows) {
  double all = 0, roots = 0;
  for (const double count : rows) {
    all += count;
    roots += std::sqrt(count);
  }
  for (double& count : rows) count = all / (roots * std::sqrt(count));
  return rows;
}

Var window_rates(Var shape) {
  // Long enough to see through ringing, and within a ramp of 10%.
  constexpr int64_t kWindowsInAPeriod = 20;
  const int64_t points = shape.size(1), window = std::max<int64_t>(1, points / kWindowsInAPeriod);
  return (roll(shape, -window) - shape) * (points / (4.0 * window));
}

Var GatedBlock::operator()(Var x) const {
  const InLayer layer(name + ".gated");
  return out.added_to(x, silu_gate(value(x), gate(x)));
}

}  // namespace fluxgrad
