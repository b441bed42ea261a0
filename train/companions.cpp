#include "train/companions.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/estimator.h"
#include "models/file/file_error.h"
#include "models/preparation.h"
#include "train/fit_alone.h"
#include "train/request.h"

namespace fluxgrad {
namespace {

constexpr int64_t kMostLoopPoints = 128, kFewestEpochs = 10;

void drop_probe_offsets(Rows& rows) {
  for (double& bias : rows.h_dc_a_m) bias = std::abs(bias) < kLeastBiasAM ? 0 : bias;
  if (std::ranges::count(rows.h_dc_a_m, 0) == std::ssize(rows.h_dc_a_m)) rows.h_dc_a_m = {};
}

// Every other row of the quarter with the least bias. The rest of them tie the companion to that level.
std::pair<std::vector<int64_t>, std::vector<int64_t>> others_and_least_biased(const Rows& rows) {
  std::vector<double> sizes(rows.size());
  std::ranges::transform(rows.h_dc_a_m, sizes.begin(), [](double bias) { return std::abs(bias); });
  const auto quartile = sizes.begin() + rows.size() / 4;
  std::ranges::nth_element(sizes, quartile);
  std::vector<int64_t> others, least;
  for (int64_t row = 0, low_rows = 0; row < rows.size(); ++row) {
    const bool is_low = std::abs(rows.h_dc_a_m[row]) <= *quartile;
    (is_low && low_rows++ % 2 == 0 ? least : others).push_back(row);
  }
  return {others, least};
}

// A companion makes about `steps` steps, and as many fewer or more as the main network was told to.
FitOptions companion_options(const std::string& name, const FitOptions& main, int64_t rows, double steps) {
  FitOptions options{.architecture = name,
                     .credit = main.credit,
                     .settings = name == kBiasNet ? main.bias_settings : main.loop_settings,
                     .recipe = find_architecture(name).recipe(),
                     .validation = main.validation,
                     .seed = main.seed,
                     .use_h = name == kLoopNet,
                     .refit = main.refit,
                     .check_device = main.check_device};
  const Recipe usual = find_architecture(main.architecture).recipe(main.recipe.optimizer, !main.init.empty());
  const double epochs = std::clamp<double>(steps * options.recipe.batch / rows, kFewestEpochs, options.recipe.epochs);
  const auto scaled = static_cast<int64_t>(std::ceil(epochs * main.recipe.epochs / usual.epochs));
  constexpr int64_t kMost = FitRequest::kMostEpochs;
  options.recipe.epochs = Settings(options.settings).integer("epochs", std::min(scaled, kMost), 1, kMost);
  options.settings.erase("epochs");
  return options;
}

// Drops the materials that have none.
int64_t count_rows(std::vector<MaterialRows>& data) {
  std::erase_if(data, [](const MaterialRows& material) { return material.rows.size() == 0; });
  return std::transform_reduce(data.begin(), data.end(), int64_t{0}, std::plus(),
                               [](const MaterialRows& material) { return material.rows.size(); });
}

const Model& owner_of(const std::vector<Model>& models, const Model& companion) {
  return *std::ranges::find(models, companion.material, &Model::material);
}

}  // namespace

void sort_by_bias(MaterialRows& material) {
  drop_probe_offsets(material.rows);
  drop_probe_offsets(material.with_h);
  if (material.biased.size() > 0 && material.rows.size() > 0) return;
  const Rows& all = material.biased.size() > 0 ? material.biased : material.rows;
  auto [biased, others] = biased_and_not(all, kLeastBiasAM);
  if (biased.empty()) return;
  if (biased.size() == 1 && others.empty())
    throw std::runtime_error(excerpt(material.name) + " has one row, which is too few with a bias");
  if (others.empty()) std::tie(biased, others) = others_and_least_biased(all);
  Rows kept = select_rows(all, others);
  material.biased = select_rows(all, biased);
  material.rows = std::move(kept);
  drop_probe_offsets(material.rows);
}

void require_companion_settings(const FitOptions& options) {
  for (const std::string& name : {kBiasNet, kLoopNet}) {
    try {
      resolve_settings(companion_options(name, options, 1, 1), kMostLoopPoints);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  }
}

std::vector<Model> fit_biases(const std::vector<Model>& models, std::vector<MaterialRows> data,
                              const FitOptions& options, Compute compute, const TrainingLoop& loop) {
  constexpr double kSteps = 30'000;
  for (size_t i = 0; i < data.size(); ++i) {
    Rows& rows = data[i].rows;
    if (rows.size() == 0) continue;
    const Rows prepared = prepare_rows(models[i], rows, all_indices(rows.size()), compute.pool);
    const std::vector<double> unbiased = make_estimator(models[i], compute)->estimate(prepared).loss_w_m3;
    std::ranges::transform(rows.loss_w_m3, unbiased, rows.loss_w_m3.begin(), std::divides());
  }
  const int64_t rows = count_rows(data);
  if (rows == 0) return {};
  FitOptions own = companion_options(kBiasNet, options, rows, kSteps);
  own.points = models.front().points;
  std::vector<Model> biases = fit_alone(std::move(data), own, compute, loop);
  for (Model& bias : biases) {
    // These two would be of the factor.
    for (const char* name : {"rmse", "r2"}) bias.validation.erase(name);
    Range& range = bias.coverage.value().bias_a_m;
    range.low = std::min(range.low, owner_of(models, bias).coverage.value().bias_a_m.low);
  }
  return biases;
}

std::vector<Model> fit_loops(const std::vector<Model>& models, std::vector<MaterialRows> data,
                             const FitOptions& options, Compute compute, const TrainingLoop& loop) {
  constexpr double kSamples = 400'000;  // steps times points, so that a finer grid takes no longer
  for (MaterialRows& material : data) {
    std::vector<int64_t> measured = all_indices(material.rows.size());
    std::erase_if(measured, [&](int64_t row) { return !material.rows.has_h(row); });
    material.rows = select_rows(material.rows, measured);
  }
  const int64_t rows = count_rows(data);
  if (rows == 0) return {};
  int64_t points = FitRequest::kFewestPoints;
  for (auto& [name, of_material, synthetic, biased, with_h] : data) {
    points = std::clamp(of_material.points, points, kMostLoopPoints);
    of_material.loss_w_m3.resize(of_material.size());
    for (int64_t row = 0; row < of_material.size(); ++row) {
      of_material.loss_w_m3[row] = deviation(of_material.h(row));
      if (of_material.loss_w_m3[row] > 0) continue;
      throw std::runtime_error(
          fmt::format("{} has a row whose H is constant; --set loop=false leaves H out", excerpt(name)));
    }
  }
  FitOptions own = companion_options(kLoopNet, options, rows, kSamples / static_cast<double>(points));
  own.points = points;
  std::vector<Model> loops = fit_alone(std::move(data), own, compute, loop);
  for (Model& one : loops) {
    // A coarse grid hides how steep the rows were, and a finer one of the same waveform must not count as new.
    Coverage& coverage = one.coverage.value();
    const Coverage& fine = owner_of(models, one).coverage.value();
    coverage.path = std::max(coverage.path, fine.path);
    coverage.steepness = std::max(coverage.steepness, fine.steepness);
  }
  return loops;
}

}  // namespace fluxgrad
