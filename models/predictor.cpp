#include "models/predictor.h"

#include <cmath>

namespace fluxgrad {
namespace {

// From the slopes of ln(loss) at a row that was raised by `gain`.
Gradient gradient_of(double loss_w_m3, std::span<const float> slopes, double gain) {
  const size_t points = slopes.size() - 3;
  Gradient gradient{std::vector<float>(points), loss_w_m3 * slopes[points], loss_w_m3 * slopes[points + 1],
                    loss_w_m3 * slopes[points + 2]};
  for (size_t i = 0; i < points; ++i) gradient.b_t[i] = loss_w_m3 * gain * slopes[i];
  return gradient;
}

}  // namespace

std::vector<Prediction> Predictor::predict(const RowsView& rows, std::vector<Gradient>* gradients) {
  std::vector<Prediction> predictions(rows.rows);
  std::vector<Period> periods(rows.rows);
  for_each_index(pool_, rows.rows, [&](int64_t i) {
    const RowSummary row = summarize(rows, i);
    periods[i] = row.period;
    const Leniency leniency{.any_range = mode_ == Mode::forced, .any_cycles = model_.points == 0};
    Status status = mode_ == Mode::as_is
                        ? Status()
                        : judge(row, model_.part_for(row.h_dc_a_m).coverage, leniency, model_.materials_with_bias);
    const double loss = status.kind == Status::Kind::refused ? NAN : 0, bound = model_.interval > 0 ? loss : NAN;
    predictions[i] = {loss, bound, bound, row.b_peak_t, std::move(status)};
  });

  // A constant B loses nothing, whatever a model would say.
  std::vector<int64_t> open;
  for (int64_t i = 0; i < rows.rows; ++i) {
    const bool settled = predictions[i].status.kind == Status::Kind::refused || predictions[i].b_peak_t == 0;
    if (mode_ == Mode::as_is || !settled) open.push_back(i);
  }
  if (gradients) gradients->assign(rows.rows, {});
  constexpr size_t kChunk = 1024;  // bounds the prepared copy
  for (size_t first = 0; first < open.size(); first += kChunk) {
    estimate(rows, periods, std::span(open).subspan(first, std::min(kChunk, open.size() - first)), predictions,
             gradients);
  }
  for (int64_t i = 0; gradients && i < rows.rows; ++i) {
    const double loss = predictions[i].loss_w_m3;  // 0 or NaN, where there is no gradient yet
    if ((*gradients)[i].b_t.empty()) (*gradients)[i] = {std::vector<float>(rows.points, loss), loss, loss, loss};
  }
  return predictions;
}

void Predictor::estimate(const RowsView& rows, std::span<const Period> periods, std::span<const int64_t> chosen,
                         std::vector<Prediction>& predictions, std::vector<Gradient>* gradients) {
  const bool as_is = mode_ == Mode::as_is;
  Rows prepared = prepare_rows(model_, rows, chosen, as_is, pool_, periods);
  std::vector<double> gains(chosen.size(), 1);
  for (size_t i = 0; i < chosen.size() && model_.points > 0 && !as_is; ++i) {
    gains[i] =
        portable::raise_if_faint(&prepared.b_t[i * prepared.points], prepared.points, predictions[chosen[i]].b_peak_t);
  }
  const Estimates estimates = gradients ? estimator_->differentiate(prepared) : estimator_->estimate(prepared);
  const size_t columns = estimates.details.size() / chosen.size();
  for (size_t i = 0; i < chosen.size(); ++i) {
    Prediction& prediction = predictions[chosen[i]];
    if (portable::is_a_loss(estimates.loss_w_m3[i])) {
      prediction.loss_w_m3 = estimates.loss_w_m3[i] / (gains[i] * gains[i]);
      const double factor =
          portable::interval_factor(model_.interval_at(rows.bias(chosen[i])), prediction.status.doubt);
      prediction.low_w_m3 = prediction.loss_w_m3 / factor;
      prediction.high_w_m3 = prediction.loss_w_m3 * factor;
      prediction.details.assign(estimates.details.begin() + i * columns, estimates.details.begin() + (i + 1) * columns);
    } else {
      prediction.loss_w_m3 = prediction.low_w_m3 = prediction.high_w_m3 = NAN;
      prediction.status = no_loss_status();
    }
  }
  if (!gradients) return;
  const size_t slopes = estimates.slopes.size() / chosen.size();
  for_each_index(pool_, std::ssize(chosen), [&](int64_t i) {
    const double loss_w_m3 = predictions[chosen[i]].loss_w_m3;
    if (std::isnan(loss_w_m3)) return;
    const Gradient gradient = gradient_of(loss_w_m3, std::span(estimates.slopes).subspan(i * slopes, slopes), gains[i]);
    (*gradients)[chosen[i]] = before_preparation(gradient, rows.b(chosen[i]), as_is);
  });
}

}  // namespace fluxgrad
