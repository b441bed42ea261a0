#include "train/data/quantity.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>

#include "models/file/file_error.h"

namespace fluxgrad {
namespace {

constexpr double kAbsoluteZeroC = -273.15;

struct Naming {
  std::string_view name, key;
};

constexpr std::array<Naming, kQuantityCount> kNamings = {{{"B", "b"},
                                                          {"H", "h"},
                                                          {"frequency", "freq"},
                                                          {"temperature", "temp"},
                                                          {"loss", "loss"},
                                                          {"DC bias", "h_dc"},
                                                          {"sampling time", "dt"},
                                                          {"peak B", "b_peak"},
                                                          {"positive duty", "duty_p"},
                                                          {"negative duty", "duty_n"},
                                                          {"material", "material"},
                                                          {"time", "time"},
                                                          {"voltage", "voltage"},
                                                          {"current", "current"}}};

}  // namespace

std::string_view name_of(Quantity quantity) { return kNamings[static_cast<size_t>(quantity)].name; }
std::string_view key_of(Quantity quantity) { return kNamings[static_cast<size_t>(quantity)].key; }

std::string_view fault_in_value(Quantity quantity, double value) {
  if (std::isnan(value)) return "is not a number";
  if (std::abs(value) > std::numeric_limits<float>::max()) return "is infinite or beyond the range of float32";
  if (quantity == Quantity::frequency || quantity == Quantity::loss || quantity == Quantity::sampling_time) {
    return static_cast<float>(value) > 0 ? "" : "is not positive";
  }
  if (quantity == Quantity::temperature && value < kAbsoluteZeroC) return "is below absolute zero";
  return "";
}

std::string fault_in_width(Quantity quantity, int64_t columns) {
  if (!is_waveform(quantity) && columns != 1) return fmt::format("has {} values in a row; one is expected", columns);
  if (is_waveform(quantity) && (columns < kMinPoints || columns > kMaxPoints)) {
    return fmt::format("has {} points in a row; a row is one period of {} to {} points", columns, kMinPoints,
                       kMaxPoints);
  }
  return "";
}

std::string name_of_value(Quantity quantity, int64_t column) {
  return is_waveform(quantity) ? fmt::format("{} at point {}", name_of(quantity), column + 1)
                               : std::string(name_of(quantity));
}

std::runtime_error value_error(const std::filesystem::path& path, int64_t row, std::string_view name,
                               std::string_view fault, double value) {
  return file_error(path, fmt::format("row {}: {} {}: {}", row + 1, name, fault, value));
}

}  // namespace fluxgrad
