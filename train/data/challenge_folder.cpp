#include "train/data/challenge_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "models/file/file_error.h"
#include "train/data/encoding.h"
#include "train/data/line_reader.h"
#include "train/data/quantity_file.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

struct FileName {
  Quantity quantity;
  std::string_view written;
  std::string_view accepted;  // in lower case, without unit and extension
};

constexpr FileName kFileNames[] = {{Quantity::flux_density, "B_Field.csv", "b_field b_waveform b_cycle"},
                                   {Quantity::field_strength, "H_Field.csv", "h_field h_waveform h_cycle"},
                                   {Quantity::frequency, "Frequency.csv", "frequency"},
                                   {Quantity::temperature, "Temperature.csv", "temperature"},
                                   {Quantity::loss, "Volumetric_Loss.csv", "volumetric_loss volumetric_losses"},
                                   {Quantity::dc_bias, "H_dc.csv", "h_dc hdc dc_bias"},
                                   {Quantity::sampling_time, "Sampling_Time.csv", "sampling_time"},
                                   {Quantity::material, "Material_names.txt", "material_names"}};

// Indices into the set's names.
std::map<Quantity, size_t> find_files(const FileSet& files, const ReadOptions& options) {
  std::map<Quantity, size_t> found;
  for (size_t index = 0; index < files.names.size(); ++index) {
    const std::optional<Quantity> quantity = quantity_in_file(files.names[index]);
    if (!quantity || !options.needs(*quantity) || found.emplace(*quantity, index).second) continue;
    throw file_error(files.path, fmt::format("both {} and {} could hold {}: remove one", files.names[found[*quantity]],
                                             files.names[index], name_of(*quantity)));
  }
  if (found.contains(Quantity::frequency)) found.erase(Quantity::sampling_time);
  for (const Quantity quantity : {Quantity::frequency, Quantity::temperature}) {
    const bool follows = quantity == Quantity::frequency &&
                         (found.contains(Quantity::sampling_time) || options.value_of(Quantity::sampling_time));
    if (found.contains(quantity) || follows || options.value_of(quantity) || options.purpose == Purpose::inspection)
      continue;
    throw file_error(files.path, fmt::format("has no file for {}, such as {}; add it, or give --{}", name_of(quantity),
                                             challenge_file_name(quantity), key_of(quantity)));
  }
  return found;
}

// A name for each row, or one for all.
class MaterialFile {
 public:
  MaterialFile(const fs::path& path, ByteSource source, const ReadOptions& options)
      : path_(path), lines_(path, as_utf8(path, std::move(source), options.encoding)) {}

  // Leaves the name as it is at the end.
  bool read_into(std::string& name) {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (trim(*line).empty()) continue;
      name = trim(*line);
      ++count_;
      return true;
    }
    return false;
  }

  void require_count(int64_t rows) {
    for (std::string name; read_into(name);) continue;
    if (count_ != 1 && count_ != rows)
      throw file_error(path_, fmt::format("there are {} material names for {} rows", count_, rows));
  }

 private:
  fs::path path_;
  LineReader lines_;
  int64_t count_ = 0;
};

// False once any file has ended.
bool read_row(std::deque<QuantityFile>& files, RawRow& row) {
  bool is_whole = true;
  for (QuantityFile& file : files) {
    const std::span<const double> values = file.next_row();
    is_whole &= !values.empty();
    if (is_waveform(file.quantity())) {
      row.waveform(file.quantity()).assign(values.begin(), values.end());
    } else if (!values.empty()) {
      row[file.quantity()] = values[0];
    }
  }
  return is_whole;
}

void require_same_rows(std::deque<QuantityFile>& files) {
  const QuantityFile& first = files.front();
  const QuantityFile* first_with_gaps = nullptr;
  for (QuantityFile& file : files) {
    while (!file.next_row().empty()) continue;
    if (file.rows() != first.rows()) {
      throw file_error(file.path(),
                       fmt::format("has {} rows{}, but {} has {}{}", file.rows(), file.describe_skipped(),
                                   first.path().filename().string(), first.rows(), first.describe_skipped()));
    }
    // Files that each lack another row agree in their counts.
    if (file.gap_digest() == 0) continue;
    if (first_with_gaps == nullptr) first_with_gaps = &file;
    if (file.gap_digest() != first_with_gaps->gap_digest()) {
      throw file_error(file.path(),
                       fmt::format("has blank lines{} in other places than {}{}, so their rows may not match",
                                   file.describe_skipped(), first_with_gaps->path().filename().string(),
                                   first_with_gaps->describe_skipped()));
    }
  }
}

}  // namespace

std::optional<Quantity> quantity_in_file(const fs::path& file) {
  const std::string stem = lower_case(file.stem().string());
  const std::string_view bare = trim(std::string_view(stem).substr(0, stem.find_first_of("[(")));
  for (const FileName& name : kFileNames) {
    if (is_one_of(bare, name.accepted) && extension_of(file) == extension_of(name.written)) return name.quantity;
  }
  return std::nullopt;
}

std::string_view challenge_file_name(Quantity quantity) {
  const auto has_it = [quantity](const FileName& name) { return name.quantity == quantity; };
  return std::find_if(std::begin(kFileNames), std::end(kFileNames), has_it)->written;
}

bool is_challenge_folder(const FileSet& files) {
  return std::any_of(files.names.begin(), files.names.end(),
                     [](const std::string& name) { return quantity_in_file(name) == Quantity::flux_density; });
}

void read_challenge_folder(const FileSet& files, const ReadJob& job) {
  const std::map<Quantity, size_t> found = find_files(files, job.options);
  Batcher batcher(files.path, found.contains(Quantity::sampling_time) ? "MagNet cycles" : "challenge folder", job);
  std::deque<QuantityFile> columns;  // B first
  std::optional<MaterialFile> materials;
  for (const auto& [quantity, index] : found) {
    const fs::path path = files.path / files.names[index];
    if (quantity == Quantity::material) {
      materials.emplace(path, files.open(index), job.options);
    } else {
      columns.emplace_back(path, files.open(index), quantity, job.options,
                           columns.empty() ? nullptr : &columns.front());
    }
    batcher.declare(quantity, excerpt(files.names[index]), materials ? Conversion() : columns.back().conversion());
  }
  if (std::find(files.names.begin(), files.names.end(), kSyntheticFile) != files.names.end()) batcher.label_synthetic();
  batcher.require_complete();

  for (RawRow row; read_row(columns, row); batcher.add(row)) {
    if (materials) materials->read_into(row.material);
  }
  require_same_rows(columns);
  if (materials) materials->require_count(columns.front().rows());
  batcher.finish();
}

}  // namespace fluxgrad
