#include "cli/quantities.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <sstream>

#include "models/file/file_error.h"
#include "models/settings.h"
#include "train/data/text.h"
#include "train/data/vocabulary.h"

namespace fluxgrad {
namespace {

struct Suffix {
  Dimension dimension;
  std::string_view name;
  double scale = 1, shift = 0;
};

constexpr Suffix kSuffixes[] = {{Dimension::frequency, "Hz"},
                                {Dimension::frequency, "kHz", 1e3},
                                {Dimension::frequency, "MHz", 1e6},
                                {Dimension::flux_density, "T"},
                                {Dimension::flux_density, "mT", 1e-3},
                                {Dimension::flux_density, "G", 1e-4},
                                {Dimension::temperature, "C"},
                                {Dimension::temperature, "K", 1, -273.15},
                                {Dimension::volume, "m3"},
                                {Dimension::volume, "cm3", 1e-6},
                                {Dimension::volume, "mm3", 1e-9},
                                {Dimension::share, "%", 0.01},
                                {Dimension::field, "A/m"},
                                {Dimension::time, "s"},
                                {Dimension::time, "ms", 1e-3},
                                {Dimension::time, "us", 1e-6},
                                {Dimension::time, "ns", 1e-9},
                                {Dimension::time, "ps", 1e-12},
                                {Dimension::length, "m"},
                                {Dimension::length, "cm", 1e-2},
                                {Dimension::length, "mm", 1e-3},
                                {Dimension::area, "m2"},
                                {Dimension::area, "cm2", 1e-4},
                                {Dimension::area, "mm2", 1e-6}};

constexpr double kUsualCount = 21, kMostCount = 1e5;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.emplace_back(trim(part));
  return parts;
}

void append_range(std::vector<double>& values, const std::string& option, const std::vector<std::string>& parts,
                  Dimension dimension) {
  const double low = parse_quantity(option, parts[0], dimension), high = parse_quantity(option, parts[1], dimension);
  const double count = parts.size() > 2 ? parse_quantity(option, parts[2], Dimension::share) : kUsualCount;
  if (parts.size() > 3 || count < 2 || values.size() + count > kMostCount || count != std::floor(count)) {
    throw UsageError(
        fmt::format("a range of {} is LOW:HIGH or LOW:HIGH:COUNT, with 2 to {} values", option, kMostCount));
  }
  const bool by_factors = dimension == Dimension::frequency || dimension == Dimension::flux_density;
  if (by_factors && low * high == 0) throw UsageError(fmt::format("a range of {} must be above zero", option));
  for (int i = 0; i < count; ++i) {
    const double share = i / (count - 1);
    values.push_back(by_factors ? low * std::pow(high / low, share) : std::lerp(low, high, share));
  }
}

}  // namespace

double parse_quantity(const std::string& option, const std::string& text, Dimension dimension) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string suffix = squeeze(end);  // so that mm^2 and mm² are mm2
  const bool is_number = error == std::errc() && std::isfinite(value);
  const bool has_sign =
      dimension == Dimension::temperature || dimension == Dimension::field || dimension == Dimension::time;
  if (is_number && value < 0 && !has_sign) throw UsageError(option + " must not be negative");
  if (is_number && trim(end).empty()) return value;
  std::vector<std::string_view> names;
  for (const Suffix& unit : kSuffixes) {
    if (unit.dimension != dimension) continue;
    if (is_number && suffix == squeeze(unit.name)) return value * unit.scale + unit.shift;
    names.push_back(unit.name);
  }
  throw UsageError(
      fmt::format("{} must be a number, bare or in {}, not {}", option, fmt::join(names, ", "), excerpt(text)));
}

std::vector<double> parse_quantities(const std::string& option, const std::string& text, Dimension dimension) {
  std::vector<double> values;
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> parts = split(item, ':');
    parts.size() == 1 ? values.push_back(parse_quantity(option, item, dimension))
                      : append_range(values, option, parts, dimension);
  }
  return values;
}

std::pair<Quantity, std::string> parse_assignment(const std::string& option, const std::string& text) {
  const size_t equals = text.find('=');
  std::vector<std::string_view> keys;
  for (int index = 0; index < kQuantityCount; ++index) {
    const auto quantity = static_cast<Quantity>(index);
    keys.push_back(key_of(quantity));
    if (equals == std::string::npos || lower_case(trim(text.substr(0, equals))) != keys.back()) continue;
    return {quantity, std::string(trim(text.substr(equals + 1)))};
  }
  throw UsageError(
      fmt::format("{} needs one of {}, then = and a value, not {}", option, fmt::join(keys, ", "), excerpt(text)));
}

}  // namespace fluxgrad
