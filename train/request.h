#pragma once

#include <optional>

#include "train/fit_options.h"

namespace fluxgrad {

// What a user says of a fit, through any interface. What is left out comes from the architecture's recipe.
struct FitRequest {
  static constexpr int64_t kMostEpochs = 100'000, kLargestBatch = 16384, kFewestPoints = 8;
  static constexpr double kLeastRate = 1e-30, kMostRate = 1e30, kMostDecay = 100, kMostValidation = 0.9;

  std::string architecture = "fluxnet", credit;
  std::vector<std::string> settings;  // each as KEY=VALUE; the last of a key wins
  std::optional<std::string> optimizer;
  std::optional<int64_t> epochs, batch;
  std::optional<double> learning_rate, weight_decay;
  double validation = FitOptions().validation;
  uint64_t seed = 0;
  int64_t points = 0;
  bool use_h = false, refit = false;
};

// The two sides of KEY=VALUE, trimmed. Throws UsageError.
std::pair<std::string, std::string> split_assignment(std::string_view assignment);

// `init` holds the models to start from, if any. Throws UsageError.
FitOptions fit_options(const FitRequest& request, std::vector<Model> init = {});

}  // namespace fluxgrad
