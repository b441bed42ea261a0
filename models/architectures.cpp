#include "models/architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "models/baselines/baselines.h"
#include "models/bias_net.h"
#include "models/ema_mamba.h"
#include "models/file/file_error.h"
#include "models/fluxnet.h"
#include "models/loop_net.h"
#include "models/sepi_tfpnet.h"

namespace fluxgrad {
namespace {

enum class RoleOfH { none, input, target };

// The baselines get SEPI-TFPNet's epochs and batch, the larger budget of the two papers' networks.
Architecture baseline(std::string name, decltype(Architecture::make_network) make_network, double soap_rate,
                      double adamw_rate, RoleOfH role_of_h = RoleOfH::input) {
  return {
      .name = std::move(name),
      .make_network = make_network,
      .recipes = {{50, 64, soap_rate, 0.01, OptimizerKind::soap}, {200, 64, adamw_rate, 0.01, OptimizerKind::adamw}},
      .can_use_h = role_of_h != RoleOfH::none,
      .h_is_target = role_of_h == RoleOfH::target};
}

std::map<std::string, Architecture>& added_architectures() {
  static std::map<std::string, Architecture> added;
  return added;
}

}  // namespace

Recipe Architecture::recipe(std::optional<OptimizerKind> optimizer, bool adapting) const {
  for (const Recipe& one : adapting && !adapting_recipes.empty() ? adapting_recipes : recipes) {
    if (!optimizer || one.optimizer == optimizer) return one;
  }
  return {};
}

void Architecture::require_use_of_h() const {
  if (!can_use_h) throw UsageError(name + " cannot take H as an input (--use-h)");
}

const std::vector<Architecture>& architectures() {
  static const std::vector<Architecture> kAll = [] {
    using enum OptimizerKind;
    std::vector<Architecture> all{
        {.name = "fluxnet",
         .make_network = make_fluxnet,
         .recipes = {{200, 256, 6e-3, 0.005, soap}, {400, 256, 3e-3, 0.005, adamw}},
         .points = 128,
         .joint = true,
         .adapting_recipes = {{300, 256, 3e-2, 0.005, adamw, 0.02}, {300, 256, 3e-2, 0.005, soap, 0.02}},
         .adapting_settings = {{"curve_weight", "0.003"}},
         .has_companions = true},
        {.name = "ema-mamba",
         .make_network = make_ema_mamba,
         .recipes = {{30, 64, 1e-3, 0.01, soap}, {120, 64, 6e-4, 0.01, adamw}},
         .can_use_h = true},
        {.name = "sepi-tfpnet",
         .make_network = make_sepi_tfpnet,
         .recipes = {{50, 64, 3e-3, 0.01, soap}, {200, 64, 3e-3, 0.01, adamw}}},
        {.name = "ridge", .make_network = make_ridge},
        baseline("mlp", make_mlp, 3e-3, 3e-3),
        baseline("lstm", make_lstm, 1e-2, 1e-2),
        baseline("gru", make_gru, 1e-2, 1e-2),
        baseline("tcn", make_tcn, 3e-3, 6e-3),
        baseline("transformer", make_transformer, 3e-3, 6e-3),
        baseline("mamba", make_mamba, 1e-2, 1e-2),
        baseline("pinn", make_pinn, 3e-3, 3e-3, RoleOfH::none),
        baseline("hardcore", make_hardcore, 1e-2, 1e-2, RoleOfH::target),
    };
    for (const LossLaw& law : loss_laws()) all.push_back({.name = std::string(law.name()), .law = &law});
    return all;
  }();
  return kAll;
}

void add_architecture(Architecture architecture) {
  const std::string name = architecture.name;
  const bool is_shipped = is_companion(name) || std::ranges::count(architectures(), name, &Architecture::name) > 0;
  if (is_shipped || !added_architectures().emplace(name, std::move(architecture)).second) {
    throw UsageError("there is an architecture named " + excerpt(name) + " already");
  }
}

const Architecture& find_architecture(const std::string& name) {
  using enum OptimizerKind;
  static const Architecture kBias{
      .name = kBiasNet, .make_network = make_bias_net, .recipes = {{400, 512, 6e-3, 0.005, soap}}, .joint = true};
  static const Architecture kLoop{.name = kLoopNet,
                                  .make_network = make_loop_net,
                                  .recipes = {{400, 64, 6e-3, 0.01, soap}},
                                  .can_use_h = true,
                                  .h_is_target = true,
                                  .predicts_h = true,
                                  .joint = true};
  if (is_companion(name)) return name == kBiasNet ? kBias : kLoop;
  if (added_architectures().contains(name)) return added_architectures().at(name);
  std::vector<std::string> names;
  for (const Architecture& architecture : architectures()) {
    if (architecture.name == name) return architecture;
    names.push_back(architecture.name);
  }
  throw UsageError(fmt::format("no architecture is named {}; there are {}", excerpt(name), fmt::join(names, ", ")));
}

NamedValues law_coefficients(const SettingValues& settings) {
  NamedValues values;
  for (const auto& [name, text] : settings) values[name] = setting_number(name, text);
  return values;
}

}  // namespace fluxgrad
