#include "models/probes.h"

#include "models/fluxnet_parts.h"

namespace fluxgrad {
namespace {

constexpr double kStep = 0.04;
// The least exponents of frequency and flux density. Cores have at least 1 and 2, but the steps in measured data need
// room below that.
constexpr float kLeastAlpha = 0.6F, kLeastBeta = 1.5F;

// Triangles and trapezoids of any duties, from three numbers on [0, 1) each.
Var ideal_shapes(Var draws, int64_t points) {
  const auto [first, second, third] = split(draws, {1, 1, 1});
  const Var rests = relu(multiply_add(first, 1.2, -0.4));
  const Var rise = multiply_add(second, 0.92 - rests, 0.04), fall = 1 - rests - rise;
  const Var time = arange(points) / static_cast<double>(points);
  const auto ramp = [&](Operand start, Var length) { return minimum(relu(time - start), length); };
  const Var b = ramp(0, rise) - ramp(rise + rests / 2, fall) - (rise - fall) * time;
  const Var centred = b - mean(b, 1);
  return where(greater(third, 0.5), centred, -centred) / waveform_size(centred);
}

}  // namespace

Probes::Probes(Var shapes, const PowerLaw& law, int64_t spacing, Noise& noise) {
  const int64_t rows = shapes.size(0), materials = law.table().size(0);
  const Var hosts = arange((rows + spacing - 1) / spacing) * static_cast<double>(spacing);
  // Drawn for every row, so that a probe does not depend on how the batch is divided.
  const auto [place, duties, kind, axis, material] = split(gather(noise.uniform({rows, 9}), 0, hosts), {3, 3, 1, 1, 1});
  shapes_ = where(greater(kind, 0.5), ideal_shapes(duties, shapes.size(1)), gather(shapes, 0, hosts));
  materials_ = sum(greater(material, (arange(materials) + 1) / static_cast<double>(materials)), 1);
  centres_ = PowerLaw::OfRows(gather(law.table(), 0, squeeze(materials_, 1))).within_box(place);
  // Frequency has the smallest margin, and so the most probes.
  const Var from = constant(Tensor({3}, {0, 0.65F, 0.85F})), to = constant(Tensor({3}, {0.65F, 0.85F, 1}));
  directions_ = greater(to, axis) - greater(from, axis);
}

Var Probes::with_points(Var points) const {
  return concat({points, centres_ - directions_ * kStep, centres_, centres_ + directions_ * kStep}, 0);
}

Probes::Penalties Probes::penalties(Var log_loss) const {
  const int64_t count = materials_.size();
  const Vars parts = split(log_loss, {log_loss.size(0) - 3 * count, count, count, count}, 0);
  const Var slopes = concat({parts[2] - parts[1], parts[3] - parts[2]}, 1) / kStep;
  const Var curvature = (slice(slopes, 1, 1, 1) - slice(slopes, 1, 0, 1)) / kStep;
  const Var least = sum(directions_ * constant(Tensor({3}, {kLeastAlpha, kLeastBeta, -1e3F})), 1);
  // Large curvatures count as their size and not its square, so that real steps in the data survive.
  return {mean(sqrt(square(curvature) + 1)), mean(relu(least - slopes))};
}

}  // namespace fluxgrad
