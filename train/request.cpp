#include "train/request.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

SettingValues parse_settings(const std::vector<std::string>& assignments) {
  SettingValues settings;
  for (const std::string_view assignment : assignments) {
    const auto [key, value] = split_assignment(assignment);
    settings[key] = value;
  }
  return settings;
}

std::optional<OptimizerKind> parse_optimizer(const std::optional<std::string>& name) {
  if (!name) return {};
  for (const OptimizerKind kind : {OptimizerKind::adamw, OptimizerKind::soap}) {
    if (*name == name_of(kind)) return kind;
  }
  throw UsageError("the optimizer must be adamw or soap, not " + excerpt(*name));
}

void require_in_range(const FitRequest& request) {
  const auto check = [](const char* name, std::optional<double> value, double low, double high) {
    if (value && !(*value >= low && *value <= high)) {
      throw UsageError(fmt::format("{} must be from {} to {}, not {}", name, low, high, *value));
    }
  };
  check("epochs", request.epochs, 1, FitRequest::kMostEpochs);
  check("batch", request.batch, 1, FitRequest::kLargestBatch);
  check("lr", request.learning_rate, FitRequest::kLeastRate, FitRequest::kMostRate);
  check("weight_decay", request.weight_decay, 0, FitRequest::kMostDecay);
  check("validation", request.validation, 0, FitRequest::kMostValidation);
  if (request.points != 0) check("points", request.points, FitRequest::kFewestPoints, kMaxModelPoints);
}

// bias.KEY and loop.KEY are theirs, and loop=false leaves the loop out.
void route_to_companions(FitOptions& options) {
  options.learns_loop = Settings(options.settings).flag("loop", true);
  for (const auto& [key, value] : std::exchange(options.settings, {})) {
    const std::string own = key.substr(key.find('.') + 1);
    if (key.starts_with("bias.")) {
      options.bias_settings[own] = value;
    } else if (key.starts_with("loop.")) {
      options.loop_settings[own] = value;
    } else if (key != "loop") {
      options.settings[key] = value;
    }
  }
}

}  // namespace

std::pair<std::string, std::string> split_assignment(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw UsageError("a setting needs KEY=VALUE, not " + excerpt(assignment));
  return {std::string(trim(assignment.substr(0, equals))), std::string(trim(assignment.substr(equals + 1)))};
}

FitOptions fit_options(const FitRequest& request, std::vector<Model> init) {
  const Architecture& architecture = find_architecture(request.architecture);
  if (architecture.law && !init.empty()) throw UsageError("a law has no use for --init; give coefficients with --set");
  if (is_companion(architecture.name)) throw UsageError(architecture.name + " comes only with fluxnet");
  require_in_range(request);
  const bool adapts = !init.empty() && !architecture.adapting_recipes.empty();
  const Recipe usual = architecture.recipe(parse_optimizer(request.optimizer), adapts);
  FitOptions options{.architecture = architecture.name,
                     .credit = request.credit,
                     .settings = parse_settings(request.settings),
                     .recipe = {request.epochs.value_or(usual.epochs), request.batch.value_or(usual.batch),
                                request.learning_rate.value_or(usual.learning_rate),
                                request.weight_decay.value_or(usual.weight_decay), usual.optimizer, usual.shared_rate},
                     .validation = request.validation,
                     .seed = request.seed,
                     .points = request.points,
                     .use_h = request.use_h,
                     .refit = request.refit || adapts,
                     .init = std::move(init)};
  if (architecture.has_companions) route_to_companions(options);
  return options;
}

}  // namespace fluxgrad
