#pragma once

#include "train/fit_alone.h"

namespace fluxgrad {

// Fits a law or trains a network, and returns a model for each material. A joint architecture learns them in one run,
// and any other in a run each. A law may have no rows, if its settings give every coefficient. fluxnet's companions
// follow in runs of their own. Any other architecture refuses biased rows.
std::vector<Model> fit_models(std::vector<MaterialRows> materials, const FitOptions& options, Compute compute,
                              const TrainingLoop& loop = run_to_end);

// The same for one material.
Model fit_model(MaterialRows data, const FitOptions& options, Compute compute, const TrainingLoop& loop = run_to_end);

// A sentence for each ability that the starting model had and the fitted one lacks, to follow the option's name.
std::vector<std::string> not_carried_over(const Model& model, const std::vector<Model>& init);

}  // namespace fluxgrad
