#include "physics/synthetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

#include "physics/shapes.h"
#include "physics/waveform.h"

namespace fluxgrad {
namespace {

constexpr int64_t kFewestPoints = 8;
constexpr double kLeastLoss = 1e3;  // W/m^3; a test rig cannot resolve less
constexpr double kMostLoss = 5e6;   // and its core overheats with more

// The standard fixes the engine's output but not that of its distributions.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}
  double uniform(double low, double high) { return low + (high - low) * (engine_() >> 11) * 0x1p-53; }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform(0, 1)); }

 private:
  std::mt19937_64 engine_;
};

std::vector<float> random_waveform(int64_t points, Random& random) {
  const double b_peak_t = random.log_uniform(0.01, 0.3);
  const double start = random.uniform(0, 1);
  const double shape = random.uniform(0, 1);
  if (shape < 0.2) return sine(points, b_peak_t, start);
  if (shape < 0.6) return triangle(points, b_peak_t, random.uniform(0.1, 0.9), start);
  const double driven = random.uniform(0.2, 0.9);
  const double duty_p = random.uniform(0.1, driven - 0.1);
  return trapezoid(points, b_peak_t, duty_p, driven - duty_p, start);
}

// The lossless part. Permeability rises with temperature, and saturation comes earlier.
void add_reversible_field(std::span<const float> b, double temp_c, std::span<double> h) {
  const double permeability = 4e-7 * std::numbers::pi * (2400 + 20 * temp_c);
  const double saturation_t = 0.52 - 0.0012 * temp_c;
  for (size_t i = 0; i < b.size(); ++i) h[i] += b[i] / permeability / (1 - std::pow(b[i] / saturation_t, 4));
}

// Rate-independent hysteresis as a sum of stop operators (Prandtl-Ishlinskii). Each is a pinned domain wall: it bows
// with B up to its limit, then slips. Stiffness growing as limit^0.6 makes the loss per period grow as B^2.6.
void add_hysteresis_field(std::span<const float> b, double temp_c, std::span<double> h) {
  constexpr int kWalls = 20;
  const double pinning = 1 + std::pow((temp_c - 95) / 55, 2);  // weakest where the crystal anisotropy vanishes
  std::array<double, kWalls> limit_t, stiffness, bow_t{};
  for (int wall = 0; wall < kWalls; ++wall) {
    limit_t[wall] = 0.001 * std::pow(1.35, wall);
    stiffness[wall] = 55 * pinning * std::pow(limit_t[wall], 0.6);
  }
  double b_before = 0;
  // One period wipes out the demagnetised start, so the second is the steady state.
  for (const bool steady : {false, true}) {
    for (size_t i = 0; i < b.size(); b_before = b[i++]) {
      // The walls are innermost, since each one's steps must wait for each other.
      for (int wall = 0; wall < kWalls; ++wall) {
        const double free_t = bow_t[wall] + b[i] - b_before, limit = limit_t[wall];
        bow_t[wall] = std::min(std::max(free_t, -limit), limit);
      }
      if (steady) h[i] = std::inner_product(stiffness.begin(), stiffness.end(), bow_t.begin(), h[i]);
    }
  }
}

// Classical eddy currents go with dB/dt and Bertotti's excess field with its root. A ferrite conducts better when hot.
void add_dynamic_field(std::span<const float> b, double freq_hz, double temp_c, std::span<double> h) {
  const double conductivity = std::exp((temp_c - 25) / 110);  // relative to 25 C
  const std::vector<double> slopes = slope(b, freq_hz);
  for (size_t i = 0, before = b.size() - 1; i < b.size(); before = i++) {
    const double rate = (slopes[before] + slopes[i]) / 2;
    h[i] += 7e-6 * conductivity * rate + 6e-4 * std::copysign(std::sqrt(conductivity * std::abs(rate)), rate);
  }
}

std::vector<float> field_strength(std::span<const float> b, double freq_hz, double temp_c) {
  std::vector<double> h(b.size());
  add_reversible_field(b, temp_c, h);
  add_hysteresis_field(b, temp_c, h);
  add_dynamic_field(b, freq_hz, temp_c, h);
  // As in a rig that blocks DC. The loop's area stays the same.
  const double bias = std::accumulate(h.begin(), h.end(), 0.0) / static_cast<double>(h.size());
  for (double& value : h) value -= bias;
  return {h.begin(), h.end()};
}

}  // namespace

Rows synthesize(int64_t rows, int64_t points, uint64_t seed) {
  if (rows < 0) throw std::invalid_argument(fmt::format("cannot synthesize {} rows", rows));
  if (points < kFewestPoints) {
    throw std::invalid_argument(fmt::format("a synthetic row needs at least {} points, not {}", kFewestPoints, points));
  }
  Random random(seed);
  Rows made;
  made.points = points;
  while (made.size() < rows) {
    const std::vector<float> b = random_waveform(points, random);
    const double freq_hz = random.log_uniform(50e3, 500e3);
    const double temp_c = random.uniform(25, 90);
    const std::vector<float> h = field_strength(b, freq_hz, temp_c);
    const double loss_w_m3 = freq_hz * loop_area(b, h);
    if (loss_w_m3 < kLeastLoss || loss_w_m3 > kMostLoss) continue;

    made.b_t.insert(made.b_t.end(), b.begin(), b.end());
    made.h_a_m.insert(made.h_a_m.end(), h.begin(), h.end());
    made.freq_hz.push_back(freq_hz);
    made.temp_c.push_back(temp_c);
    made.loss_w_m3.push_back(loss_w_m3);
  }
  return made;
}

}  // namespace fluxgrad
