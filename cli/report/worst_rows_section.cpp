#include <fmt/core.h>

#include <algorithm>

#include "cli/report/chart_kinds.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"

namespace fluxgrad {
namespace {

// A row that was predicted several times, as with several seeds, is listed once.
ScoredRows worst_of(ScoredRows rows, size_t most) {
  ScoredRows worst;
  while (worst.size() < most && !rows.empty()) {
    const ScoredRow& found =
        worst.emplace_back(*std::max_element(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
          return std::abs(a.error()) < std::abs(b.error());
        }));
    std::erase_if(
        rows, [&](const ScoredRow& row) { return row.part->rows == found.part->rows && row.index() == found.index(); });
  }
  return worst;
}

// Each stretch of samples gives its lowest and its highest, so that a spike, which may be why the row is here, stays.
std::string waveform(const ScoredRow& row) {
  constexpr size_t kStretches = 100;
  const std::span<const float> b = row.part->rows->b(row.index());
  Plot plot{.title = fmt::format("{}, row {}", row.part->material, row.number()),
            .x = {"time (µs)"},
            .y = {"B (mT)"},
            .series = {{}},
            .size = {271, 120}};
  const std::vector<size_t> edges = spread_indices(b.size() + 1, kStretches + 1);
  for (size_t i = 1; i < edges.size(); ++i) {
    const auto [lowest, highest] = std::minmax_element(b.begin() + edges[i - 1], b.begin() + edges[i]);
    for (const auto sample : {lowest, highest}) {
      plot.series[0].points.push_back({1e6 * (sample - b.begin()) / b.size() / row.freq_hz(), 1e3 * *sample});
    }
  }
  return html::figure(svg(plot), "");
}

}  // namespace

std::string worst_rows_section(const ScoredModel& model, size_t most_rows) {
  const ScoredRows worst = worst_of(model.rows, most_rows);
  ReportTable table{.title = "The worst rows",
                    .columns = {"material", "row", "shape", "frequency kHz", "peak B mT", "temperature °C",
                                "measured kW/m³", "predicted kW/m³", "error %"}};
  const bool has_bias = std::ranges::any_of(worst, [](const ScoredRow& row) { return row.bias_a_m() != 0; });
  if (has_bias) table.columns.emplace_back("DC bias A/m");
  std::string figures;
  for (const ScoredRow& row : worst) {
    std::vector<std::string> cells{row.part->material, std::to_string(row.number()), std::string(row.shape)};
    for (const double value : {row.freq_hz() / 1e3, row.b_peak_t * 1e3, row.temp_c(), row.measured_w_m3() / 1e3,
                               row.predicted_w_m3() / 1e3, row.error()}) {
      cells.push_back(short_number(value));
    }
    if (has_bias) cells.push_back(short_number(row.bias_a_m()));
    table.cells.push_back(std::move(cells));
    figures += waveform(row);
  }
  return html::table(table) + html::figures("Their waveforms", figures);
}

}  // namespace fluxgrad
