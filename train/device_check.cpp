#include "train/device_check.h"

#include <fmt/core.h>

#include <cmath>

#include "models/predictor.h"
#include "train/step.h"

namespace fluxgrad {
namespace {

constexpr int64_t kBatch = 64;

// The tolerances leave room for a ReLU or a Top-K that rounding tips the other way.
constexpr double kValueTolerance = 1e-3, kGradientTolerance = 2e-2;

void compare(const char* what, const std::vector<double>& on_device, const std::vector<double>& on_cpu,
             double tolerance, const Device& device) {
  double error = 0, size = 0;
  for (size_t i = 0; i < on_cpu.size(); ++i) {
    error += std::abs(on_device[i] - on_cpu[i]);
    size += std::abs(on_cpu[i]);
  }
  if (error <= tolerance * size) return;
  throw std::runtime_error(
      fmt::format("{} and the CPU disagree on the first batch's {} by {:.2g}%, so the GPU is not to be "
                  "trusted; use --device cpu",
                  device.name(), what, 100 * error / size));
}

}  // namespace

void check_training_on_device(const Model& model, const Rows& prepared, Compute compute) {
  struct Results {
    std::vector<double> terms, gradient, tensors;
  };
  const auto first_step = [&](Compute where) {
    const LiveNetwork network(model);
    const int64_t rows = std::min(kBatch, prepared.size());
    const BatchTensors data(network, rows, true);
    data.fill(prepared, 0);
    const Optimizer optimizer(network.parameters());
    TrainingStep step(network, data, optimizer, {rows, network.network().phase(1), 0, 0}, where);
    step.run(std::vector{first_rows_step(network.network(), rows, 1e-3)});
    const auto widened = [](std::span<const float> values) {
      return std::vector<double>(values.begin(), values.end());
    };
    return Results{widened(step.terms(0)), widened(step.gradient()), widened(network.parameters().all().read())};
  };
  const Results on_device = first_step(compute), on_cpu = first_step(compute.pool);
  compare("objective", on_device.terms, on_cpu.terms, kValueTolerance, *compute.device);
  compare("gradient", on_device.gradient, on_cpu.gradient, kGradientTolerance, *compute.device);
  compare("new weights", on_device.tensors, on_cpu.tensors, kValueTolerance, *compute.device);
}

void check_prediction_on_device(const Model& model, const Rows& rows, Compute compute) {
  const std::vector<int64_t> first = all_indices(std::min(kBatch, rows.size()));
  const Rows batch = select_rows(rows, first);
  const std::vector<Prediction> on_device = Predictor(model, compute).predict(batch),
                                on_cpu = Predictor(model, compute.pool).predict(batch);
  std::vector<double> ratios;
  for (size_t i = 0; i < first.size(); ++i) {
    if (on_cpu[i].loss_w_m3 > 0) ratios.push_back(on_device[i].loss_w_m3 / on_cpu[i].loss_w_m3);
  }
  compare("losses", ratios, std::vector<double>(ratios.size(), 1), kValueTolerance, *compute.device);
}

}  // namespace fluxgrad
