#include "train/data/capture_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/file/file_error.h"
#include "train/data/capture.h"
#include "train/data/column_names.h"

namespace fluxgrad {
namespace {

using enum Quantity;

// Of the columns that hold numbers.
std::optional<size_t> column_named_for(const Heading& heading, Quantity quantity) {
  for (size_t i = 0; i < heading.names.size(); ++i) {
    const std::optional<Meaning> meaning = heading.is_numeric[i] ? meaning_of(heading.names[i]) : std::nullopt;
    if (meaning && meaning->quantity == quantity) return i;
  }
  return std::nullopt;
}

size_t first_numeric(const Heading& heading) {
  return std::find(heading.is_numeric.begin(), heading.is_numeric.end(), true) - heading.is_numeric.begin();
}

// A bare "t" is a temperature anywhere but in front.
std::optional<size_t> named_time_column(const Heading& heading) {
  if (const std::optional<size_t> column = column_named_for(heading, time)) return column;
  if (meaning_of(heading.names[0]).value_or(Meaning{material}).quantity == time) return 0;  // to refuse its cells
  const size_t first = first_numeric(heading);
  return is_one_of(lower_case(heading.names[first]), "t x") ? std::optional(first) : std::nullopt;
}

// Rigol counts the samples, and gives the step in the row of units.
std::optional<double> stated_increment(const Table& table) {
  const Heading& heading = table.heading();
  for (size_t i = 0; i < heading.names.size(); ++i) {
    if (lower_case(heading.names[i]) != "increment") continue;
    const Cell step = parse_cell(heading.below[i], table.options().decimal_mark);
    if (step.is_number && step.number > 0 && step.number < 1e9) return step.number;
    throw file_error(table.path(), "the increment of time is not a positive number: " + excerpt(step.text));
  }
  return std::nullopt;
}

// As ngspice's wrdata does before each vector.
bool repeats_column(const Table& table, size_t column, size_t original) {
  return std::all_of(table.sample().begin(), table.sample().end(), [&](const HeldRow& row) {
    return std::max(column, original) >= row.cells.size() || row.cells[column].text == row.cells[original].text;
  });
}

class CaptureColumns {
 public:
  explicit CaptureColumns(const Table& table) : table_(table), heading_(table.heading()), options_(table.options()) {
    for (const auto& [quantity, cells] : chosen_roles(table.path(), heading_.names, options_))
      column_[quantity] = cells[0];
    find_time();
    for (const Quantity quantity : {temperature, dc_bias, field_strength}) take_named(quantity);
    if (options_.capture.path_length_m && !has(field_strength)) take_named(current);
    if (!has(voltage) && !options_.capture.turns) take_named(flux_density);
    for (size_t i = 0; i < heading_.names.size(); ++i) {
      const bool is_time = has(time) && repeats_column(table, i, column_[time]);
      if (heading_.is_numeric[i] && !is_time && !is_taken(i)) spare_.push_back(i);
    }
    if (!has(voltage) && !has(flux_density) && spare_.size() == 1) take_only_signal();
    if (has(current)) column_.erase(field_strength);
    if (has(voltage)) column_.erase(flux_density);
    for (const auto& [quantity, column] : column_) conversion_[quantity] = table.conversion(quantity, {&column, 1});
    if (const std::optional<double> step = stated_increment(table)) conversion_[time] = {*step, 0, "its increments"};
  }

  bool has(Quantity quantity) const { return column_.contains(quantity); }

  // What to ask of the user; or empty.
  std::string lack() const {
    if (has(voltage) || has(flux_density)) return missing_options(blank_signals(""), options_);
    if (spare_.empty()) return "has a time but no signal";
    return fmt::format("is a capture of {}; name the winding's voltage with --voltage, and give --turns and --area",
                       shown_names(heading_.names, spare_));
  }

  Signals blank_signals(std::string_view format) const {
    Signals signals{{table_.path(), fmt::format("{}, a capture", format)}, has(voltage) ? voltage : flux_density};
    if (has(current) || has(field_strength)) signals.field_from = has(current) ? current : field_strength;
    for (const auto& [quantity, column] : column_) {
      signals.origin.readings.emplace_back(
          name_of(quantity), describe_reading(quantity, shown_name(heading_.names, column), conversion_.at(quantity)));
    }
    if (!spare_.empty()) signals.origin.readings.emplace_back("not read", shown_names(heading_.names, spare_));
    return signals;
  }

  bool has_current_in_volts() const { return has(current) && conversion_.at(current).unit.ends_with('V'); }

  void read_row(Table& table, Signals& signals) const {
    const auto read = [&](Quantity quantity) {
      return table.value(column_.at(quantity), quantity, conversion_.at(quantity));
    };
    const int64_t count = std::ssize(signals.time_s);
    if (count == kMaxCaptureSamples)
      throw table.row_error(fmt::format("a capture has at most {} samples", kMaxCaptureSamples));
    const double now = has(time) ? read(time) : count * *options_.value_of(sampling_time);
    if (count > 0 && now < signals.time_s.back()) {
      throw table.row_error(fmt::format("time goes back, from {} s to {} s", signals.time_s.back(), now));
    }
    signals.time_s.push_back(now);
    signals.flux.push_back(read(signals.flux_from));
    if (!std::isfinite(signals.flux.back())) throw table.row_error("B is infinite or not a number");
    if (signals.field_from) signals.field.push_back(read(*signals.field_from));
    const auto average = [&](std::optional<double>& mean, Quantity quantity) {
      if (has(quantity)) mean = std::lerp(mean.value_or(0), read(quantity), 1.0 / (count + 1));
    };
    average(signals.temp_c, temperature);
    average(signals.h_dc_a_m, dc_bias);
  }

 private:
  bool is_taken(size_t column) const {
    return std::any_of(column_.begin(), column_.end(), [column](const auto& role) { return role.second == column; });
  }

  void take_named(Quantity quantity) {
    const std::optional<size_t> column = column_named_for(heading_, quantity);
    if (column && !is_taken(*column)) column_.emplace(quantity, *column);
  }

  void take_only_signal() {
    const std::optional<Meaning> meaning = meaning_of(heading_.names[spare_[0]]);
    if (meaning && meaning->quantity == current)
      throw file_error(table_.path(), "has only a current; a winding's voltage or B is needed");
    column_[meaning && meaning->quantity == flux_density ? flux_density : voltage] = spare_[0];
    spare_.clear();
  }

  void find_time() {
    if (has(time) || options_.value_of(sampling_time)) return;
    const std::optional<size_t> named = named_time_column(heading_);
    if (!named && heading_.has_names()) {
      throw file_error(table_.path(),
                       "has no time that is recognised; name it with --column time=NAME, or give --sample-interval");
    }
    column_[time] = named.value_or(first_numeric(heading_));
  }

  const Table& table_;
  const Heading& heading_;
  const ReadOptions& options_;
  std::map<Quantity, size_t> column_;
  std::map<Quantity, Conversion> conversion_;
  std::vector<size_t> spare_;  // signals that are not read
};

// Without a header, only its rising first column tells.
bool starts_with_a_clock(const Table& table) {
  const size_t first = first_numeric(table.heading());
  const auto time_in = [first](const HeldRow& row) { return first < row.cells.size() ? row.cells[first].number : NAN; };
  const auto falls = [&](const HeldRow& row, const HeldRow& next) { return !(time_in(next) >= time_in(row)); };
  return std::ssize(table.sample()) >= kMinPoints &&
         std::adjacent_find(table.sample().begin(), table.sample().end(), falls) == table.sample().end();
}

}  // namespace

bool is_capture(const Table& table) {
  const Heading& heading = table.heading();
  const ReadOptions& options = table.options();
  const int64_t numeric = std::count(heading.is_numeric.begin(), heading.is_numeric.end(), true);
  const auto holds_periods = [](const std::string& name) {
    const std::optional<Meaning> meaning = meaning_of(name);
    return meaning && (meaning->point > 3 || meaning->quantity == duty_p);
  };
  if (heading.numbers_columns || std::any_of(heading.names.begin(), heading.names.end(), holds_periods)) return false;
  if (options.describes_a_capture() || (options.value_of(sampling_time) && numeric < kMinPoints)) return true;
  if (!heading.has_names()) return numeric >= 2 && numeric < kMinPoints && starts_with_a_clock(table);
  return named_time_column(heading) && !column_named_for(heading, frequency) &&
         (!options.columns.contains(flux_density) || options.columns.at(flux_density).find(':') == std::string::npos);
}

void read_capture_table(Table& table, std::string_view format, const ReadJob& job) {
  const CaptureColumns columns(table);
  Signals blank = columns.blank_signals(format);
  if (const std::string lack = columns.lack(); !lack.empty()) {
    if (job.options.purpose != Purpose::inspection) throw file_error(table.path(), lack);
    blank.origin.readings.emplace_back("cycles", "not sought: it " + lack);
    return job.sink({.origin = blank.origin});
  }
  if (columns.has_current_in_volts() && !job.options.capture.current_scale) {
    job.options.note(
        file_error(table.path(), "the current is in volts, and taken as 1 A/V; --current-scale changes that").what());
  }
  Signals signals = blank;
  int64_t runs = 0;
  const auto finish_run = [&](bool is_one_of_several) {
    if (is_one_of_several) signals.origin.source += fmt::format(", run {}", ++runs);
    read_capture(std::exchange(signals, blank), job);
  };
  while (table.next_row()) {
    if (starts_a_run(table.cells())) {
      finish_run(true);
      continue;
    }
    table.require_no_extra_cells();
    columns.read_row(table, signals);
  }
  finish_run(runs > 0);
}

}  // namespace fluxgrad
