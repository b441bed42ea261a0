#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "physics/loss_law.h"

namespace fluxgrad {

inline auto refuses(const std::string& cause) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause));
}

inline std::vector<float> with_noise(std::vector<float> b, double deviation, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, deviation);
  for (float& value : b) value += noise(random);
  return b;
}

inline std::vector<float> rotated(std::vector<float> b, size_t shift) {
  std::rotate(b.begin(), b.begin() + shift, b.end());
  return b;
}

inline double rms_difference(const std::vector<float>& x, const std::vector<float>& y) {
  double sum = 0;
  for (size_t i = 0; i < x.size(); ++i) sum += std::pow(x[i] - y[i], 2);
  return std::sqrt(sum / x.size());
}

inline std::vector<double> typical_values(const LossLaw& law) {
  std::vector<double> values;
  for (const Coefficient& coefficient : law.coefficients()) values.push_back(coefficient.typical);
  return values;
}

// Names the tests that run once for each law.
inline std::ostream& operator<<(std::ostream& out, const LossLaw& law) { return out << law.name(); }

}  // namespace fluxgrad
