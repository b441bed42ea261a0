#include "train/data/batcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/file/file_error.h"
#include "physics/period.h"
#include "physics/shapes.h"
#include "physics/waveform.h"
#include "train/data/material_names.h"

namespace fluxgrad {
namespace {

using enum Quantity;

constexpr int64_t kMostBatchRows = 2048, kMostBatchSamples = 1 << 20;
constexpr int64_t kShapePoints = 1000;  // duties in thousandths put the corners on samples

std::string option_for(Quantity quantity) {
  if (quantity == sampling_time) return "--sample-interval";
  return quantity == dc_bias ? "--h-dc" : fmt::format("--{}", key_of(quantity));
}

// Rows that are constant or not finite show nothing either way.
bool repeats_every_endpoint(const Rows& rows) {
  bool is_shown = false;
  for (int64_t row = 0; row < rows.size() && rows.points > kMinPoints; ++row) {
    const std::span<const float> b = rows.b(row);
    if (!std::all_of(b.begin(), b.end(), [](float value) { return std::isfinite(value); }) || peak_amplitude(b) == 0)
      continue;
    if (find_period(b).samples == rows.points) return false;
    is_shown = true;
  }
  return is_shown;
}

void drop_endpoints(Rows& rows) {
  for (std::vector<float>* values : {&rows.b_t, &rows.h_a_m}) {
    size_t kept = 0;
    for (size_t i = 0; i < values->size(); ++i) {
      if ((i + 1) % rows.points != 0) (*values)[kept++] = (*values)[i];
    }
    values->resize(kept);
  }
  --rows.points;
}

}  // namespace

Batcher::Batcher(std::string source, std::string layout, ReadJob job)
    : job_(std::move(job)), blank_{.origin = {std::move(source), std::move(layout)}} {}

void Batcher::declare(Quantity quantity, std::string_view place, const Conversion& conversion) {
  given_.insert(quantity);
  remark(std::string(name_of(quantity)), describe_reading(quantity, place, conversion));
}

void Batcher::remark(std::string name, std::string text) {
  blank_.origin.readings.emplace_back(std::move(name), std::move(text));
}

void Batcher::require_complete() {
  const std::string& source = blank_.origin.source;
  const auto lack = [&](Quantity quantity, std::string_view alternative) {
    if (blank_.capture) return file_error(source, fmt::format("is a capture, which needs {}", option_for(quantity)));
    return file_error(source, fmt::format("has no {} that is recognised; name it with --column {}={}",
                                          name_of(quantity), key_of(quantity), alternative));
  };
  if (!has(flux_density) && !has(b_peak)) throw lack(flux_density, "FIRST:LAST");
  if (has(b_peak) && !has(duty_p)) throw lack(duty_p, "NAME, since a peak needs a shape (a duty of -1 is a sine)");
  if (has(b_peak) && has(field_strength)) throw file_error(source, "has H, but only the peak of B");
  takes_loop_area_ = has(field_strength) && !has(loss) && (blank_.capture || has(sampling_time));
  for (const auto& [quantity, value] : job_.options.values) {
    if (blank_.capture && (quantity == frequency || quantity == sampling_time)) continue;  // these found its cycles
    if (has(quantity) || (quantity == frequency && has(sampling_time)) ||
        (quantity == sampling_time && has(frequency))) {
      throw file_error(source, fmt::format("has its own {}: leave out {}", name_of(quantity), option_for(quantity)));
    }
    declare(quantity, option_for(quantity), {.unit = vocabulary_of(quantity).base_unit()});
  }
  if (job_.options.purpose != Purpose::inspection) {
    if (!has(frequency) && !has(sampling_time)) throw lack(frequency, "NAME, or give --freq");
    if (!has(temperature)) throw lack(temperature, "NAME, or give --temp");
  }
  if (takes_loop_area_) remark("loss", "frequency times the area of the B-H loop");
  if (has(field_strength) && !has(dc_bias)) remark("DC bias", "the mean of H, where that is 5 A/m or more");
  batch_ = blank_;
}

std::vector<float> Batcher::draw_shape(RawRow& row) const {
  try {
    if (row[duty_p] == -1) return sine(kShapePoints, row[b_peak]);
    if (!has(duty_n)) return triangle(kShapePoints, row[b_peak], row[duty_p]);
    return trapezoid(kShapePoints, row[b_peak], row[duty_p], row[duty_n]);
  } catch (const std::invalid_argument& error) {
    throw file_error(blank_.origin.source, fmt::format("row {}: {}", rows_ + 1, error.what()));
  }
}

void Batcher::complete(RawRow& row) const {
  for (const auto& [quantity, value] : job_.options.values) {
    if (!blank_.capture || quantity != frequency) row[quantity] = value;
  }
  if (has(b_peak)) row.b_t = draw_shape(row);
  if (!has(frequency)) row[frequency] = has(sampling_time) ? 1 / (row[sampling_time] * row.b_t.size()) : NAN;
  if (!has(temperature)) row[temperature] = NAN;
  const int64_t gaps = std::ranges::count_if(row.h_a_m, [](float h) { return std::isnan(h); });
  const bool lacks_h = gaps == std::ssize(row.h_a_m);
  if (gaps > 0 && !lacks_h && job_.options.purpose == Purpose::measurement) {
    throw file_error(blank_.origin.source,
                     fmt::format("row {}: H is not a number at {} of its points", rows_ + 1, gaps));
  }
  if (has(field_strength) && !has(dc_bias)) {
    row[dc_bias] =
        lacks_h ? 0 : portable::sum_of_samples(row.h_a_m.data(), 0, std::ssize(row.h_a_m)) / row.h_a_m.size();
  }
  // Beside H, a file's bias is that mean too.
  const bool is_measured = has(field_strength) && !job_.options.values.contains(dc_bias);
  if (is_measured && std::abs(row[dc_bias]) < kLeastBiasAM) row[dc_bias] = 0;
  if (!takes_loop_area_) return;
  row[loss] = row[frequency] * loop_area(row.b_t, row.h_a_m);
  if (job_.options.purpose == Purpose::measurement && !fault_in_value(loss, row[loss]).empty()) {
    throw value_error(blank_.origin.source, rows_, "the B-H loop", "gives no positive loss (is H reversed or late?)",
                      row[loss]);
  }
}

int32_t Batcher::material_index(const std::string& name) {
  const auto [known, is_new] = materials_.try_emplace(name, materials_.size());
  if (is_new) {
    require_material_name(blank_.origin.source, has(material) ? fmt::format("row {}: ", rows_ + 1) : "", name);
    batch_.materials.push_back(name);
  }
  return known->second;
}

void Batcher::add(RawRow& row) {
  complete(row);
  Rows& rows = batch_.rows;
  const int64_t points = std::ssize(row.b_t);
  if (has(field_strength) && row.h_a_m.size() != row.b_t.size()) {
    throw file_error(blank_.origin.source,
                     fmt::format("H has {} points in a row, but B has {}", row.h_a_m.size(), points));
  }
  const int64_t capacity = std::min(kMostBatchRows, kMostBatchSamples / points);
  if (rows.size() == capacity) {
    pass_on(false);
    rows.b_t.reserve(capacity * points);
  }
  rows.points = points;
  rows.b_t.insert(rows.b_t.end(), row.b_t.begin(), row.b_t.end());
  rows.h_a_m.insert(rows.h_a_m.end(), row.h_a_m.begin(), row.h_a_m.end());
  rows.freq_hz.push_back(row[frequency]);
  rows.temp_c.push_back(row[temperature]);
  if (has(loss) || takes_loop_area_) rows.loss_w_m3.push_back(row[loss]);
  if (has(dc_bias) || has(field_strength)) rows.h_dc_a_m.push_back(row[dc_bias]);
  if (batch_.capture) batch_.capture->start_s.push_back(row.start_s);
  batch_.material_of_row.push_back(material_index(has(material) ? row.material : job_.material));
  ++rows_;
}

void Batcher::pass_on(bool is_last) {
  // Dropped row by row, it would leave a loss law with rows to resample, which rounds their corners.
  if (!blank_.capture && !has(b_peak) && !has(sampling_time) && repeats_every_endpoint(batch_.rows)) {
    drop_endpoints(batch_.rows);
    batch_.origin.readings.emplace_back("endpoint", "repeated in every row, and dropped");
  }
  batch_.is_last = is_last;
  job_.sink(std::exchange(batch_, blank_));
  batch_.first_row = rows_;
  materials_.clear();
}

void Batcher::finish() {
  if (rows_ == 0) throw file_error(blank_.origin.source, "has no rows");
  pass_on(true);
}

}  // namespace fluxgrad
