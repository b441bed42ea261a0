#include "models/load.h"

#include <fmt/core.h>

#include "models/builtin.h"
#include "models/file/file_error.h"
#include "models/model_file.h"

namespace fluxgrad {
namespace {

Model choose(const std::vector<Model>& models, const std::string& material) {
  if (material.empty() && models.size() == 1) return models.front();
  if (material.empty()) throw UsageError("name one of the model's materials: " + list_materials(models));
  if (const Model* model = find_material(models, material)) return *model;
  throw UsageError(fmt::format("the model has no material {}; it has {}", excerpt(material), list_materials(models)));
}

}  // namespace

Model load_model(const std::string& source, const std::string& material) {
  if (const Model* builtin = find_material(builtin_models(), source)) return choose({*builtin}, material);
  const std::filesystem::path path = source;
  if (!path.has_parent_path() && !path.has_extension() && !std::filesystem::exists(path)) {
    throw UsageError(fmt::format("{} is neither a file nor a built-in material; those are {}", excerpt(source),
                                 list_materials(builtin_models())));
  }
  return choose(read_model_file(path), material);
}

}  // namespace fluxgrad
