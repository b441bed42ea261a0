#include "train/data/array_layouts.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/file/file_error.h"
#include "train/data/capture.h"
#include "train/data/column_names.h"
#include "train/data/text.h"
#include "train/data/units.h"

namespace fluxgrad {
namespace {

using enum Quantity;

bool is_signal(Quantity quantity) { return is_waveform(quantity) || quantity > material; }

// One quantity's array, read row by row.
class ArrayColumn {
 public:
  ArrayColumn(const ArrayFile& file, size_t index, Quantity quantity, const ReadOptions& options)
      : path_(file.path),
        name_(file.names[index]),
        quantity_(quantity),
        options_(options),
        array_(file.open(index)),
        conversion_(stated_conversion(path_, quantity, {&name_, 1}, options)) {
    const std::vector<int64_t>& shape = array_.shape;
    if (shape.size() > 2) throw error(fmt::format("has {} dimensions; at most two are expected", shape.size()));
    if (array_.size() == 0) throw error("has no rows");
    if (!array_.read_numbers && quantity != material)
      throw error(array_.read_text ? "holds text, not numbers" : "is not a matrix of real numbers");
    // A vector, lying or standing, is one waveform or a value for each row.
    const bool is_matrix = shape.size() == 2 && shape[0] > 1 && shape[1] > 1;
    width_ = is_matrix ? shape[1] : is_signal(quantity) ? array_.size() : 1;
  }

  Quantity quantity() const { return quantity_; }
  int64_t rows() const { return array_.size() / width_; }
  bool is_readable() const { return array_.read_numbers || array_.read_text; }
  int64_t width() const { return width_; }
  std::string shown() const { return excerpt(name_); }
  const Conversion& conversion() const { return conversion_; }
  std::runtime_error error(std::string_view cause) const { return array_error(path_, name_, cause); }

  // One row for all will do, except for the loss, which is never a setting, and for a waveform.
  void require_fit(const ArrayColumn& leader) const {
    const bool is_shared = rows() == 1 && quantity_ != loss && (quantity_ == time || !is_signal(quantity_));
    if ((rows() == leader.rows() || is_shared) && width_ == (is_signal(quantity_) ? leader.width_ : 1)) return;
    throw error(fmt::format("has shape ({}), but {} has {} rows of {}", fmt::join(array_.shape, ", "), leader.shown(),
                            leader.rows(), leader.width_));
  }

  std::span<const double> next_numbers() {
    if (done_ == rows()) return values_;
    values_.resize(width_);
    array_.read_numbers(values_);
    // One quick pass clears a signal whose values are all tame.
    bool is_tame = is_signal(quantity_);
    const Conversion conversion = conversion_;  // a copy, which the stores cannot change
    for (double& value : values_) {
      value = conversion(value);
      is_tame &= std::abs(value) < 1e30;
    }
    for (int64_t i = 0; i < width_ && !is_tame; ++i) {
      const std::string_view fault = options_.fault_in(quantity_, values_[i]);
      if (!fault.empty()) throw value_error(path_, done_, name_of_value(quantity_, i), fault, values_[i]);
    }
    ++done_;
    return values_;
  }

  // A name such as 77 may be stored as a number.
  const std::string& next_text() {
    if (done_ == rows()) return text_;
    if (!array_.read_text) return text_ = fmt::to_string(next_numbers()[0]);
    ++done_;
    return text_ = trim(array_.read_text());
  }

 private:
  std::filesystem::path path_;
  std::string name_;
  Quantity quantity_;
  const ReadOptions& options_;
  Array array_;
  Conversion conversion_;
  int64_t width_ = 1, done_ = 0;
  std::vector<double> values_;
  std::string text_;
};

std::vector<ArrayColumn> open_columns(const ArrayFile& file, const Roles& roles, Quantity leader,
                                      const ReadOptions& options) {
  std::vector<ArrayColumn> columns;
  for (const auto& [quantity, indices] : roles) {
    if (indices.size() > 1) {
      throw file_error(file.path, fmt::format("{} could all hold {}; choose with --column {}=NAME",
                                              shown_names(file.names, indices), name_of(quantity), key_of(quantity)));
    }
    if (columns.emplace_back(file, indices[0], quantity, options).is_readable()) continue;
    // As a MATLAB string object, which only MATLAB can read.
    options.note(columns.back().error("is not plain text, so the file's name is taken for the material").what());
    columns.pop_back();
  }
  const auto leading =
      std::find_if(columns.begin(), columns.end(), [&](auto& one) { return one.quantity() == leader; });
  if (leading == columns.end()) {
    throw file_error(file.path,
                     "has no array of B that is recognised, such as 'b' or 'B_Field'; name it with --column b=NAME");
  }
  const std::string fault = roles.contains(time) || leader == voltage ? "" : fault_in_width(leader, leading->width());
  if (!fault.empty()) throw leading->error(fault);
  if (leading->width() > kMaxCaptureSamples)
    throw leading->error(fmt::format("has more samples than the limit of {}", kMaxCaptureSamples));
  for (const ArrayColumn& column : columns) column.require_fit(*leading);
  return columns;
}

int64_t most_rows(const std::vector<ArrayColumn>& columns) {
  int64_t rows = 0;
  for (const ArrayColumn& column : columns) rows = std::max(rows, column.rows());
  return rows;
}

void read_periods(const ArrayFile& file, Roles roles, const ReadJob& job) {
  std::erase_if(roles, [](const auto& role) { return role.first > material; });
  std::vector<ArrayColumn> columns =
      open_columns(file, roles, roles.contains(b_peak) ? b_peak : flux_density, job.options);
  Batcher batcher(file.path, file.layout, job);
  for (const ArrayColumn& column : columns) batcher.declare(column.quantity(), column.shown(), column.conversion());
  if (is_synthetic(file)) batcher.label_synthetic();
  batcher.require_complete();
  RawRow row;
  for (int64_t left = most_rows(columns); left > 0; --left) {
    for (ArrayColumn& column : columns) {
      if (column.quantity() == material) {
        row.material = column.next_text();
      } else if (const std::span<const double> values = column.next_numbers(); is_waveform(column.quantity())) {
        row.waveform(column.quantity()).assign(values.begin(), values.end());
      } else {
        row[column.quantity()] = values[0];
      }
    }
    batcher.add(row);
  }
  batcher.finish();
}

// Returns the sampling time, if that is what the column holds.
std::optional<double> read_into(Signals& signals, ArrayColumn& column) {
  const Quantity quantity = column.quantity();
  signals.origin.readings.emplace_back(name_of(quantity),
                                       describe_reading(quantity, column.shown(), column.conversion()));
  const std::span<const double> values = column.next_numbers();
  if (quantity == time && !std::is_sorted(values.begin(), values.end())) throw column.error("goes back in time");
  if (quantity == time) signals.time_s.assign(values.begin(), values.end());
  if (quantity == signals.flux_from) signals.flux.assign(values.begin(), values.end());
  if (quantity == signals.field_from) signals.field.assign(values.begin(), values.end());
  if (quantity == temperature) signals.temp_c = values[0];
  if (quantity == dc_bias) signals.h_dc_a_m = values[0];
  return quantity == sampling_time ? std::optional(values[0]) : std::nullopt;
}

void read_captures(const ArrayFile& file, Roles roles, const ReadJob& job) {
  Signals blank{{file.path, file.layout + ", captures"}, roles.contains(voltage) ? voltage : flux_density};
  if (roles.contains(field_strength)) blank.field_from = field_strength;
  if (roles.contains(current) && (job.options.capture.path_length_m || job.options.columns.contains(current)))
    blank.field_from = current;
  std::erase_if(roles, [&](const auto& role) {
    const Quantity quantity = role.first;
    const bool is_setting =
        quantity == sampling_time || quantity == temperature || quantity == dc_bias || quantity == material;
    return !is_setting && quantity != time && quantity != blank.flux_from && quantity != blank.field_from;
  });
  std::vector<ArrayColumn> columns = open_columns(file, roles, blank.flux_from, job.options);
  const int64_t count = most_rows(columns);
  for (int64_t row = 1; row <= count; ++row) {
    Signals signals = blank;
    ReadJob its_job = job;
    if (count > 1) signals.origin.source += fmt::format(", row {}", row);
    std::optional<double> step_s = job.options.value_of(sampling_time);
    for (ArrayColumn& column : columns) {
      if (column.quantity() == material) {
        its_job.material = column.next_text();
      } else if (const std::optional<double> stated = read_into(signals, column)) {
        step_s = stated;
      }
    }
    if (!roles.contains(time) && !step_s)
      throw file_error(file.path, "has no array 'time' or 'dt'; give --sample-interval");
    while (signals.time_s.size() < signals.flux.size()) signals.time_s.push_back(signals.time_s.size() * *step_s);
    read_capture(std::move(signals), its_job);
  }
}

}  // namespace

void read_arrays(const ArrayFile& file, const ReadJob& job) {
  ReadOptions options = job.options;
  // Beside a signal and without a frequency, a bare "t" is time.
  const auto is_named = [&](Quantity quantity) {
    return std::any_of(file.names.begin(), file.names.end(), [&](const std::string& name) {
      return meaning_of(name).value_or(Meaning{material}).quantity == quantity;
    });
  };
  if (!is_named(frequency) && std::count(file.names.begin(), file.names.end(), "t") > 0)
    options.columns.emplace(time, "t");
  const Roles roles = table_roles(file.path, file.names, options);
  const bool has_periods =
      roles.contains(b_peak) || (roles.contains(flux_density) && (roles.contains(frequency) || !roles.contains(time)));
  const bool has_captures = roles.contains(voltage) || (roles.contains(flux_density) && roles.contains(time));
  if (has_captures && (!has_periods || job.options.columns.contains(voltage))) return read_captures(file, roles, job);
  read_periods(file, roles, job);
}

}  // namespace fluxgrad
