#include "cli/predictions.h"

#include <algorithm>
#include <utility>

#include "cli/output.h"
#include "models/builtin.h"
#include "models/file/file_error.h"
#include "models/model_file.h"
#include "train/device_check.h"

namespace fluxgrad {

std::vector<Model> load_models(const std::string& path) {
  return path.empty() || path == "builtin" ? builtin_models() : read_model_file(path);
}

Predictor::Mode mode_of(const ModelArgs& args) {
  using enum Predictor::Mode;
  return args.as_is ? as_is : (args.force ? forced : checked);
}

void warn_of_synthetic_model() { tell("the model was trained on synthetic data, and describes no real material"); }

BatchPredictor::BatchPredictor(const ModelArgs& args)
    : args_(args), hardware_(args.compute), models_(load_models(args.path)) {}

const Model& BatchPredictor::model_of(const std::string& name) const {
  return model_for(models_, args_.material.value_or(name));
}

bool BatchPredictor::has_intervals() const {
  if (args_.material) return model_for(models_, *args_.material).interval > 0;
  return std::any_of(models_.begin(), models_.end(), [](const Model& model) { return model.interval > 0; });
}

// A stream's length is not known, so it moves to a GPU once it has been long.
Predictor& BatchPredictor::predictor_for(const Model& model, const Rows& rows) {
  constexpr int64_t kRowsWorthAGpu = 20000;
  Slot& slot = slots_[&model];
  slot.rows += rows.size();
  const Compute compute = hardware_.compute(model.points > 0 && slot.rows >= kRowsWorthAGpu);
  if (slot.predictor && slot.device == compute.device) return *slot.predictor;
  if (compute.device && hardware_.is_automatic()) check_prediction_on_device(model, rows, compute);
  slot.device = compute.device;
  detail_columns_ = slot.predictor.emplace(model, compute, mode_of(args_)).detail_columns();
  uses_h_ |= model.uses_h;
  return *slot.predictor;
}

std::vector<Prediction> BatchPredictor::predict(const Dataset& batch, std::vector<float>* loops) {
  std::vector<const Model*> models;
  models.reserve(batch.materials.size());
  for (const std::string& name : batch.materials) models.push_back(&model_of(name));
  std::map<const Model*, std::vector<int64_t>> rows_of;
  for (int64_t row = 0; row < batch.rows.size(); ++row) rows_of[models[batch.material_of_row[row]]].push_back(row);

  std::vector<Prediction> predictions(batch.rows.size());
  if (loops) loops->resize(batch.rows.b_t.size());
  for (const auto& [model, rows] : rows_of) {
    if (model->uses_h && !batch.rows.has_h())
      throw file_error(batch.origin.source, "has no H, and the model was trained with --use-h");
    if (model->synthetic && !batch.synthetic && !std::exchange(has_warned_, true)) warn_of_synthetic_model();
    const Rows selected = rows_of.size() == 1 ? Rows() : select_rows(batch.rows, rows);
    const Rows& its_rows = rows_of.size() == 1 ? batch.rows : selected;
    std::vector<Prediction> some = predictor_for(*model, its_rows).predict(its_rows);
    if (loops) {
      std::optional<LoopPredictor>& tracer = slots_[model].loops;
      if (!tracer) tracer.emplace(*model, light_compute());
      const std::vector<float> h = tracer->predict(view_of(its_rows), some, args_.force);
      const int64_t points = its_rows.points;
      for (int64_t i = 0; i < its_rows.size(); ++i) std::copy_n(&h[i * points], points, &(*loops)[rows[i] * points]);
    }
    for (size_t i = 0; i < rows.size(); ++i) predictions[rows[i]] = std::move(some[i]);
  }
  if (!batch.capture || batch.capture->caveat.empty()) return predictions;
  for (Prediction& prediction : predictions) {
    Status& status = prediction.status;
    status.cause += (status.cause.empty() ? "" : "; ") + batch.capture->caveat;
    status.kind = std::max(status.kind, Status::Kind::extrapolated);
  }
  return predictions;
}

}  // namespace fluxgrad
