#pragma once

#include <algorithm>
#include <cmath>

#include "fuzz/target.h"
#include "train/data/reading.h"

namespace fluxgrad {

// The input's first byte chooses the options, and is taken off.
inline ReadOptions take_options(std::string_view& bytes) {
  const int bits = bytes.empty() ? 0 : bytes[0];
  bytes.remove_prefix(bytes.empty() ? 0 : 1);
  ReadOptions options;
  if ((bits & 1) != 0) options.values[Quantity::temperature] = 25;
  if ((bits & 2) != 0) options.values[Quantity::frequency] = 1e5;
  if ((bits & 4) != 0) options.capture = {.turns = 10, .area_m2 = 1e-5};
  if ((bits & 8) != 0) options.capture.path_length_m = 0.05;
  if ((bits & 16) != 0) options.columns[Quantity::voltage] = "#2";
  if ((bits & 32) != 0) options.decimal_mark = ',';
  if ((bits & 64) != 0) options.capture.each_cycle = true;
  if ((bits & 128) != 0) options.encoding = "UTF-16";
  return options;
}

inline const BatchSink require_sound = [](const Dataset& batch) {
  const Rows& rows = batch.rows;
  require(rows.points >= kMinPoints && std::ssize(rows.b_t) == rows.size() * rows.points);
  require(std::ssize(rows.temp_c) == rows.size() && std::ssize(batch.material_of_row) == rows.size());
  require(!rows.has_h() || rows.h_a_m.size() == rows.b_t.size());
  require(!rows.has_loss() || std::ssize(rows.loss_w_m3) == rows.size());
  require(std::all_of(rows.b_t.begin(), rows.b_t.end(), [](float b) { return std::isfinite(b); }));
  require(std::all_of(rows.freq_hz.begin(), rows.freq_hz.end(), [](double f) { return f > 0 && std::isfinite(f); }));
};

}  // namespace fluxgrad
