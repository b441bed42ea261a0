#include "physics/least_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fluxgrad {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

constexpr int kMostSteps = 100;
constexpr double kConverged = 1e-5;   // a step's relative gain
constexpr double kDifference = 1e-7;  // in spreads
constexpr double kLeastDamping = 1e-12;
constexpr double kMostDamping = 1e6;

double dot(const Vector& x, const Vector& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

// Gaussian elimination; a positive definite matrix needs no pivoting.
Vector solve_positive_definite(Matrix matrix, Vector x) {
  for (size_t pivot = 0; pivot < x.size(); ++pivot) {
    for (size_t row = 0; row < x.size(); ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (size_t column = pivot; column < x.size(); ++column) matrix[row][column] -= factor * matrix[pivot][column];
      x[row] -= factor * x[pivot];
    }
  }
  for (size_t row = 0; row < x.size(); ++row) x[row] /= matrix[row][row];
  return x;
}

struct Point {
  Vector values;
  Vector residuals;  // the data's, then one for each unknown
  double cost;
};

struct NormalEquations {
  Matrix curvature;
  Vector descent;
};

struct Problem {
  const Residuals& residuals;
  std::span<const Unknown> unknowns;
  double scatter;

  Point evaluate(const Vector& values) const {
    Vector all = residuals(values);
    for (size_t i = 0; i < values.size(); ++i) {
      all.push_back(scatter * (values[i] - unknowns[i].expected) / unknowns[i].spread);
    }
    const double cost = dot(all, all);
    return {values, std::move(all), cost};
  }

  // Zero where a bound stands in the way downhill, so that the other unknowns take a full step.
  Vector derivative(const Point& point, size_t i) const {
    const double difference = kDifference * unknowns[i].spread;
    Vector values = point.values;
    values[i] += difference;
    Vector column = evaluate(values).residuals;
    for (size_t row = 0; row < column.size(); ++row) column[row] = (column[row] - point.residuals[row]) / difference;
    const double bound = dot(column, point.residuals) > 0 ? unknowns[i].lowest : unknowns[i].highest;
    if (point.values[i] == bound) std::fill(column.begin(), column.end(), 0.0);
    return column;
  }

  NormalEquations linearise(const Point& point) const {
    Matrix columns;
    for (size_t i = 0; i < unknowns.size(); ++i) columns.push_back(derivative(point, i));
    NormalEquations equations;
    for (const Vector& column : columns) {
      equations.descent.push_back(-dot(column, point.residuals));
      Vector& row = equations.curvature.emplace_back();
      for (const Vector& other : columns) row.push_back(dot(column, other));
    }
    return equations;
  }

  Point step(const Point& from, NormalEquations equations, double damping) const {
    for (size_t i = 0; i < unknowns.size(); ++i) {
      equations.curvature[i][i] += damping * from.residuals.size() / (unknowns[i].spread * unknowns[i].spread);
    }
    Vector values = solve_positive_definite(equations.curvature, equations.descent);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = std::clamp(from.values[i] + values[i], unknowns[i].lowest, unknowns[i].highest);
    }
    return evaluate(values);
  }
};

}  // namespace

double minimise_squares(const Residuals& residuals, std::span<Unknown> unknowns, double scatter) {
  const Problem problem{residuals, unknowns, scatter};
  Vector start;
  for (const Unknown& unknown : unknowns) start.push_back(unknown.value);
  Point best = problem.evaluate(start);

  double damping = 1e-4;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const NormalEquations equations = problem.linearise(best);
    const double cost_before = best.cost;
    while (damping < kMostDamping) {
      Point trial = problem.step(best, equations, damping);
      if (trial.cost <= best.cost) {  // false for NaN
        best = std::move(trial);
        break;
      }
      damping *= 5;
    }
    if (cost_before - best.cost <= kConverged * cost_before) break;
    damping = std::max(damping / 10, kLeastDamping);
  }

  for (size_t i = 0; i < unknowns.size(); ++i) unknowns[i].value = best.values[i];
  best.residuals.resize(best.residuals.size() - unknowns.size());
  return std::sqrt(dot(best.residuals, best.residuals) / best.residuals.size());
}

}  // namespace fluxgrad
