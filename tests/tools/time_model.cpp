// Times a training step and a prediction as tests/twins/bench.py does for PyTorch, and prints JSON.
#include <fmt/core.h>

#include <cstdio>

#include "models/architectures.h"
#include "models/network_estimator.h"
#include "physics/synthetic.h"
#include "tensor/cpu/processor.h"
#include "train/bench/model_step.h"

namespace fluxgrad {
namespace {

constexpr const char* kUsage = "ARCH POINTS BATCH THREADS SECONDS cpu|cuda|INSTRUCTION_SET [SETTING=VALUE...]";

FitOptions as_the_twin(const std::vector<std::string>& args) {
  FitOptions options{.architecture = args.at(0)};
  options.points = std::stoi(args.at(1));
  options.recipe = {.batch = std::stoi(args.at(2)), .optimizer = OptimizerKind::adamw};
  if (options.architecture == "ema-mamba") options.settings["dropout"] = "0.1";
  for (size_t i = 6; i < args.size(); ++i) {
    const size_t equals = args[i].find('=');
    options.settings[args[i].substr(0, equals)] = args[i].substr(equals + 1);
  }
  return options;
}

Device* open(const std::string& target) {
  if (target == "cuda") return &open_cuda();
  if (target != "cpu") use_instruction_set(target);
  return nullptr;
}

// ridge takes no steps, so its whole fit is timed.
Duration time_fit(const ModelStep& model, double seconds) {
  constexpr int64_t kBatchesInAFit = 100;
  const Rows rows = synthesize(kBatchesInAFit * model.rows.size(), model.rows.points, 0);
  return time_repeatedly([&] { model.network->network().fit_fixed(rows); }, seconds);
}

void time_model(const std::vector<std::string>& args) {
  const FitOptions options = as_the_twin(args);
  ThreadPool pool(std::stoi(args.at(3)));
  const double seconds = std::stod(args.at(4));
  const Compute compute(&pool, open(args.at(5)));
  ModelStep model(options, compute);
  const Duration training = find_architecture(options.architecture).has_epochs()
                                ? time_repeatedly([&] { model.take(); }, seconds)
                                : time_fit(model, seconds);
  NetworkEstimator estimator(model.network, compute);
  const Duration prediction = time_repeatedly([&] { estimator.estimate(model.rows); }, seconds / 3);
  fmt::print("{{\"train_ms\": {:.4f}, \"predict_ms\": {:.4f}}}\n", 1e3 * training.median_s, 1e3 * prediction.median_s);
}

}  // namespace
}  // namespace fluxgrad

int main(int argc, char** argv) try {
  fluxgrad::time_model({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: time_model %s\n", error.what(), fluxgrad::kUsage);
  return 2;
}
