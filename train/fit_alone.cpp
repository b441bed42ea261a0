#include "train/fit_alone.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/check_rows.h"
#include "models/estimator.h"
#include "models/model_file.h"
#include "models/preparation.h"
#include "physics/fit_law.h"
#include "train/device_check.h"
#include "train/metrics.h"

namespace fluxgrad {
namespace {

constexpr int64_t kMostDefaultPoints = 1024;

// Materials that are fitted in one run: their models, and their rows as the models take them.
struct Group {
  std::vector<Model> models;
  std::vector<Rows> training, validation;
  Augmenter augment;
};

Rows joined(const std::vector<Rows>& parts) {
  Rows all;
  for (const Rows& part : parts) append_rows(all, part);
  for (int32_t i = 0; parts.size() > 1 && i < std::ssize(parts); ++i) {
    all.material.insert(all.material.end(), parts[i].size(), i);
  }
  return all;
}

// Null for a material that a joint network has not seen.
const Model* start_for(const std::string& material, const std::vector<Model>& init) {
  return init.front().shared_tensors ? find_material(init, material) : &model_for(init, material);
}

int64_t default_points(const Architecture& architecture, int64_t data_points) {
  return architecture.points > 0 ? architecture.points : std::min(data_points, kMostDefaultPoints);
}

// All that is decided before the fit.
Model blank_model(const MaterialRows& data, const Architecture& architecture, const FitOptions& options) {
  Model model{.architecture = architecture.name,
              .material = data.name,
              .credit = options.credit,
              .settings = options.settings,
              .uses_h = options.use_h,
              .synthetic = data.synthetic};
  if (architecture.law) return model;
  if (data.rows.size() == 0) throw UsageError(model.architecture + " needs DATA to train on");
  model.points = default_points(architecture, data.rows.points);
  if (!options.init.empty()) {
    const Model* known = start_for(data.name, options.init);
    const Model& init = known ? *known : options.init.front();
    if (init.architecture != model.architecture) {
      throw UsageError(fmt::format("--init is a model of {}, not {}", init.architecture, model.architecture));
    }
    model.settings.insert(architecture.adapting_settings.begin(), architecture.adapting_settings.end());
    model.settings.insert(init.settings.begin(), init.settings.end());
    model.points = init.points;
    model.uses_h |= init.uses_h;
    model.synthetic |= init.synthetic;
    if (!init.credit.empty() && model.credit != init.credit) {
      model.credit += fmt::format("{}adapted from a model of: {}", model.credit.empty() ? "" : "; ", init.credit);
    }
  }
  if (options.points > 0) model.points = options.points;
  return model;
}

void add_material(Group& group, const MaterialRows& data, const Architecture& architecture, const FitOptions& options,
                  ThreadPool* pool) {
  Model& model = group.models.emplace_back(blank_model(data, architecture, options));
  group.training.emplace_back();
  group.validation.emplace_back();
  if (data.rows.size() == 0) return;
  const auto [training, validation] = split_indices(data.rows.size(), options.validation, options.seed);
  const std::vector<int64_t> fitted = options.refit ? all_indices(data.rows.size()) : training;
  model.training_rows = std::ssize(fitted);
  model.coverage = coverage_of(data.rows, fitted);
  group.training.back() = prepare_rows(model, data.rows, training, pool);
  group.validation.back() = prepare_rows(model, data.rows, validation, pool);
}

NamedValues given_coefficients(const LossLaw& law, const SettingValues& settings, bool needs_all) {
  NamedValues given = law_coefficients(settings);
  try {
    law.arrange(given);
    if (needs_all) law.complete(given);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return given;
}

void fit_law_model(Model& model, const LossLaw& law, const Rows& rows, const SettingValues& settings,
                   ThreadPool* pool) {
  const std::vector<double> values = fit_law(law, rows, given_coefficients(law, settings, rows.size() == 0), pool);
  for (size_t i = 0; i < values.size(); ++i)
    model.settings[std::string(law.coefficients()[i].name)] = fmt::to_string(values[i]);
}

std::shared_ptr<LiveNetwork> start_network(std::vector<Model>& models, const FitOptions& options) {
  auto network = std::make_shared<LiveNetwork>(models.front(), options.seed, std::ssize(models));
  for (int64_t i = 0; i < std::ssize(models) && !options.init.empty(); ++i) {
    const Model* known = start_for(models[i].material, options.init);
    try {
      known ? network->load(*known, i) : network->load_for_new_material(options.init, i);
    } catch (const std::runtime_error& error) {
      throw UsageError(fmt::format("--init does not fit these settings and points: {}", error.what()));
    }
  }
  for (Model& model : models) model.settings = network->settings();
  return network;
}

void train_network(Group& group, const Architecture& architecture, const FitOptions& options, Compute compute,
                   const TrainingLoop& loop) {
  const std::shared_ptr<LiveNetwork> network = start_network(group.models, options);
  const Rows first_material = compute.device && options.check_device ? group.training.front() : Rows();
  std::vector<Rows> parts = options.refit ? group.training : std::move(group.training);
  for (size_t i = 0; i < parts.size() && group.augment; ++i)
    append_rows(parts[i], group.augment(group.models[i].material, parts[i]));
  Rows training = joined(std::exchange(parts, {}));
  network->network().fit_fixed(training);
  if (first_material.size() > 0) {
    network->store_in(group.models);
    check_training_on_device(group.models.front(), first_material, compute);
  }
  {
    // The trainer scores losses, and so could not choose a loop's best epoch.
    Trainer trainer(network, training, architecture.predicts_h ? Rows() : joined(group.validation), options.recipe,
                    options.seed, compute);
    training = {};
    loop(trainer);
    trainer.keep_best(options.must_learn);
  }
  network->store_in(group.models);
}

void solve_network(Group& group, const FitOptions& options, Compute compute) {
  const std::shared_ptr<LiveNetwork> network = start_network(group.models, options);
  network->network().fit_fixed(group.training.front());
  network->store_in(group.models);
  if (compute.device && options.check_device)
    check_prediction_on_device(group.models.front(), group.training.front(), compute);
}

void validate(Model& model, const Architecture& architecture, const Rows& rows, Compute compute) {
  if (rows.size() == 0) return;
  const Estimates estimates = make_estimator(model, compute)->estimate(rows);
  if (architecture.predicts_h) {
    model.validation = measure_loop_errors(estimates.details, rows);
    return;
  }
  model.validation = measure_errors(estimates.loss_w_m3, rows.loss_w_m3).named();
  model.interval = calibrate_interval(estimates.loss_w_m3, rows.loss_w_m3);
}

void fit_group(Group& group, const Architecture& architecture, const FitOptions& options, Compute compute,
               const TrainingLoop& loop) {
  const auto fit = [&] {
    if (architecture.has_epochs()) return train_network(group, architecture, options, compute, loop);
    if (!architecture.law) return solve_network(group, options, compute);
    fit_law_model(group.models.front(), *architecture.law, group.training.front(), options.settings, compute.pool);
  };
  fit();
  int64_t set_aside = 0;
  for (size_t i = 0; i < group.models.size(); ++i) {
    validate(group.models[i], architecture, group.validation[i], compute);
    set_aside += group.validation[i].size();
    if (options.refit) append_rows(group.training[i], std::exchange(group.validation[i], {}));
  }
  if (options.refit && set_aside > 0) fit();
  for (Model& model : group.models) {
    if (architecture.h_is_target) model.uses_h = false;
    model.check_rows = make_check_rows(model);
  }
}

}  // namespace

SplitIndices split_indices(int64_t rows, double validation, uint64_t seed) {
  const std::vector<int64_t> order = Random(seed).stream(rows).permutation(rows);
  const auto boundary = order.end() - std::min<int64_t>(std::llround(validation * rows), rows - 1);
  return {{order.begin(), boundary}, {boundary, order.end()}};
}

SettingValues resolve_settings(const FitOptions& options, int64_t data_points) {
  const Architecture& architecture = find_architecture(options.architecture);
  if (architecture.law) {
    given_coefficients(*architecture.law, options.settings, false);
    return options.settings;
  }
  const Model model{.architecture = architecture.name,
                    .settings = options.settings,
                    .points = options.points > 0 ? options.points : default_points(architecture, data_points),
                    .uses_h = options.use_h};
  return LiveNetwork(model, 0).settings();
}

std::vector<Model> fit_alone(std::vector<MaterialRows> materials, const FitOptions& options, Compute compute,
                             const TrainingLoop& loop, const Augmenter& augment) {
  const Architecture& architecture = find_architecture(options.architecture);
  if (options.use_h) architecture.require_use_of_h();
  if (!options.init.empty() && !architecture.law && !architecture.has_epochs())
    throw UsageError(architecture.name + " is solved in one step, and has no use for --init");
  std::vector<Model> models;
  Group group{.augment = augment};
  for (MaterialRows& material : materials) {
    add_material(group, material, architecture, options, compute.pool);
    material.rows = {};  // only the prepared copies stay in memory
    if (architecture.joint && &material != &materials.back()) continue;
    fit_group(group, architecture, options, compute, loop);
    std::move(group.models.begin(), group.models.end(), std::back_inserter(models));
    group = {.augment = augment};
  }
  return models;
}

}  // namespace fluxgrad
