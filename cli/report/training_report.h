#pragma once

#include "cli/commands.h"
#include "cli/report/report.h"
#include "train/fit.h"

namespace fluxgrad {

// Gathers what `train --report` shows while the models are fitted.
class TrainingReport {
 public:
  // Refuses a path that cannot be written, or that holds an input or the model.
  TrainingReport(const TrainArgs& args, const FitOptions& options);

  // Copies the rows to be scored, since the fit uses up its own. Refuses a path that a run's files will take.
  void keep_rows(const std::vector<MaterialRows>& materials);
  void add_run(const Trainer& trainer);
  // There is a model for each material.
  void write(const std::vector<Model>& models, Compute compute) const;

 private:
  // From a material's rows without a bias, or from those with one.
  struct Kept {
    std::string name;
    size_t material;
    Rows rows;
    std::vector<int64_t> indices;  // among those
  };

  std::string summary(const std::vector<Model>& models) const;

  const TrainArgs& args_;
  const FitOptions& options_;
  bool any_set_aside_ = false, scores_unseen_rows_ = false;
  std::vector<Kept> kept_;
  std::vector<std::string> run_names_;
  std::vector<ReportedRun> runs_;
};

}  // namespace fluxgrad
