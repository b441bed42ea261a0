#include "cli/report/evaluation_report.h"

#include <fmt/format.h>

#include <set>

#include "cli/output.h"
#include "cli/report/scored_rows.h"
#include "models/file/whole_file.h"

namespace fluxgrad {

EvaluationReport::EvaluationReport(const EvalArgs& args, BatchPredictor& predictor)
    : args_(args), predictor_(predictor) {
  require_apart("--report", args.report, args.data);
  require_apart("--report", args.report, args.model.path);
  require_writable(args.report);
}

void EvaluationReport::add(const Dataset& batch, const std::vector<Prediction>& predictions) {
  Rows& rows = kept_.emplace_back(batch.rows);
  if (!predictor_.uses_h()) rows.h_a_m = std::vector<float>();
  std::map<int32_t, ReportedPart> parts;
  for (int64_t i = 0; i < rows.size(); ++i) {
    ++rows_seen_;
    if (predictions[i].status.kind == Status::Kind::refused) continue;
    ReportedPart& part = parts[batch.material_of_row[i]];
    part.chosen.push_back(i);
    part.predicted_w_m3.push_back(predictions[i].loss_w_m3);
    part.row_numbers.push_back(rows_seen_);
  }
  for (auto& [material, part] : parts) {
    part.material = args_.model.material.value_or(batch.materials[material]);
    part.rows = &rows;
    part.model = &predictor_.model_of(part.material);
    report_.models.front().parts.push_back(std::move(part));
  }
}

void EvaluationReport::add_loop_integral(const Metrics& errors) {
  ReportTable& table = report_.tables.emplace_back(error_table("With no model", "method", {{"loop integral", errors}}));
  table.caption = "The model is given H, and f times the area of the B-H loop is the loss by definition.";
}

void EvaluationReport::write(const Tally& tally, bool synthetic) {
  ReportedModel& reported = report_.models.front();
  std::set<std::string> architectures, credits;
  bool learned_synthetic = false;
  for (const ReportedPart& part : reported.parts) {
    architectures.insert(part.model->architecture);
    if (!part.model->credit.empty()) credits.insert(part.model->credit);
    learned_synthetic |= part.model->synthetic;
  }
  reported.name = fmt::to_string(fmt::join(architectures, ", "));
  report_.title = fmt::format("{} on {}", reported.name, args_.data == "-" ? "standard input" : args_.data);
  report_.summary = fmt::format("The errors of {} on {} {}rows. Extrapolated: {}. Refused and left out: {}.",
                                args_.model.path.empty() ? "the built-in model" : args_.model.path, rows_seen_,
                                synthetic ? "synthetic " : "", tally.count(Status::Kind::extrapolated),
                                tally.count(Status::Kind::refused));
  if (learned_synthetic) report_.summary += kSyntheticNote;
  if (!credits.empty()) report_.summary += fmt::format(" The model's data: {}", fmt::join(credits, "; "));
  write_report(args_.report, report_, predictor_.light_compute());
}

}  // namespace fluxgrad
