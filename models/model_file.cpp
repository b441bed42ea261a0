#include "models/model_file.h"

#include <fmt/core.h>
#include <strings.h>

#include <nlohmann/json.hpp>

#include "models/architectures.h"
#include "models/check_rows.h"
#include "models/features.h"
#include "models/file/file_error.h"

namespace fluxgrad {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Coverage, freq_hz, temp_c, b_peak_t, offset, path, steepness, outline,
                                                bias_a_m, bias_outline)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckRow, duty, b_peak_t, freq_hz, temp_c, loss_w_m3)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scaling, freq_hz, temp_centre_c, temp_spread_c, log_loss_centre, log_loss_spread)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Model, architecture, material, credit, settings, points, uses_h, synthetic,
                                   training_rows, validation, interval, check_rows)

namespace {

using Json = nlohmann::json;

// A lone model's tensors keep their bare names, so that PyTorch can load the file as a state_dict.
std::string tensor_prefix(size_t index, size_t count) { return count == 1 ? "" : fmt::format("{}/", index); }

const std::string kSharedPrefix = "shared/";

StoredTensors take_tensors(TensorFile& file, const std::string& prefix) {
  StoredTensors tensors;
  for (auto at = file.tensors.lower_bound(prefix); at != file.tensors.end() && at->first.starts_with(prefix);) {
    tensors[at->first.substr(prefix.size())] = std::move(at->second);
    at = file.tensors.erase(at);
  }
  return tensors;
}

// Models that were trained together: the metadata that describes them, and what their tensors' names start with.
struct Group {
  std::string key, prefix, companion;
};
const Group kLosses{"models"}, kBiases{"bias_models", "bias/", kBiasNet}, kLoops{"loop_models", "loop/", kLoopNet};

void put_group(TensorFile& file, const Group& group, const std::vector<Model>& models) {
  if (models.empty()) return;
  Json cards = models;
  for (size_t i = 0; i < models.size(); ++i) {
    if (models[i].shared_tensors != models[0].shared_tensors) {
      throw std::invalid_argument("the models of one file must share the same tensors, or none");
    }
    if (models[i].coverage) cards[i]["coverage"] = *models[i].coverage;
    const std::string prefix = group.prefix + tensor_prefix(i, models.size());
    for (const auto& [name, tensor] : models[i].tensors) file.tensors[prefix + name] = tensor;
  }
  if (const auto shared = models[0].shared_tensors) {
    const std::string prefix = group.prefix + kSharedPrefix;
    for (const auto& [name, tensor] : *shared) file.tensors[prefix + name] = tensor;
  }
  file.metadata[group.key] = cards.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<Model> take_group(TensorFile& file, const Group& group) {
  if (!file.metadata.contains(group.key)) return {};
  const Json cards = Json::parse(file.metadata[group.key]);
  std::vector<Model> models = cards;
  const auto shared = std::make_shared<const StoredTensors>(take_tensors(file, group.prefix + kSharedPrefix));
  for (size_t i = 0; i < models.size(); ++i) {
    if (const std::string& name = models[i].architecture; (is_companion(name) ? name : "") != group.companion) {
      throw std::runtime_error(fmt::format("has a model of {} among its {}", excerpt(name), group.key));
    }
    if (cards[i].contains("coverage")) models[i].coverage = cards[i]["coverage"].get<Coverage>();
    models[i].tensors = take_tensors(file, group.prefix + tensor_prefix(i, models.size()));
    if (!shared->empty()) models[i].shared_tensors = shared;
  }
  return models;
}

std::vector<Model> parse_models(TensorFile file) {
  if (file.metadata["format"] != "fluxgrad") throw std::runtime_error("is not a fluxgrad model file");
  if (const std::string& version = file.metadata["format_version"]; version != std::to_string(kModelFormatVersion)) {
    throw std::runtime_error(fmt::format("has format version {}, and this fluxgrad reads {}; use a newer fluxgrad",
                                         excerpt(version), kModelFormatVersion));
  }
  // First, since a lone model takes every tensor that is left.
  std::vector<Model> biases = take_group(file, kBiases), loops = take_group(file, kLoops);
  std::vector<Model> models = take_group(file, kLosses);
  if (models.empty()) throw std::runtime_error("holds no model");
  attach_companions(models, std::move(biases), std::move(loops));
  return models;
}

std::vector<Model> companions_of(const std::vector<Model>& models, std::shared_ptr<const Model> Model::*member) {
  std::vector<Model> companions;
  for (const Model& model : models) {
    if (model.*member) companions.push_back(*(model.*member));
  }
  return companions;
}

}  // namespace

void attach_companions(std::vector<Model>& models, std::vector<Model> biases, std::vector<Model> loops) {
  const auto attach = [&](std::vector<Model>& companions, auto member, auto names) {
    for (Model& companion : companions) {
      const auto owner = std::ranges::find(models, companion.material, &Model::material);
      if (owner == models.end() || !owner->coverage || !companion.coverage) {
        throw std::runtime_error(fmt::format("its {} for {} belongs to no trained model", companion.architecture,
                                             excerpt(companion.material)));
      }
      for (Model& model : models) (model.*names).push_back(companion.material);
      (*owner).*member = std::make_shared<const Model>(std::move(companion));
    }
  };
  attach(biases, &Model::bias, &Model::materials_with_bias);
  attach(loops, &Model::loop, &Model::materials_with_loop);
}

void write_model_file(const std::filesystem::path& path, const std::vector<Model>& models) {
  TensorFile file{.metadata = {{"format", "fluxgrad"}, {"format_version", std::to_string(kModelFormatVersion)}}};
  if (models.empty()) throw std::invalid_argument("a model file needs a model");
  put_group(file, kLosses, models);
  put_group(file, kBiases, companions_of(models, &Model::bias));
  put_group(file, kLoops, companions_of(models, &Model::loop));
  file.metadata["scaling"] = Json(kScaling).dump();
  write_safetensors(path, file);
}

std::vector<Model> read_model_file(const std::filesystem::path& path) {
  TensorFile file = read_safetensors(path);
  try {
    std::vector<Model> models = parse_models(std::move(file));
    for (const Model& model : models) {
      for (const Model* part : model.parts()) verify_check_rows(*part);
    }
    return models;
  } catch (const Json::exception& error) {
    throw file_error(path, fmt::format("its description is damaged: {}", excerpt(error.what())));
  } catch (const std::exception& error) {
    throw file_error(path, error.what());
  }
}

std::vector<Model> parse_model_file(const std::string& name, std::string_view bytes) {
  return parse_models(read_safetensors(name, open_bytes(bytes)));
}

const Model* find_material(const std::vector<Model>& models, const std::string& material) {
  const Model* found = nullptr;
  for (const Model& model : models) {
    if (model.material == material) return &model;
    if (!found && strcasecmp(model.material.c_str(), material.c_str()) == 0) found = &model;
  }
  return found;
}

std::string list_materials(const std::vector<Model>& models) {
  std::string names;
  for (const Model& model : models) names += (names.empty() ? "" : ", ") + excerpt(model.material);
  return names;
}

const Model& model_for(const std::vector<Model>& models, const std::string& material) {
  if (const Model* model = models.size() == 1 ? models.data() : find_material(models, material)) return *model;
  const std::string names = list_materials(models);
  if (material.empty()) throw UsageError(fmt::format("choose one of {} with --material", names));
  throw std::runtime_error(
      fmt::format("the model has no material {}; choose one of {} with --material", excerpt(material), names));
}

}  // namespace fluxgrad
