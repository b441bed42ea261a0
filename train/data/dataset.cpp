#include "train/data/dataset.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "train/data/challenge_writer.h"
#include "train/data/file_set.h"
#include "train/data/material_names.h"
#include "train/data/npz.h"
#include "train/data/quantity.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

template <class T>
void require_readable(const fs::path& path, Quantity quantity, const std::vector<T>& values, const Rows& rows) {
  const int64_t columns = is_waveform(quantity) ? rows.points : 1;
  std::string fault = rows.size() == 0 ? "has no rows" : fault_in_width(quantity, columns);
  if (std::ssize(values) > kMaxSamples) fault = fmt::format("has more values than the limit of {}", kMaxSamples);
  if (fault.empty() && std::ssize(values) != rows.size() * columns) fault = "does not cover every row";
  if (!fault.empty()) throw file_error(path, fmt::format("cannot write: {} {}", name_of(quantity), fault));
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const std::string_view bad = fault_in_value(quantity, values[i]);
    if (!bad.empty()) throw value_error(path, i / columns, name_of_value(quantity, i % columns), bad, values[i]);
  }
}

// Nothing is written that would be refused when it is read.
void require_readable(const fs::path& path, const Dataset& dataset) {
  const Rows& rows = dataset.rows;
  require_readable(path, Quantity::flux_density, rows.b_t, rows);
  require_readable(path, Quantity::frequency, rows.freq_hz, rows);
  require_readable(path, Quantity::temperature, rows.temp_c, rows);
  if (rows.has_h()) require_readable(path, Quantity::field_strength, rows.h_a_m, rows);
  if (!rows.h_dc_a_m.empty()) require_readable(path, Quantity::dc_bias, rows.h_dc_a_m, rows);
  if (rows.has_loss()) require_readable(path, Quantity::loss, rows.loss_w_m3, rows);
  for (const std::string& name : dataset.materials) require_material_name(path, "", name);
}

}  // namespace

void require_losses(const Dataset& dataset, std::string_view purpose) {
  if (dataset.rows.has_loss()) return;
  const char* remedy =
      dataset.capture ? "give --current and --path-length" : "if it does, name them with --column loss=NAME";
  throw file_error(dataset.origin.source, fmt::format("has no measured losses {}; {}", purpose, remedy));
}

void write_dataset(const fs::path& path, const Dataset& dataset) {
  require_readable(path, dataset);
  if (extension_of(path) == ".npz") {
    write_npz(path, dataset);
  } else {
    write_challenge_folder(path, dataset);
  }
}

}  // namespace fluxgrad
