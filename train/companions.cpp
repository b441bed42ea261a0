#include "train/companions.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/file/file_error.h"
#include "train/fit_alone.h"
#include "train/request.h"
#include "train/unchecked_losses.h"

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
  const Architecture& companion = find_architecture(name);
  FitOptions options{.architecture = name,
                     .credit = main.credit,
                     .settings = companion.predicts_h ? main.loop_settings : main.bias_settings,
                     .recipe = companion.recipe(),
                     .validation = main.validation,
                     .seed = main.seed,
                     .use_h = companion.predicts_h,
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

bool has_no_rows(const MaterialRows& material) { return material.rows.size() == 0; }

int64_t count_rows(const std::vector<MaterialRows>& data) {
  return std::transform_reduce(data.begin(), data.end(), int64_t{0}, std::plus(),
                               [](const MaterialRows& material) { return material.rows.size(); });
}

// What the loop's network gives in place of a loss is the RMS of H.
void label_with_size_of_h(MaterialRows& material) {
  Rows& rows = material.rows;
  rows.loss_w_m3.resize(rows.size());
  for (int64_t row = 0; row < rows.size(); ++row) {
    rows.loss_w_m3[row] = deviation(rows.h(row));
    if (rows.loss_w_m3[row] > 0) continue;
    throw std::runtime_error(
        fmt::format("{} has a row whose H is constant; --set loop=false leaves H out", excerpt(material.name)));
  }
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
    const std::vector<double> unbiased = unchecked_losses(models[i], rows, compute);
    std::ranges::transform(rows.loss_w_m3, unbiased, rows.loss_w_m3.begin(), std::divides());
  }
  std::erase_if(data, has_no_rows);
  if (data.empty()) return {};
  FitOptions own = companion_options(kBiasNet, options, count_rows(data), kSteps);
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
  std::erase_if(data, has_no_rows);
  if (data.empty()) return {};
  int64_t points = FitRequest::kFewestPoints;
  for (MaterialRows& material : data) {
    points = std::clamp(material.rows.points, points, kMostLoopPoints);
    label_with_size_of_h(material);
  }
  FitOptions own = companion_options(kLoopNet, options, count_rows(data), kSamples / static_cast<double>(points));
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
