#pragma once

#include "models/estimator.h"
#include "models/preparation.h"
#include "models/status.h"

namespace fluxgrad {

struct Prediction {
  double loss_w_m3;            // NaN if refused
  double low_w_m3, high_w_m3;  // its 95% interval; NaN too if the model has none
  double b_peak_t;
  Status status;
  std::vector<float> details;  // empty for a row that did not reach the model
};

// The way to use a model: any number of points and any start phase, and a status for every row.
// For one caller at a time; SharedPredictor is for many.
class Predictor {
 public:
  // `forced` refuses no row for its distance from the training rows. `as_is` skips the checks and the alignment, and so
  // matches the bare network.
  enum class Mode { checked, forced, as_is };

  // The model and the pool must outlive the predictor.
  explicit Predictor(const Model& model, Compute compute = {}, Mode mode = Mode::checked)
      : model_(model), pool_(compute.pool), mode_(mode), estimator_(make_estimator(model, compute)) {}

  // `gradients`, if given, gets those of each row's loss in W/m^3: NaN if it is refused, and 0 for a constant B. They
  // take the place of the details, and only a network has them.
  std::vector<Prediction> predict(const RowsView& rows, std::vector<Gradient>* gradients = nullptr);
  std::vector<Prediction> predict(const Rows& rows, std::vector<Gradient>* gradients = nullptr) {
    return predict(view_of(rows), gradients);
  }

  void set_mode(Mode mode) { mode_ = mode; }
  std::vector<DetailColumn> detail_columns() const { return estimator_->detail_columns(); }

 private:
  void estimate(const RowsView& rows, std::span<const Period> periods, std::span<const int64_t> chosen,
                std::vector<Prediction>& predictions, std::vector<Gradient>* gradients);

  const Model& model_;
  ThreadPool* pool_;
  Mode mode_;
  std::unique_ptr<Estimator> estimator_;
};

}  // namespace fluxgrad
