#include "cli/report/report.h"

#include <fmt/core.h>

#include "cli/output.h"
#include "cli/report/chart_kinds.h"
#include "cli/report/html.h"
#include "cli/report/sections.h"
#include "models/file/whole_file.h"

namespace fluxgrad {
namespace {

// How much of each model is drawn. It is less for each of several, so that the page stays small.
struct Allowance {
  size_t worst_rows, runs, networks;
};
constexpr Allowance kAlone{8, kDistinctCurves, 16}, kAmongOthers{4, kColourCount, 1};

std::string model_sections(const ScoredModel& model, const Groupings& groupings, Allowance allowance, Compute compute) {
  std::string markup;
  if (model.left_out > 0) {
    markup += html::element("p", fmt::format("Rows left out, with no finite error: {}.", model.left_out));
  }
  const std::string training = training_section(model.reported->runs, allowance.runs);
  if (model.rows.empty()) return markup + html::element("p", "No row was scored.") + training;
  return markup + error_section(model) + breakdown_section(model, groupings) +
         worst_rows_section(model, allowance.worst_rows) + training +
         network_section(model, groupings, allowance.networks, compute);
}

ReportTable overall_errors(const std::vector<ScoredModel>& models, const Grouping& material) {
  NamedErrors lines;
  for (const ScoredModel& model : models) lines.emplace_back(model.reported->name, model.errors);
  if (models.size() > 1) return error_table("Errors over all the plotted rows", "model", lines);
  if (material.names.size() < 2) return error_table("Errors", "model", lines);
  lines.front().first = "all";
  const std::vector<Metrics> errors = material.errors_in_groups(models.front().rows);
  for (size_t i = 0; i < errors.size(); ++i) lines.emplace_back(material.names[i], errors[i]);
  return error_table("Errors", "material", lines);
}

}  // namespace

std::string render_report(const Report& report, Compute compute) {
  const std::vector<ScoredModel> models = score_models(report, compute.pool);
  const Groupings groupings(models);
  std::string markup = html::element("p", report.summary);
  if (models.size() > 1) markup += comparison_section(models, groupings);
  if (!models.empty()) markup += html::table(overall_errors(models, groupings.material));
  for (const ReportTable& table : report.tables) markup += html::table(table);
  if (models.size() == 1) markup += model_sections(models.front(), groupings, kAlone, compute);
  if (models.size() > 1) {
    markup += html::element("h2", "Each model");
    for (const ScoredModel& model : models) {
      markup += html::folded(model.reported->name, model_sections(model, groupings, kAmongOthers, compute));
    }
  }
  return html::page(report.title, markup);
}

void write_report(const std::string& path, const Report& report, Compute compute) {
  write_file_atomically(path, render_report(report, compute));
  tell("wrote " + path);
}

}  // namespace fluxgrad
