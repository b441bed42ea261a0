#include "train/data/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/file/file_error.h"
#include "train/data/quantity.h"

namespace fluxgrad {

int64_t Array::size() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }

Array column_major_array(std::vector<int64_t> shape, std::function<double(int64_t)> value_at) {
  const int64_t rows = shape[0], columns = shape[1];
  return {std::move(shape),
          [rows, columns, value_at = std::move(value_at), next = int64_t{0}](std::span<double> numbers) mutable {
            for (double& number : numbers) {
              number = value_at(next % columns * rows + next / columns);
              ++next;
            }
          }};
}

std::vector<int64_t> matrix_shape(const std::filesystem::path& path, std::string_view name, int rank, uint64_t rows,
                                  uint64_t columns) {
  if (rank > 2) throw array_error(path, name, fmt::format("has {} dimensions; at most two are expected", rank));
  if (std::max(rows, columns) > kMaxSamples || rows * columns > kMaxSamples) {
    throw array_error(path, name, fmt::format("has more values than the limit of {}", kMaxSamples));
  }
  return {static_cast<int64_t>(rows), static_cast<int64_t>(columns)};
}

Array text_array(const std::filesystem::path& path, const std::string& name, Array codes) {
  const int64_t rows = codes.shape[0];
  const auto read_text = [path, name, codes = std::move(codes)] {
    std::vector<double> row(codes.shape[1]);
    codes.read_numbers(row);
    // Beyond ASCII, what a code means depends on who wrote the file.
    if (std::any_of(row.begin(), row.end(), [](double code) { return !(code >= 0 && code < 128); })) {
      throw array_error(path, name, "holds text that is not ASCII");
    }
    return std::string(row.begin(), row.end());
  };
  return {.shape = {rows}, .read_text = read_text};
}

bool is_synthetic(const ArrayFile& file) {
  const auto name = std::find(file.names.begin(), file.names.end(), "synthetic");
  if (name == file.names.end()) return false;
  const Array label = file.open(name - file.names.begin());
  double value = 0;
  if (label.size() == 1 && label.read_numbers) label.read_numbers({&value, 1});
  return value != 0;
}

std::runtime_error array_error(const std::filesystem::path& path, std::string_view name, std::string_view cause) {
  return file_error(path, fmt::format("array {} {}", excerpt(name), cause));
}

}  // namespace fluxgrad
