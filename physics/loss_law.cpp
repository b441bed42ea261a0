#include "physics/loss_law.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "physics/denoise.h"
#include "physics/waveform.h"

namespace fluxgrad {
namespace {

using Kind = Coefficient::Kind;

constexpr Coefficient kTemperatureCoefficients[] = {
    {"ct0", "1", "the loss is multiplied by ct0 - ct1 T + ct2 T^2, with T in Celsius", Kind::temperature, 1},
    {"ct1", "1/C", "positive if the loss at first falls with temperature", Kind::temperature, 0},
    {"ct2", "1/C^2", "positive if the loss has a minimum, at ct1 / (2 ct2)", Kind::temperature, 0},
};

// No real material comes near, and powers beyond it can overflow.
constexpr double kHighestExponent = 10;

// Empty if the value is allowed.
std::string unmet_rule(Kind kind, double value) {
  if (!std::isfinite(value)) return "finite";
  if (kind == Kind::factor && value < 0) return "0 or more";
  if ((kind == Kind::exponent || kind == Kind::positive) && value <= 0) return "above 0";
  if (kind == Kind::exponent && value > kHighestExponent) return fmt::format("at most {}", kHighestExponent);
  return {};
}

}  // namespace

LossLaw::LossLaw(Definition definition) : definition_(std::move(definition)) {
  for (const Coefficient& coefficient : kTemperatureCoefficients) definition_.coefficients.push_back(coefficient);
}

std::vector<DerivedValue> LossLaw::derived(std::span<const double> values) const {
  check_count(values);
  return definition_.derived != nullptr ? definition_.derived(values) : std::vector<DerivedValue>();
}

double LossLaw::loss_w_m3(std::span<const double> values, std::span<const float> b, double freq_hz,
                          double temp_c) const {
  return loss_w_m3(values, excitation(b, freq_hz), temp_c);
}

Excitation LossLaw::excitation(std::span<const float> b, double freq_hz) const {
  if (b.empty()) throw std::invalid_argument(fmt::format("{}: the waveform has no points", name()));
  if (!portable::all_finite(b.data(), std::ssize(b))) {
    throw std::invalid_argument(fmt::format("{}: the waveform has a value that is not finite", name()));
  }
  if (!std::isfinite(freq_hz) || freq_hz <= 0) {
    throw std::invalid_argument(fmt::format("{}: the frequency must be above 0 Hz, not {}", name(), freq_hz));
  }
  const std::vector<float> clean = definition_.denoises ? denoise(b) : std::vector<float>(b.begin(), b.end());
  if (peak_amplitude(clean) == 0) return {freq_hz, {}};
  return definition_.excitation(clean, freq_hz);
}

double LossLaw::loss_w_m3(std::span<const double> values, const Excitation& excitation, double temp_c) const {
  check_count(values);
  return definition_.loss_w_m3(values, excitation) * portable::temperature_factor(values.last<3>().data(), temp_c);
}

std::vector<double> LossLaw::complete(const NamedValues& given) const {
  std::vector<double> values;
  std::vector<std::string_view> missing;
  for (const std::optional<double>& value : arrange(given)) {
    const Coefficient& coefficient = coefficients()[values.size()];
    if (!value && coefficient.kind != Kind::temperature) missing.push_back(coefficient.name);
    values.push_back(value.value_or(coefficient.typical));
  }
  if (!missing.empty()) {
    throw std::invalid_argument(
        fmt::format("{}: no value for {}, and no measured losses to fit to", name(), fmt::join(missing, ", ")));
  }
  return values;
}

std::vector<std::optional<double>> LossLaw::arrange(const NamedValues& given) const {
  std::vector<std::string_view> names;
  for (const Coefficient& coefficient : coefficients()) names.push_back(coefficient.name);
  std::vector<std::optional<double>> values(names.size());
  for (const auto& [given_name, value] : given) {
    const size_t place = std::find(names.begin(), names.end(), given_name) - names.begin();
    if (place == names.size()) {
      throw std::invalid_argument(
          fmt::format("{} has no coefficient '{}'; it has {}", name(), given_name, fmt::join(names, ", ")));
    }
    check_value(coefficients()[place], value);
    values[place] = value;
  }
  return values;
}

void LossLaw::check_count(std::span<const double> values) const {
  if (values.size() == coefficients().size()) return;
  throw std::invalid_argument(
      fmt::format("{} has {} coefficients, not {}", name(), coefficients().size(), values.size()));
}

void LossLaw::check_value(const Coefficient& coefficient, double value) const {
  const std::string rule = unmet_rule(coefficient.kind, value);
  if (rule.empty()) return;
  throw std::invalid_argument(fmt::format("{}: {} must be {}, not {}", name(), coefficient.name, rule, value));
}

const LossLaw& loss_law(std::string_view name) {
  std::vector<std::string_view> names;
  for (const LossLaw& law : loss_laws()) {
    if (law.name() == name) return law;
    names.push_back(law.name());
  }
  throw std::invalid_argument(fmt::format("there is no loss law '{}'; there are {}", name, fmt::join(names, ", ")));
}

}  // namespace fluxgrad
