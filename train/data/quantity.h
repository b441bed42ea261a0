#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fluxgrad {

// What a file may hold, and the rules that hold whatever its layout.
enum class Quantity {
  flux_density,
  field_strength,
  frequency,
  temperature,
  loss,
  dc_bias,
  sampling_time,
  b_peak,
  duty_p,
  duty_n,
  material,
  time,
  voltage,
  current
};

inline constexpr int kQuantityCount = static_cast<int>(Quantity::current) + 1;

inline constexpr int64_t kMinPoints = 8;
inline constexpr int64_t kMaxPoints = 1 << 16;
inline constexpr int64_t kMaxColumns = 2 * kMaxPoints + 64;
inline constexpr int64_t kMaxSamples = 1 << 28;  // of an array, and of a data set that is held whole
inline constexpr int64_t kMaxCaptureSamples = 1 << 25;

// For messages, as "DC bias".
std::string_view name_of(Quantity quantity);
// For options, as "h_dc".
std::string_view key_of(Quantity quantity);

inline bool is_waveform(Quantity quantity) {
  return quantity == Quantity::flux_density || quantity == Quantity::field_strength;
}

// Why a value in SI units or degrees Celsius is refused, as in "is not positive"; empty if it is not.
std::string_view fault_in_value(Quantity quantity, double value);

// Why this many values in a row are refused, as in "has 3 points in a row"; empty if they are not.
std::string fault_in_width(Quantity quantity, int64_t columns);

// "frequency" or "B at point 3", for a column counted from 0.
std::string name_of_value(Quantity quantity, int64_t column);

// "PATH: row 2: loss is not positive: 0", for a row counted from 0.
std::runtime_error value_error(const std::filesystem::path& path, int64_t row, std::string_view name,
                               std::string_view fault, double value);

}  // namespace fluxgrad
