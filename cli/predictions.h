#pragma once

#include <map>
#include <optional>

#include "cli/commands.h"
#include "cli/hardware.h"
#include "models/loop_predictor.h"
#include "train/data/dataset.h"

namespace fluxgrad {

// The built-in ones for an empty path, or for the word "builtin".
std::vector<Model> load_models(const std::string& path);

Predictor::Mode mode_of(const ModelArgs& args);
void warn_of_synthetic_model();

// Gives each row of a stream of batches to the model of its material.
class BatchPredictor {
 public:
  explicit BatchPredictor(const ModelArgs& args);

  // `loops`, if given, gets H(t) as [rows, points].
  std::vector<Prediction> predict(const Dataset& batch, std::vector<float>* loops = nullptr);

  // The model that rows of this name are given to.
  const Model& model_of(const std::string& name) const;
  // For work too small to repay a GPU.
  Compute light_compute() { return hardware_.compute(false); }

  // Whether the data's names choose among several models.
  bool picks_by_name() const { return models_.size() > 1 && !args_.material; }
  bool has_intervals() const;
  // These two are known after the first batch.
  bool uses_h() const { return uses_h_; }
  const std::vector<DetailColumn>& detail_columns() const { return detail_columns_; }

 private:
  struct Slot {
    std::optional<Predictor> predictor;
    std::optional<LoopPredictor> loops;
    const Device* device = nullptr;
    int64_t rows = 0;
  };

  Predictor& predictor_for(const Model& model, const Rows& rows);

  const ModelArgs& args_;
  Hardware hardware_;
  std::vector<Model> models_;
  std::map<const Model*, Slot> slots_;
  std::vector<DetailColumn> detail_columns_;
  bool uses_h_ = false, has_warned_ = false;
};

}  // namespace fluxgrad
