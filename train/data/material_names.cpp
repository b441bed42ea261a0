#include "train/data/material_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/file/file_error.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

constexpr size_t kMaxNameBytes = 255;

std::string fault_in_name(std::string_view name) {
  if (name.empty()) return "is empty";
  if (name.size() > kMaxNameBytes) return fmt::format("is longer than the limit of {} bytes", kMaxNameBytes);
  if (std::any_of(name.begin(), name.end(), [](unsigned char byte) { return byte < ' '; })) {
    return "holds a control character";
  }
  if (!is_utf8(name)) return "is not UTF-8 text";  // which a model file's header must be
  return "";
}

}  // namespace

void require_material_name(const std::filesystem::path& path, std::string_view place, std::string_view name) {
  if (const std::string fault = fault_in_name(name); !fault.empty()) {
    throw file_error(path, fmt::format("{}the material's name {}: {}", place, fault, excerpt(name)));
  }
}

std::vector<std::string_view> material_column(const Dataset& dataset) {
  if (dataset.materials.size() <= 1) return {dataset.materials.begin(), dataset.materials.end()};
  std::vector<std::string_view> names;
  names.reserve(dataset.material_of_row.size());
  for (const int32_t index : dataset.material_of_row) names.emplace_back(dataset.materials.at(index));
  return names;
}

}  // namespace fluxgrad
