#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace fluxgrad {

struct Unknown {
  double value;
  // What is known without data: the value is about `expected`, give or take `spread`.
  double expected;
  double spread;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
};

using Residuals = std::function<std::vector<double>(std::span<const double> values)>;

// Moves the values, within their bounds, to minimise the sum of the squared residuals and of each squared
// `scatter * (value - expected) / spread`. With `scatter` the size of a typical residual, the expectations decide only
// what the data leaves open. Returns the residuals' root mean square. Levenberg-Marquardt, by finite differences.
double minimise_squares(const Residuals& residuals, std::span<Unknown> unknowns, double scatter);

}  // namespace fluxgrad
