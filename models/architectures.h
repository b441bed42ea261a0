#pragma once

#include <memory>
#include <optional>

#include "models/network.h"
#include "models/recipe.h"
#include "physics/loss_law.h"

namespace fluxgrad {

// A network or a loss law.
struct Architecture {
  std::string name;
  std::unique_ptr<Network> (*make_network)(const Scope&, Settings&, Dimensions) = nullptr;
  std::vector<Recipe> recipes;  // one for each optimizer, the default first
  int64_t points = 0;           // its default; 0 for the data's own
  bool can_use_h = false;
  bool h_is_target = false;  // H is only learned from, and predictions do without it
  bool predicts_h = false;   // and no loss
  bool joint = false;        // one network learns all the materials
  // For a start from another model, on what may be few rows. Without them it is as any other run.
  std::vector<Recipe> adapting_recipes;
  SettingValues adapting_settings;
  const LossLaw* law = nullptr;
  bool has_companions = false;  // networks for a DC bias and for the B-H loop, where the data has those

  // False for a law, and for a network that fit_fixed() solves.
  bool has_epochs() const { return !recipes.empty(); }
  // Empty where there are no epochs.
  Recipe recipe(std::optional<OptimizerKind> optimizer = {}, bool adapting = false) const;
  // Throws UsageError unless it can use H.
  void require_use_of_h() const;
};

const std::vector<Architecture>& architectures();

// Makes a program's own architecture known by its name, to be fitted, saved and used as the others are. Call it before
// other threads use the library. Throws UsageError if the name is taken.
void add_architecture(Architecture architecture);

// fluxnet's companions. They come only with it, and so are not among architectures().
inline const std::string kBiasNet = "fluxnet-bias", kLoopNet = "fluxnet-loop";
inline bool is_companion(const std::string& name) { return name == kBiasNet || name == kLoopNet; }

// Throws UsageError, with the names that there are.
const Architecture& find_architecture(const std::string& name);

// A law's settings are its coefficients.
NamedValues law_coefficients(const SettingValues& settings);

}  // namespace fluxgrad
