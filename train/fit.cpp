#include "train/fit.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "models/model_file.h"
#include "models/preparation.h"
#include "train/companions.h"
#include "train/nominal_copies.h"

namespace fluxgrad {

std::vector<Model> fit_models(std::vector<MaterialRows> materials, const FitOptions& options, Compute compute,
                              const TrainingLoop& loop) {
  const Architecture& architecture = find_architecture(options.architecture);
  std::vector<MaterialRows> biased, with_h;
  for (MaterialRows& material : materials) {
    if (architecture.has_companions && options.learns_loop && material.with_h.size() == 0 && material.rows.has_h()) {
      material.with_h = material.rows;
    }
    sort_by_bias(material);
    if (material.biased.size() > 0 && !architecture.has_companions) {
      throw UsageError(fmt::format("{} has rows with a DC bias, which {} cannot take; fluxnet can",
                                   excerpt(material.name), architecture.name));
    }
    biased.push_back({material.name, std::exchange(material.biased, {}), material.synthetic});
    with_h.push_back({material.name, std::exchange(material.with_h, {}), material.synthetic});
  }
  if (!architecture.has_companions) return fit_alone(std::move(materials), options, compute, loop);

  require_companion_settings(options);
  const auto add_nominal = [&](const std::string& material, const Rows& training) {
    const Rows& rows = std::ranges::find(biased, material, &MaterialRows::name)->rows;
    // The copies cost some accuracy on measured waveforms, which a minority of biased rows does not repay.
    if (rows.size() < training.size()) return Rows();
    return nominal_copies(training,
                          prepare_rows({.points = training.points}, rows, all_indices(rows.size()), compute.pool));
  };
  std::vector<Model> models = fit_alone(std::move(materials), options, compute, loop, add_nominal);
  std::vector<Model> biases = fit_biases(models, std::move(biased), options, compute, loop);
  attach_companions(models, std::move(biases), fit_loops(models, std::move(with_h), options, compute, loop));
  return models;
}

Model fit_model(MaterialRows data, const FitOptions& options, Compute compute, const TrainingLoop& loop) {
  std::vector<MaterialRows> materials;
  materials.push_back(std::move(data));
  return std::move(fit_models(std::move(materials), options, compute, loop).front());
}

std::vector<std::string> not_carried_over(const Model& model, const std::vector<Model>& init) {
  const Model* start = init.size() == 1 ? init.data() : find_material(init, model.material);
  std::vector<std::string> warnings;
  const auto warn_of = [&](const char* what, const char* needed) {
    warnings.push_back(fmt::format("had {} for {}, and the new model has none: it is learned only from {} in the data",
                                   what, excerpt(start->material), needed));
  };
  if (start && start->bias && !model.bias) warn_of("a DC bias", "biased rows");
  if (start && start->loop && !model.loop) warn_of("a B-H loop", "rows with H");
  return warnings;
}

}  // namespace fluxgrad
