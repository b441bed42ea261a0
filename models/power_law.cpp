#include "models/power_law.h"

#include <algorithm>

#include "models/fluxnet_parts.h"
#include "physics/least_squares.h"
#include "physics/waveform.h"

namespace fluxgrad {
namespace {

// The table's columns. Most names start a group, with one for each coordinate of an operating point.
enum Column {
  kLevel,
  kSteepness,
  kWeight,
  kSlope,
  kSlopeBelow = 5,
  kSlopeAbove = 7,
  kCentre = 9,
  kLow = 11,
  kHigh = 14
};
constexpr int64_t kColumns = 17;

// The box reaches this far past the rows. In temperature that is 30 C, since parts run hotter than they are measured.
constexpr double kMargins[] = {0.2, 0.2, 1};
// The network hands over to the outer law within about this distance.
constexpr double kBlend = 0.1;

struct Sample {
  double at[3], log_steepness, log_loss;
};

struct Fit {
  double level, steepness, slopes[2];
};

// The expectations are a ferrite's. The bounds keep a fit to odd rows physical: the energy lost in a cycle, for one,
// does not fall as the frequency rises.
Fit fit_plane(std::span<const Sample> samples, const Fit& expected = {11, 0.3, {1.5, 2.5}}) {
  Unknown unknowns[]{{expected.level, expected.level, 100},
                     {expected.steepness, expected.steepness, 0.3},
                     {expected.slopes[0], expected.slopes[0], 0.5, 1, 3},
                     {expected.slopes[1], expected.slopes[1], 0.5, 1.5, 4}};
  const auto residuals = [&](std::span<const double> values) {
    std::vector<double> errors;
    errors.reserve(samples.size());
    for (const Sample& one : samples) {
      errors.push_back(values[0] + values[1] * one.log_steepness + values[2] * one.at[0] + values[3] * one.at[1] -
                       one.log_loss);
    }
    return errors;
  };
  minimise_squares(residuals, unknowns, 0.2);
  return {unknowns[0].value, unknowns[1].value, {unknowns[2].value, unknowns[3].value}};
}

// Each outer law has the slope of the quarter of the rows that lies nearest to it.
void fit_laws(std::vector<Sample> samples, std::span<float> row) {
  const Fit all = fit_plane(samples);
  row[kLevel] = all.level;
  row[kSteepness] = all.steepness;
  const size_t quarter = (samples.size() + 3) / 4;
  for (int axis = 0; axis < 2; ++axis) {
    std::stable_sort(samples.begin(), samples.end(),
                     [&](const auto& a, const auto& b) { return a.at[axis] < b.at[axis]; });
    for (const Sample& sample : samples) row[kCentre + axis] += sample.at[axis] / samples.size();
    row[kSlope + axis] = all.slopes[axis];
    row[kSlopeBelow + axis] = fit_plane(std::span(samples).first(quarter), all).slopes[axis];
    row[kSlopeAbove + axis] = fit_plane(std::span(samples).last(quarter), all).slopes[axis];
  }
  // As the frequency falls only hysteresis is left, whose exponent is 1. The slope at the edge would be too steep, and
  // so promise too little loss.
  row[kSlopeBelow] = (row[kSlopeBelow] + 1) / 2;
  std::fill_n(&row[kLow], 3, INFINITY);
  std::fill_n(&row[kHigh], 3, -INFINITY);
}

std::vector<std::vector<Sample>> samples_by_material(const Rows& rows, int64_t materials) {
  const Tensor points = operating_points(rows);
  std::vector<std::vector<Sample>> samples(materials);
  for (int64_t i = 0; i < rows.size(); ++i) {
    samples.at(rows.material.empty() ? 0 : rows.material[i])
        .push_back({{points[3 * i], points[3 * i + 1], points[3 * i + 2]},
                    2 * std::log(measure_shape(rows.b(i)).steepness),
                    std::log(rows.loss_w_m3[i])});
  }
  return samples;
}

Var columns(Var table, int first, int count = 1) { return slice(table, 1, first, count); }

}  // namespace

std::pair<Var, Var> PowerLaw::OfRows::operator()(Var points, Var log_steepness) const {
  const Var below = softplus((columns(table_, kLow, 3) - points) / kBlend) * -kBlend;
  const Var above = softplus((points - columns(table_, kHigh, 3)) / kBlend) * kBlend;
  const Var inside = points - below - above;
  const Var parts = concat({columns(inside, 0, 2), columns(below, 0, 2), columns(above, 0, 2)}, 1);
  const Var level = multiply_add(columns(table_, kSteepness), log_steepness, columns(table_, kLevel));
  return {level + sum(parts * columns(table_, kSlope, 6), 1), inside};
}

Var PowerLaw::OfRows::within_box(Var shares) const {
  const Var low = columns(table_, kLow, 3);
  return multiply_add(shares, columns(table_, kHigh, 3) - low, low);
}

Var PowerLaw::OfRows::from_centre(Var points) const { return columns(points, 0, 2) - columns(table_, kCentre, 2); }

Var PowerLaw::OfRows::weight() const { return columns(table_, kWeight); }

PowerLaw::PowerLaw(const Scope& scope, int64_t materials) : table_(scope.fixed("law", {materials, kColumns})) {}

void PowerLaw::fit(const Rows& rows) const {
  const auto samples = samples_by_material(rows, table_.tensor().shape()[0]);
  std::vector<double> counts(samples.size());
  std::ranges::transform(samples, counts.begin(), std::ranges::size);
  const std::vector<double> weights = material_weights(counts);
  for (size_t material = 0; material < samples.size(); ++material) {
    const std::span<float> row = table_.tensor().values().subspan(material * kColumns, kColumns);
    if (row[kSlope] == 0) fit_laws(samples[material], row);
    row[kWeight] = weights[material];
    for (const Sample& sample : samples[material]) {
      for (int axis = 0; axis < 3; ++axis) {
        row[kLow + axis] = std::min<float>(row[kLow + axis], sample.at[axis] - kMargins[axis]);
        row[kHigh + axis] = std::max<float>(row[kHigh + axis], sample.at[axis] + kMargins[axis]);
      }
    }
  }
}

}  // namespace fluxgrad
