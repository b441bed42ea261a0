#include "cli/report/scored_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "physics/shape_kind.h"
#include "physics/waveform.h"

namespace fluxgrad {
namespace {

struct Look {
  bool is_wanted = false;
  double b_peak_t = 0;
  std::string_view shape;
};

// Models mostly share their rows, so each waveform is looked at once.
std::map<const Rows*, std::vector<Look>> look_at_waveforms(const Report& report, ThreadPool* pool) {
  std::map<const Rows*, std::vector<Look>> looks;
  for (const ReportedModel& model : report.models) {
    for (const ReportedPart& part : model.parts) {
      if (!part.rows || !part.rows->has_loss() || part.chosen.size() != part.predicted_w_m3.size()) {
        throw std::invalid_argument("a report needs measured rows, and a prediction for each that is chosen");
      }
      std::vector<Look>& its = looks.try_emplace(part.rows, part.rows->size()).first->second;
      for (const int64_t row : part.chosen) its.at(row).is_wanted = true;
    }
  }
  for (auto& entry : looks) {
    const Rows& rows = *entry.first;
    for_each_index(pool, rows.size(), [&](int64_t i) {
      if (Look& look = entry.second[i]; look.is_wanted) look = {true, peak_amplitude(rows.b(i)), shape_kind(rows.b(i))};
    });
  }
  return looks;
}

}  // namespace

std::vector<ScoredModel> score_models(const Report& report, ThreadPool* pool) {
  const auto looks = look_at_waveforms(report, pool);
  std::vector<ScoredModel> models;
  for (const ReportedModel& reported : report.models) {
    ScoredModel& model = models.emplace_back(ScoredModel{&reported});
    for (const ReportedPart& part : reported.parts) {
      const std::vector<Look>& its_looks = looks.at(part.rows);
      for (int64_t i = 0; i < std::ssize(part.chosen); ++i) {
        const Look& look = its_looks[part.chosen[i]];
        const ScoredRow row{&part, i, look.b_peak_t, look.shape};
        if (!std::isfinite(row.error())) {
          ++model.left_out;
          continue;
        }
        model.rows.push_back(row);
        model.sizes.push_back(std::abs(row.error()));
      }
    }
    std::sort(model.sizes.begin(), model.sizes.end());
    model.errors = errors_of(model.rows);
  }
  return models;
}

Metrics errors_of(const ScoredRows& rows) {
  std::vector<double> predicted, measured;
  for (const ScoredRow& row : rows) {
    predicted.push_back(row.predicted_w_m3());
    measured.push_back(row.measured_w_m3());
  }
  return rows.empty() ? Metrics() : measure_errors(predicted, measured);
}

ReportTable error_table(std::string title, std::string first_column, const NamedErrors& lines) {
  ReportTable table{
      .title = std::move(title),
      .columns = {std::move(first_column), "rows", "mean %", "rms %", "p95 %", "p99 %", "max %", "rmse W/m³", "R²"}};
  for (const auto& [name, errors] : lines) {
    std::vector<std::string>& cells = table.cells.emplace_back(std::vector{name, std::to_string(errors.rows)});
    if (errors.rows > 0) {
      for (const double percent : {errors.mape, errors.rms, errors.p95, errors.p99, errors.max}) {
        cells.push_back(percent < 1e4 ? fmt::format("{:.2f}", percent) : short_number(percent));
      }
      cells.push_back(std::isnan(errors.rmse) ? "" : short_number(errors.rmse));
      if (std::isfinite(errors.r2)) {
        cells.push_back(errors.r2 > -10 ? fmt::format("{:.5f}", errors.r2) : short_number(errors.r2));
      }
    }
    cells.resize(table.columns.size());
  }
  return table;
}

std::vector<size_t> spread_indices(size_t count, size_t most) {
  std::vector<size_t> indices(std::min(count, most));
  for (size_t i = 1; i < indices.size(); ++i) indices[i] = i * (count - 1) / (indices.size() - 1);
  return indices;
}

std::string short_number(double value) {
  const bool is_whole = std::abs(value) >= 100 && std::abs(value) < 1e6;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace fluxgrad
