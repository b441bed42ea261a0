#include "physics/fit_law.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "physics/least_squares.h"

namespace fluxgrad {
namespace {

using Kind = Coefficient::Kind;

constexpr int64_t kSampleRows = 400;
constexpr double kUsualScatter = 0.05;
constexpr double kLeastScatter = 1e-6;
constexpr double kTemperatureGap = 4;  // in C; anything closer is one set point and its drift

std::vector<Excitation> checked_excitations(const LossLaw& law, const Rows& rows, ThreadPool* pool) {
  if (!rows.has_loss())
    throw std::invalid_argument(fmt::format("{}: there are no measured losses to fit to", law.name()));
  std::vector<Excitation> excitations(rows.size());
  for_each_index(pool, rows.size(),
                 [&](int64_t row) { excitations[row] = law.excitation(rows.b(row), rows.freq_hz[row]); });
  for (int64_t row = 0; row < rows.size(); ++row) {
    const auto refuse = [&](const char* cause) {
      throw std::invalid_argument(fmt::format("{}: cannot fit row {}: {}", law.name(), row + 1, cause));
    };
    if (!std::isfinite(rows.loss_w_m3[row]) || rows.loss_w_m3[row] <= 0) refuse("its loss is not a positive number");
    if (!std::isfinite(rows.temp_c[row])) refuse("its temperature is not finite");
    if (excitations[row].terms.empty()) refuse("its B is constant");
  }
  return excitations;
}

int count_set_points(std::vector<double> temp_c) {
  std::sort(temp_c.begin(), temp_c.end());
  int count = 1;
  double last_c = temp_c.front();
  for (const double next_c : temp_c) {
    if (next_c - last_c < kTemperatureGap) continue;
    last_c = next_c;
    ++count;
  }
  return count;
}

// A line needs two temperatures and a parabola three. ct0 is never free, since the law's own factors do its job.
bool can_fit(const Coefficient& coefficient, int set_points) {
  if (coefficient.kind != Kind::temperature) return true;
  return (coefficient.name == "ct1" && set_points >= 2) || (coefficient.name == "ct2" && set_points >= 3);
}

bool is_logarithmic(const Coefficient& coefficient) {
  return coefficient.kind == Kind::factor || coefficient.kind == Kind::positive;
}

Unknown as_unknown(const Coefficient& coefficient, double value) {
  const double x = is_logarithmic(coefficient) ? std::log(value) : value;
  // A factor moves by ln f, about 12, for each unit that its alpha moves, and must not hold the alpha back.
  if (coefficient.kind == Kind::factor) return {x, x, 30};
  if (coefficient.kind == Kind::exponent) return {x, x, 0.5, 0.1, 6};
  if (coefficient.kind == Kind::positive) return {x, x, 1, x - 5, x + 5};
  return {x, x, coefficient.name == "ct1" ? 1e-2 : 1e-4};
}

class Fit {
 public:
  Fit(const LossLaw& law, const Rows& rows, const NamedValues& given, ThreadPool* pool)
      : law_(law), rows_(rows), pool_(pool), excitations_(checked_excitations(law, rows, pool)) {
    const int set_points = count_set_points(rows.temp_c);
    for (const std::optional<double>& value : law.arrange(given)) {
      const Coefficient& coefficient = law.coefficients()[values_.size()];
      if (!value && can_fit(coefficient, set_points)) free_.push_back(values_.size());
      values_.push_back(value.value_or(coefficient.typical));
    }
  }

  // Most steps are taken on a sample of the rows. Each round measures their scatter about the law for the next, so
  // that the typical values have no pull on exact data.
  std::vector<double> run() {
    const int64_t sample = std::min(rows_.size(), kSampleRows);
    match_level(sample);
    std::vector<Unknown> unknowns;
    unknowns.reserve(free_.size());
    for (const size_t i : free_) unknowns.push_back(as_unknown(law_.coefficients()[i], values_[i]));
    double scatter = kUsualScatter;
    for (const int64_t count : {sample, sample, rows_.size()}) {
      scatter = std::max(refine(unknowns, count, scatter), kLeastScatter);
    }
    return values_;
  }

 private:
  // On `count` rows, evenly spaced.
  std::vector<double> log_errors(int64_t count) const {
    std::vector<double> errors(count);
    for_each_index(pool_, count, [&](int64_t i) {
      const int64_t row = i * rows_.size() / count;
      errors[i] = std::log(law_.loss_w_m3(values_, excitations_[row], rows_.temp_c[row]) / rows_.loss_w_m3[row]);
    });
    return errors;
  }

  // Scales the free factors together, so that every part of the law starts with its typical share of the loss.
  void match_level(int64_t count) {
    const std::vector<double> errors = log_errors(count);
    const double mean_error = std::accumulate(errors.begin(), errors.end(), 0.0) / count;
    if (!std::isfinite(mean_error)) {
      throw std::invalid_argument(
          fmt::format("{}: with the given coefficients the loss is 0 or infinite", law_.name()));
    }
    for (const size_t i : free_) {
      if (law_.coefficients()[i].kind == Kind::factor) values_[i] /= std::exp(mean_error);
    }
  }

  void set(size_t unknown, double x) {
    const size_t i = free_[unknown];
    values_[i] = is_logarithmic(law_.coefficients()[i]) ? std::exp(x) : x;
  }

  double refine(std::span<Unknown> unknowns, int64_t count, double scatter) {
    const Residuals residuals = [&](std::span<const double> x) {
      for (size_t i = 0; i < x.size(); ++i) set(i, x[i]);
      return log_errors(count);
    };
    const double rms_error = minimise_squares(residuals, unknowns, scatter);
    for (size_t i = 0; i < unknowns.size(); ++i) set(i, unknowns[i].value);
    return rms_error;
  }

  const LossLaw& law_;
  const Rows& rows_;
  ThreadPool* pool_;
  std::vector<Excitation> excitations_;
  std::vector<double> values_;
  std::vector<size_t> free_;  // places in values_
};

}  // namespace

std::vector<double> fit_law(const LossLaw& law, const Rows& rows, const NamedValues& given, ThreadPool* pool) {
  return rows.size() == 0 ? law.complete(given) : Fit(law, rows, given, pool).run();
}

}  // namespace fluxgrad
