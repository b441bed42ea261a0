#include "train/data/capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "models/file/file_error.h"
#include "physics/capture/cycles.h"
#include "physics/capture/quantile.h"
#include "physics/waveform.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

using enum Quantity;

constexpr int64_t kCyclePoints = 1024;

Record record_of(Signals& signals, const CaptureOptions& options) {
  Record record{std::move(signals.time_s), std::move(signals.flux), std::move(signals.field), options.deskew_s};
  if (signals.flux_from == voltage) {
    integrate(record.time_s, record.b_t);
    for (double& b : record.b_t) b /= *options.turns * *options.area_m2;
  }
  if (signals.field_from == current) {
    const double turns = options.current_turns ? *options.current_turns : *options.turns;
    for (float& h : record.h_a_m) h *= turns * options.current_scale.value_or(1) / *options.path_length_m;
  }
  const auto is_sound = [](double value) { return std::abs(value) < 1e30; };
  if (!std::all_of(record.b_t.begin(), record.b_t.end(), is_sound) ||
      !std::all_of(record.h_a_m.begin(), record.h_a_m.end(), is_sound)) {
    throw file_error(signals.origin.source, "gives a B or an H that is infinite or not a number");
  }
  return record;
}

// As in "run3_90C.csv".
std::optional<double> temperature_in_name(const std::filesystem::path& file) {
  const std::string name = file.stem();
  for (const std::string_view word : split_words(name, " _")) {
    if (!word.ends_with('C')) continue;
    const bool is_negative = word.starts_with('-');
    const std::optional<int64_t> degrees =
        parse_count(word.substr(is_negative ? 1 : 0, word.size() - (is_negative ? 2 : 1)));
    if (degrees && *degrees < 273) return is_negative ? -*degrees : *degrees;
  }
  return std::nullopt;
}

Cycles cycles_of(const Record& record, const std::string& source, const ReadOptions& options) {
  try {
    return find_cycles(record, {options.value_of(frequency), options.capture.each_cycle});
  } catch (const std::invalid_argument& error) {
    const bool can_help = !options.value_of(frequency) && record.swing_t() > 0;
    throw file_error(source, error.what() + std::string(can_help ? "; record more, or give --freq" : ""));
  }
}

// Of the median cycle. Uneven steps are a simulator's, which are as fine as the signal needs.
double samples_in_period(const Record& record, const Cycles& found) {
  if (!record.has_even_steps()) return INFINITY;
  std::vector<double> periods;
  periods.reserve(found.cycles.size());
  for (const Cycle& cycle : found.cycles) periods.push_back(cycle.period_s);
  return quantile(std::move(periods), 0.5) / record.duration_s() * (record.size() - 1);
}

std::string describe(const Cycles& found, const Record& record) {
  const Cycle& first = found.cycles.front();
  if (found.kind == Cycles::Kind::differing) {
    return fmt::format("{} switching cycles; any slower loop of B and its bias are left out", found.cycles.size());
  }
  if (found.kind == Cycles::Kind::single) {
    return fmt::format(
        "nothing repeats, so the period of {:.6g} s is taken from B's return to its start, which a probe's offset "
        "shifts; "
        "--freq settles it",
        first.period_s);
  }
  std::string text =
      fmt::format("the mean of {} of its {:.4g} periods", first.repeats, record.duration_s() / first.period_s);
  if (found.start_up_s > 0)
    text += fmt::format("; the first {:.3g} s differ and are left out as a start-up (--cycles counts them)",
                        found.start_up_s);
  return text;
}

}  // namespace

std::string missing_options(const Signals& signals, const ReadOptions& options) {
  const CaptureOptions& given = options.capture;
  if (signals.flux_from == voltage && (!given.turns || !given.area_m2)) {
    return "is a capture, which needs --turns and --area, or --column b=NAME if it holds B";
  }
  if (signals.field_from == current && (!given.path_length_m || (!given.turns && !given.current_turns))) {
    return "has a current, which needs --path-length and --turns";
  }
  if (!signals.field_from && given.path_length_m) return "has no current for --path-length: name it with --current";
  return "";
}

void read_capture(Signals signals, const ReadJob& job) {
  const ReadOptions& options = job.options;
  const std::string& source = signals.origin.source;
  if (const std::string lack = missing_options(signals, options); !lack.empty()) throw file_error(source, lack);
  if (signals.time_s.size() < 3 || !(signals.time_s.back() - signals.time_s.front() > 1e-15)) {
    throw file_error(source, fmt::format("has {} samples, and too little time for a period", signals.time_s.size()));
  }
  const Record record = record_of(signals, options.capture);
  const Cycles found = cycles_of(record, source, options);
  const bool is_split = found.kind == Cycles::Kind::differing;
  const double samples = samples_in_period(record, found);
  if (samples < 5.5) throw file_error(source, "turns every few samples: it is only noise, or is sampled too slowly");
  const auto note = [&](std::string_view text) { options.note(file_error(source, text).what()); };
  if (found.kind != Cycles::Kind::repeating || found.start_up_s > 0) note(describe(found, record));

  // For B itself, a finer grid than the record's would draw its noise out into what looks like minor loops.
  RawRow row;
  row.b_t.resize(signals.flux_from == voltage ? kCyclePoints
                                              : std::llround(std::clamp<double>(samples, kMinPoints, kCyclePoints)));
  row.h_a_m.resize(signals.field_from ? row.b_t.size() : 0);
  CaptureInfo info{is_split, found.cycles[0].repeats};
  const double level_t = sample_cycle(record, found.cycles[0], row.b_t, row.h_a_m);
  if (!is_split && measure_shape(row.b_t).path > 2.5)
    note("its period holds many cycles; --cycles takes them one by one");
  const bool has_bias = signals.field_from || signals.h_dc_a_m || options.value_of(dc_bias);
  if (signals.flux_from == flux_density && !is_split && !has_bias &&
      std::abs(level_t) > 0.1 * peak_amplitude(row.b_t)) {
    info.caveat = fmt::format("a DC offset of {:.3g} T was taken off B (a true bias would change the loss)", level_t);
  } else if (samples < 60) {
    info.caveat = fmt::format("with {:.0f} samples in a period the peak may read several percent low", samples);
  }

  Batcher batcher(source, signals.origin.layout, job);
  batcher.label_capture(std::move(info));
  for (const auto& [name, text] : signals.origin.readings) batcher.remark(name, text);
  batcher.remark("samples", fmt::format("{} in {:.6g} s, in {} steps", record.size(), record.duration_s(),
                                        record.has_even_steps() ? "even" : "uneven"));
  batcher.declare(frequency, describe(found, record), {.unit = "Hz"});
  batcher.declare(flux_density, "without drift or offset", {.unit = "T"});
  if (signals.field_from) batcher.declare(field_strength, "over the same times", {.unit = "A/m"});
  if (!signals.temp_c && !options.value_of(temperature)) signals.temp_c = temperature_in_name(source);
  if (signals.temp_c) batcher.declare(temperature, "the file's", {.unit = "C"});
  if (signals.h_dc_a_m) batcher.declare(dc_bias, "the file's", {.unit = "A/m"});
  batcher.require_complete();
  row[temperature] = signals.temp_c.value_or(0);
  row[dc_bias] = signals.h_dc_a_m.value_or(0);
  for (const Cycle& cycle : found.cycles) {
    sample_cycle(record, cycle, row.b_t, row.h_a_m);
    row[frequency] = 1 / cycle.period_s;
    row.start_s = cycle.start_s;
    batcher.add(row);
  }
  batcher.finish();
}

}  // namespace fluxgrad
