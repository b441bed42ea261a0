#include "train/data/challenge_writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "models/file/file_error.h"
#include "models/file/whole_file.h"
#include "train/data/challenge_folder.h"
#include "train/data/material_names.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

template <class T>
void write_table(const fs::path& folder, Quantity quantity, const std::vector<T>& values, int64_t columns) {
  if (values.empty()) return;
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    std::array<char, 32> number;
    text.append(number.data(), fmt::format_to(number.data(), FMT_COMPILE("{}"), values[i]));
    text += (i + 1) % columns == 0 ? '\n' : ',';
  }
  write_file_atomically(folder / challenge_file_name(quantity), text);
}

void write_files(const fs::path& folder, const Dataset& dataset) {
  const Rows& rows = dataset.rows;
  write_table(folder, Quantity::flux_density, rows.b_t, rows.points);
  write_table(folder, Quantity::field_strength, rows.h_a_m, rows.points);
  write_table(folder, Quantity::frequency, rows.freq_hz, 1);
  write_table(folder, Quantity::temperature, rows.temp_c, 1);
  write_table(folder, Quantity::dc_bias, rows.h_dc_a_m, 1);
  write_table(folder, Quantity::loss, rows.loss_w_m3, 1);
  if (const std::vector<std::string_view> names = material_column(dataset); !names.empty()) {
    write_file_atomically(folder / challenge_file_name(Quantity::material),
                          fmt::format("{}\n", fmt::join(names, "\n")));
  }
  if (dataset.synthetic) {
    write_file_atomically(folder / kSyntheticFile,
                          "This data set is synthetic: computed from a model, not measured.\n");
  }
}

// B's files come first.
std::vector<fs::path> data_files(const fs::path& folder) {
  std::multimap<Quantity, fs::path> by_quantity;
  for (const std::string& name : list_folder(folder).names) {
    if (const std::optional<Quantity> quantity = quantity_in_file(name)) by_quantity.emplace(*quantity, folder / name);
  }
  std::vector<fs::path> files;
  for (const auto& [quantity, file] : by_quantity) files.push_back(file);
  return files;
}

// B goes first and comes last, so a folder that is cut short here is refused, never read as a mix of two data sets.
void move_into_place(const fs::path& staging, const fs::path& folder) {
  for (const fs::path& file : data_files(folder)) fs::remove(file);
  fs::remove(folder / kSyntheticFile);
  std::vector<fs::path> files = data_files(staging);
  if (fs::exists(staging / kSyntheticFile)) files.push_back(staging / kSyntheticFile);
  std::for_each(files.rbegin(), files.rend(),
                [&](const fs::path& file) { fs::rename(file, folder / file.filename()); });
  fs::remove(staging);
}

}  // namespace

void write_challenge_folder(const fs::path& folder, const Dataset& dataset) {
  std::error_code error;
  const bool is_new = fs::create_directory(folder, error);
  if (error) throw file_error(folder, "cannot make this folder: " + error.message());
  if (!data_files(folder).empty() && !fs::exists(folder / kSyntheticFile)) {
    throw file_error(folder, "holds data that is not labelled synthetic, and so is not overwritten");
  }
  const fs::path staging = folder / ".fluxgrad.partial";
  fs::remove_all(staging, error);
  if (!fs::create_directory(staging, error)) throw file_error(folder, "cannot write: " + error.message());
  try {
    write_files(staging, dataset);
    move_into_place(staging, folder);
  } catch (...) {
    fs::remove_all(is_new ? folder : staging, error);
    throw;
  }
}

}  // namespace fluxgrad
