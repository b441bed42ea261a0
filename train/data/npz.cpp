#include "train/data/npz.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "train/data/material_names.h"
#include "train/data/npy.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

template <class T>
void add_array(std::map<std::string, std::string>& entries, const std::string& name, const std::vector<T>& values,
               const std::vector<int64_t>& shape) {
  if (values.empty()) return;
  entries[name + ".npy"] = npy_bytes(fmt::format("<f{}", sizeof(T)), shape, std::as_bytes(std::span(values)));
}

}  // namespace

ArrayFile open_npz(const FileSet& archive) {
  ArrayFile file{.path = archive.path, .layout = "npz"};
  for (const std::string& entry : archive.names) file.names.push_back(entry.substr(0, entry.rfind(".npy")));
  file.open = [archive, names = file.names](size_t index) {
    return open_npy(archive.path, names[index], archive.open(index));
  };
  return file;
}

void write_npz(const fs::path& path, const Dataset& dataset) {
  std::error_code error;
  if (fs::is_regular_file(path, error) && !fs::is_empty(path) && !is_synthetic(open_npz(open_zip_archive(path)))) {
    throw file_error(path, "holds data that is not labelled synthetic, and so is not overwritten");
  }
  const Rows& rows = dataset.rows;
  std::map<std::string, std::string> entries;
  add_array(entries, "b", rows.b_t, {rows.size(), rows.points});
  add_array(entries, "h", rows.h_a_m, {rows.size(), rows.points});
  add_array(entries, "freq", rows.freq_hz, {rows.size()});
  add_array(entries, "temp", rows.temp_c, {rows.size()});
  add_array(entries, "h_dc", rows.h_dc_a_m, {rows.size()});
  add_array(entries, "loss", rows.loss_w_m3, {rows.size()});
  if (const auto names = material_column(dataset); !names.empty()) entries["material.npy"] = npy_bytes(names);
  if (dataset.synthetic)
    entries["synthetic.npy"] = npy_bytes("|b1", {}, std::as_bytes(std::span(&dataset.synthetic, 1)));
  write_zip_archive(path, entries);
}

}  // namespace fluxgrad
