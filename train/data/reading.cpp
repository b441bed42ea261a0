#include "train/data/reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/file/file_error.h"
#include "physics/period.h"
#include "physics/resample.h"
#include "train/data/array_layouts.h"
#include "train/data/capture_table.h"
#include "train/data/challenge_folder.h"
#include "train/data/csv.h"
#include "train/data/encoding.h"
#include "train/data/json_arrays.h"
#include "train/data/matlab.h"
#include "train/data/npz.h"
#include "train/data/table_layouts.h"
#include "train/data/workbook.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDataExtensions = ".csv .tsv .txt .dat .json .npz .zip .xlsx .mat";
constexpr int kMaxFolderDepth = 4;

// Reads the first bytes, and leaves them in the source.
std::string peek(ByteSource& source) {
  std::string start = read_up_to(source, 256);
  source = [rest = std::move(source), unread = start](std::span<char> buffer) mutable {
    const size_t size = unread.copy(buffer.data(), buffer.size());
    unread.erase(0, size);
    return size + rest(buffer.subspan(size));
  };
  return start;
}

// A header may start with a bracket too, as "[kHz]" does.
bool is_json(const fs::path& path, std::string_view start) {
  start.remove_prefix(std::min(start.find_first_not_of("\xef\xbb\xbf \t\r\n"), start.size()));
  if (start.starts_with('[')) start.remove_prefix(std::min(start.find_first_not_of("[ \t\r\n"), start.size()));
  return extension_of(path) == ".json" || start.starts_with('{');
}

// The MagNet site names its downloads "N87_cycle.zip".
std::string material_in_name(const fs::path& file) {
  const std::string stem = file.stem();
  return stem.size() > 6 && stem.ends_with("_cycle") ? stem.substr(0, stem.size() - 6) : stem;
}

// `folder` is the name of the folder that is being read, if one is. Returns false for a file of notes in it.
bool read_text_in(const std::optional<std::string>& folder, const fs::path& path, ByteSource source,
                  const ReadJob& job) {
  if (is_json(path, peek(source))) {
    read_arrays(read_json_arrays(path, std::move(source), job.options), job);
    return true;
  }
  Table table(path, open_csv(path, std::move(source), job.options), job.options);
  if (folder && !looks_like_data(table)) {
    job.options.note(file_error(path, "is skipped, as it has neither B nor a capture").what());
    return false;
  }
  read_table(table, "text", folder && is_capture(table) ? ReadJob{job.options, job.sink, *folder} : job);
  return true;
}

bool read_file_in(const std::optional<std::string>& folder, const fs::path& path, const ReadOptions& options,
                  const BatchSink& sink) {
  const bool is_standard_input = path == "-";
  const fs::path shown = is_standard_input ? "standard input" : path,
                 reopened = is_standard_input ? "/dev/stdin" : path;
  const ReadJob job{options, sink, material_in_name(shown)};
  ByteSource source = is_standard_input ? open_standard_input() : open_file(path);
  const std::string start = peek(source), extension = extension_of(path);
  const bool is_archive = start.starts_with("PK\x03\x04") || is_one_of(extension, ".zip .npz .xlsx");
  if (is_archive || start.starts_with("MATLAB 5.0 MAT") || start.starts_with("MATLAB 7.3 MAT") || extension == ".mat") {
    if (!fs::is_regular_file(reopened))
      throw file_error(shown, "is a pipe, and only text can be read from one: save it to a file");
    is_archive ? read_archive(open_zip_archive(reopened), job) : read_arrays(open_matlab(reopened), job);
  } else if (is_one_of(extension, ".xls .ods .npy .gz .parquet .h5 .raw .wfm .trc .safetensors")) {
    throw file_error(path, "is not a layout that can be read: save the data as CSV, xlsx, npz, JSON or .mat");
  } else if (!folder && quantity_in_file(path) == Quantity::flux_density && !options.value_of(Quantity::frequency) &&
             options.columns.empty()) {
    throw file_error(path, "holds only B: give the folder that it is in, or --freq and --temp");
  } else {
    return read_text_in(folder, shown, std::move(source), job);
  }
  return true;
}

// Returns whether it held any data.
bool read_folder(const fs::path& folder, const ReadOptions& options, const BatchSink& sink, int depth) {
  const FileSet files = list_folder(folder);
  if (is_challenge_folder(files)) {
    read_challenge_folder(files, {options, sink, folder_name(folder)});
    return true;
  }
  bool has_data = false;
  for (const std::string& name : files.names) {
    const fs::path path = folder / name;
    std::error_code missing;
    if (quantity_in_file(name))
      throw file_error(folder, fmt::format("has {} but no file for B, such as B_Field.csv", excerpt(name)));
    if (fs::is_directory(path, missing)) {
      if (depth == kMaxFolderDepth)
        throw file_error(path, fmt::format("lies deeper than the limit of {} folders", kMaxFolderDepth));
      has_data |= read_folder(path, options, sink, depth + 1);
    } else if (is_one_of(extension_of(path), kDataExtensions)) {
      has_data |= read_file_in(folder_name(folder), path, options, sink);
    }
  }
  return has_data;
}

// An archive's folders, each as the set of its own files.
std::map<std::string, FileSet> folders_in(const FileSet& archive) {
  std::map<std::string, std::vector<size_t>> indices_in;
  for (size_t index = 0; index < archive.names.size(); ++index) {
    indices_in[fs::path(archive.names[index]).parent_path().relative_path()].push_back(index);
  }
  std::map<std::string, FileSet> folders;
  for (const auto& entry : indices_in) {
    FileSet& files = folders[entry.first];
    files.path = entry.first.empty() ? archive.path : archive.path / entry.first;
    for (const size_t index : entry.second) files.names.push_back(fs::path(archive.names[index]).filename());
    files.open = [&archive, indices = entry.second](size_t index) { return archive.open(indices[index]); };
  }
  return folders;
}

// Stretching a row would hide that its endpoint is repeated, so that is dropped first.
Rows refine(const Rows& rows, int64_t points) {
  Rows refined = resample_rows(rows, points);
  for (int64_t row = 0; row < rows.size(); ++row) {
    const int64_t samples = find_period(rows.b(row)).samples;
    if (samples == rows.points) continue;
    resample(rows.b(row).first(samples), std::span(refined.b_t).subspan(row * points, points));
    if (rows.has_h()) resample(rows.h(row).first(samples), std::span(refined.h_a_m).subspan(row * points, points));
  }
  return refined;
}

}  // namespace

void read_text(const fs::path& path, ByteSource source, const ReadJob& job) {
  read_text_in(std::nullopt, path, std::move(source), job);
}

void read_archive(const FileSet& archive, const ReadJob& job) {
  if (is_workbook(archive)) return read_workbook(archive, job);
  if (std::any_of(archive.names.begin(), archive.names.end(), [](auto& name) { return name.ends_with(".npy"); })) {
    return read_arrays(open_npz(archive), job);
  }
  bool has_data = false;
  for (const auto& [name, files] : folders_in(archive)) {
    if (!is_challenge_folder(files)) continue;
    has_data = true;
    read_challenge_folder(files,
                          {job.options, job.sink, name.empty() ? job.material : material_in_name(name + ".zip")});
  }
  if (!has_data)
    throw file_error(archive.path,
                     "holds no file for B, such as b_cycle.csv or B_Field.csv; for other files, unpack it");
}

void read_batches(const fs::path& path, const ReadOptions& options, const BatchSink& sink) {
  std::error_code missing;
  const bool is_folder = path != "-" && fs::is_directory(path, missing);
  if (is_folder ? read_folder(path, options, sink, 1) : read_file_in(std::nullopt, path, options, sink)) return;
  throw file_error(path, "holds no data: neither a file for B, such as B_Field.csv, nor tables or captures");
}

void join_rows(const fs::path& path, Rows& rows, Rows more) {
  if ((rows.size() + more.size()) * std::max(rows.points, more.points) > kMaxSamples) {
    throw file_error(path,
                     fmt::format("has more values than the limit of {} for data that is held whole", kMaxSamples));
  }
  if (rows.size() > 0 && rows.points < more.points) rows = refine(rows, more.points);
  if (rows.size() > 0 && more.points < rows.points) more = refine(more, rows.points);
  append_rows(rows, more);
}

Dataset read_dataset(const fs::path& path, const ReadOptions& options) {
  Dataset whole;
  std::map<std::string, int32_t> index_of;
  read_batches(path, options, [&](Dataset batch) {
    if (whole.rows.size() == 0) whole.origin = std::move(batch.origin);
    whole.synthetic |= batch.synthetic;
    for (const int32_t material : batch.material_of_row) {
      const auto [known, is_new] = index_of.try_emplace(batch.materials[material], index_of.size());
      if (is_new) whole.materials.push_back(known->first);
      whole.material_of_row.push_back(known->second);
    }
    join_rows(path, whole.rows, std::move(batch.rows));
  });
  return whole;
}

bool is_read_from(const fs::path& folder, const fs::path& name) {
  return is_challenge_folder(list_folder(folder)) ? quantity_in_file(name).has_value()
                                                  : is_one_of(extension_of(name), kDataExtensions);
}

}  // namespace fluxgrad
