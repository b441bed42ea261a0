#include "cli/loop_output.h"

#include <fmt/compile.h>

#include "cli/parallel_text.h"
#include "train/data/reading.h"

namespace fluxgrad {
namespace {

void append_lines(std::string& text, int64_t number, double freq_hz, std::span<const float> b,
                  std::span<const float> h) {
  const double step_s = 1 / (freq_hz * static_cast<double>(find_period(b).samples));
  char line[128];  // twice the longest
  for (size_t i = 0; i < b.size(); ++i) {
    text.append(line, fmt::format_to(line, FMT_COMPILE("{},{:.7g},{},{}\n"), number, step_s * static_cast<double>(i),
                                     b[i], h[i]));
  }
}

}  // namespace

LoopOutput::LoopOutput(const std::string& path) : file_(begin_file(path)), is_plot_(extension_of(path) == ".svg") {
  if (!is_plot_) file_->append("row,time_s,b_t,h_a_m\n");
}

void LoopOutput::add(const Rows& rows, const std::vector<Prediction>& predictions, std::span<const float> loops,
                     ThreadPool* pool) {
  const auto is_refused = [&](int64_t row) { return predictions[row].status.kind == Status::Kind::refused; };
  const auto h = [&](int64_t row) { return loops.subspan(row * rows.points, rows.points); };
  if (is_plot_) {
    for (int64_t row = 0; row < rows.size(); ++row) {
      if (!is_refused(row)) add_curve(rows, row, predictions[row], h(row));
    }
  } else {
    write_in_parallel(*file_, pool, rows.size(), rows.points, [&](std::string& text, int64_t row) {
      if (!is_refused(row)) append_lines(text, rows_ + row + 1, rows.freq_hz[row], rows.b(row), h(row));
    });
  }
  rows_ += rows.size();
}

void LoopOutput::add_curve(const Rows& rows, int64_t row, const Prediction& prediction, std::span<const float> h) {
  constexpr size_t kMostCurves = 20;
  if (curves_.size() == kMostCurves) {
    throw UsageError(fmt::format("a plot holds at most {} loops; give --loop a name in .csv", kMostCurves));
  }
  Curve& curve = curves_.emplace_back();
  curve.name = fmt::format("{}: {:.4g} kHz, {:.3g} °C, {:.3g} kW/m³", rows_ + row + 1, rows.freq_hz[row] / 1e3,
                           rows.temp_c[row], prediction.loss_w_m3 / 1e3);
  curve.doubtful = prediction.status.kind != Status::Kind::ok;
  const std::span<const float> b = rows.b(row);
  for (int64_t i = 0; i <= rows.points; ++i) curve.points.push_back({h[i % rows.points], 1e3 * b[i % rows.points]});
}

std::string LoopOutput::plot() const {
  Chart::Axis x{"H (A/m)"}, y{"B (mT)"};
  for (const Curve& curve : curves_) {
    for (const auto [h, b] : curve.points) {
      x.include(h);
      y.include(b);
    }
  }
  Chart chart(curves_.size() == 1 ? "B-H loop" : "B-H loops", x, y, {720, 440});
  for (size_t i = 0; i < curves_.size(); ++i) {
    const Chart::Stroke stroke{series_colour(i), 2, curves_[i].doubtful ? "3 5" : ""};
    chart.line(curves_[i].points, stroke);
    chart.add_key(curves_[i].name, stroke);
  }
  return chart.svg("Predicted, not measured. Dashed lines are outside the training rows.");
}

void LoopOutput::commit() {
  if (is_plot_) file_->append(plot());
  file_->commit();
}

}  // namespace fluxgrad
