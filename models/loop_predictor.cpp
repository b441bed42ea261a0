#include "models/loop_predictor.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "physics/phase.h"

namespace fluxgrad {
namespace {

const Model& loop_of(const Model& model) {
  if (model.loop) return *model.loop;
  throw std::runtime_error(fmt::format("the model has no loop for {}, since it saw no measured H{}",
                                       excerpt(model.material), others_text(model.materials_with_loop)));
}

double mean_of(std::span<const float> values) {
  return portable::sum_of_samples(values.data(), 0, std::ssize(values)) / static_cast<double>(values.size());
}

// From the network's grid to the row's. The part of H that follows B is rebuilt from the row, and so keeps its corners.
void spread(std::span<const float> coarse_b, std::span<const float> coarse_h, std::span<const float> b, Period period,
            std::span<float> h) {
  const double centre = mean_of(coarse_b);
  double along = 0, length = 0;
  for (size_t i = 0; i < coarse_b.size(); ++i) {
    along += coarse_h[i] * (coarse_b[i] - centre);
    length += std::pow(coarse_b[i] - centre, 2);
  }
  const double reluctivity = along / length;
  std::vector<float> rest(coarse_h.begin(), coarse_h.end()), room;
  for (size_t i = 0; i < rest.size(); ++i) rest[i] -= static_cast<float>(reluctivity * coarse_b[i]);

  const std::span<const float> one = one_period(b, period, room);
  const double start = static_cast<double>(standard_start(one)) / static_cast<double>(one.size());
  for (int64_t i = 0; i < std::ssize(h); ++i) {
    const double periods = static_cast<double>(i * period.repeats) / static_cast<double>(period.samples) + 1 - start;
    const double position = periods * static_cast<double>(rest.size());
    h[i] = static_cast<float>(reluctivity * b[i] + portable::value_at(rest.data(), std::ssize(rest), position));
  }
}

// The least change to H that gives this area and this mean is a multiple of dB/dt, and a constant.
void settle(std::span<const float> b, double area, double mean, std::span<float> h) {
  const size_t points = b.size();
  std::vector<float> change(points);
  for (size_t i = 0; i < points; ++i) change[i] = b[(i + 1) % points] - b[(i + points - 1) % points];
  const double share = (area - loop_area(b, h)) / loop_area(b, change), shift = mean - mean_of(h);
  for (size_t i = 0; i < points; ++i) h[i] = static_cast<float>(h[i] + share * change[i] + shift);
}

}  // namespace

LoopPredictor::LoopPredictor(const Model& model, Compute compute)
    : loop_(loop_of(model)), pool_(compute.pool), estimator_(make_estimator(loop_, compute)) {}

std::vector<float> LoopPredictor::predict(const RowsView& rows, std::span<Prediction> predictions, bool forced) {
  std::vector<float> loops(rows.rows * rows.points, NAN);
  const auto loop_at = [&](int64_t row) { return std::span(loops).subspan(row * rows.points, rows.points); };
  const auto refuse_or_doubt = [&](Prediction& prediction, const Status& status) {
    if (status.kind <= prediction.status.kind) return;
    prediction.status = {status.kind, "for the loop " + status.cause};
    if (status.kind == Status::Kind::refused) prediction.loss_w_m3 = prediction.low_w_m3 = prediction.high_w_m3 = NAN;
  };
  std::vector<int64_t> open;
  std::vector<Period> periods(rows.rows);
  for (int64_t row = 0; row < rows.rows; ++row) {
    const RowSummary summary = summarize(rows, row);
    periods[row] = summary.period;
    refuse_or_doubt(predictions[row], judge(summary, loop_.coverage, {.any_range = forced}));
    if (predictions[row].status.kind == Status::Kind::refused) continue;
    predictions[row].b_peak_t > 0 ? open.push_back(row) : void(std::ranges::fill(loop_at(row), rows.bias(row)));
  }

  const Rows coarse = prepare_rows(loop_, rows, open, false, pool_);
  const std::vector<float> shapes = estimator_->estimate(coarse).details;
  for_each_index(pool_, std::ssize(open), [&](int64_t i) {
    const int64_t row = open[i];
    const std::span<const float> b = rows.b(row);
    const std::span<float> h = loop_at(row);
    const Period period = periods[row];
    spread(coarse.b(i), std::span(shapes).subspan(i * coarse.points, coarse.points), b, period, h);
    settle(b.first(period.samples), predictions[row].loss_w_m3 / *rows.freq_hz.at(row), rows.bias(row),
           h.first(period.samples));
    if (period.samples < rows.points) h.back() = h.front();
    if (std::ranges::all_of(h, [](float value) { return std::isfinite(value); })) return;
    std::ranges::fill(h, NAN);
    refuse_or_doubt(predictions[row], {Status::Kind::refused, "the model gives no finite H here"});
  });
  return loops;
}

}  // namespace fluxgrad
