#include "physics/waveform.h"

#include <fmt/core.h>

#include <stdexcept>

namespace fluxgrad {

double peak_amplitude(std::span<const float> b) { return portable::peak_amplitude(b.data(), std::ssize(b)); }

double deviation(std::span<const float> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = portable::sum_of_samples(values.data(), 0, std::ssize(values)) / count;
  double squares = 0;
  for (const float value : values) squares += portable::squared(value - mean);
  return portable::sqrt(squares / count);
}

std::vector<double> slope(std::span<const float> b, double freq_hz) {
  std::vector<double> slopes(b.size());
  for (int64_t i = 0; i < std::ssize(b); ++i) slopes[i] = portable::slope_at(b.data(), std::ssize(b), i, freq_hz);
  return slopes;
}

double loop_area(std::span<const float> b, std::span<const float> h) {
  if (b.size() != h.size()) {
    throw std::invalid_argument(fmt::format("loop_area: B has {} points but H has {}", b.size(), h.size()));
  }
  double area = 0;
  for (size_t i = 0, before = b.size() - 1; i < b.size(); before = i++) {
    area += (static_cast<double>(h[i]) + h[before]) / 2 * (static_cast<double>(b[i]) - b[before]);
  }
  return area;
}

std::vector<double> closed_from_peak(std::span<const float> b) {
  std::vector<double> closed(b.size() + 1);
  portable::close_from_peak(b.data(), std::ssize(b), closed.data());
  return closed;
}

ShapeMeasures measure_shape(std::span<const float> b) { return portable::measure_shape(b.data(), std::ssize(b)); }

}  // namespace fluxgrad
