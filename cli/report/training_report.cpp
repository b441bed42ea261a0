#include "cli/report/training_report.h"

#include <fmt/format.h>

#include "cli/output.h"
#include "cli/report/scored_rows.h"
#include "cli/supervised_run.h"
#include "models/file/whole_file.h"
#include "train/unchecked_losses.h"

namespace fluxgrad {
namespace {

const std::string kBiased = ", biased", kRefit = ", refit";

ReportTable errors_before_refit(const std::vector<Model>& models) {
  NamedErrors lines;
  const auto add = [&](const std::string& name, const std::map<std::string, double>& errors) {
    if (errors.empty()) return;
    const auto named = [&](const char* key) { return errors.contains(key) ? errors.at(key) : NAN; };
    lines.emplace_back(name, Metrics{std::llround(named("rows")), named("mape"), named("rms"), named("p95"),
                                     named("p99"), named("max"), named("rmse"), named("r2")});
  };
  for (const Model& model : models) {
    add(model.material, model.validation);
    if (model.bias) add(model.material + kBiased, model.bias->validation);
  }
  return error_table("Errors on the rows set aside, before the refit", "material", lines);
}

}  // namespace

TrainingReport::TrainingReport(const TrainArgs& args, const FitOptions& options) : args_(args), options_(options) {
  if (args.data.empty()) throw UsageError("--report needs DATA to score the model on");
  for (const auto& paths : {args.data, args.loop_data}) {
    for (const std::string& data : paths) require_apart("--report", args.report, data);
  }
  require_apart("--report", args.report, args.out);
  require_apart("--report", args.report, args.init.value_or(""));
  require_writable(args.report);
}

void TrainingReport::keep_rows(const std::vector<MaterialRows>& materials) {
  const auto set_aside = [&](const Rows& rows) {
    return split_indices(rows.size(), options_.validation, options_.seed).validation;
  };
  const auto sets_aside = [&](const MaterialRows& material) { return !set_aside(material.rows).empty(); };
  any_set_aside_ = std::ranges::any_of(materials, [&](const MaterialRows& material) {
    return sets_aside(material) || (material.biased.size() > 0 && !set_aside(material.biased).empty());
  });
  scores_unseen_rows_ = any_set_aside_ && !options_.refit;
  const auto keep = [&](const std::string& name, size_t material, const Rows& rows) {
    const std::vector<int64_t> indices = scores_unseen_rows_ ? set_aside(rows) : all_indices(rows.size());
    kept_.push_back({name, material, select_rows(rows, indices), indices});
  };
  const auto name_runs = [&](const std::string& name, bool has_set_aside) {
    run_names_.push_back(name);
    if (options_.refit && has_set_aside) run_names_.push_back(name + kRefit);
  };

  const bool is_one_run = find_architecture(options_.architecture).joint && materials.size() > 1;
  if (is_one_run) name_runs("all materials", std::ranges::any_of(materials, sets_aside));
  for (size_t i = 0; i < materials.size(); ++i) {
    const MaterialRows& material = materials[i];
    if (!is_one_run) name_runs(material.name, sets_aside(material));
    keep(material.name, i, material.rows);
    if (material.biased.size() > 0) keep(material.name + kBiased, i, material.biased);
  }
  for (size_t run = 0; run < run_names_.size(); ++run) {
    const RunFiles files(args_.out, run);
    for (const std::string& file : {files.log, files.checkpoint}) require_apart("--report", args_.report, file);
  }
}

void TrainingReport::add_run(const Trainer& trainer) {
  const bool is_companion = runs_.size() >= run_names_.size();
  ReportedRun run{.name = is_companion ? trainer.objective().terms.front().name : run_names_[runs_.size()],
                  .epochs = trainer.progress().epochs};
  if (is_companion && !runs_.empty() && runs_.back().name == run.name) run.name += kRefit;
  for (const Objective::Term& term : trainer.objective().terms) run.terms.push_back(term.name);
  runs_.push_back(std::move(run));
}

std::string TrainingReport::summary(const std::vector<Model>& models) const {
  int64_t fitted = 0, scored = 0;
  bool synthetic = false;
  std::vector<std::string> unscored;
  for (const Model& model : models) {
    fitted += model.training_rows + (model.bias ? model.bias->training_rows : 0);
    synthetic |= model.synthetic;
  }
  for (const Kept& kept : kept_) {
    scored += kept.rows.size();
    if (kept.indices.empty()) unscored.push_back(kept.name);
  }
  std::string text = fmt::format("Fitted to {} rows of {}. ", fitted, fmt::join(args_.data, ", "));
  if (scores_unseen_rows_) {
    text += fmt::format("The errors are on the {} rows set aside.", scored);
    if (!runs_.empty()) text += " Those rows also chose the epoch, so they flatter the model a little.";
  } else {
    text += any_set_aside_ ? "The model was refitted to all of them" : "No rows were set aside";
    text += ", so the errors are on training rows, and flatter the model.";
  }
  if (!unscored.empty()) text += fmt::format(" No rows were set aside for {}.", fmt::join(unscored, "; "));
  if (std::ranges::any_of(models, [](const Model& model) { return model.bias != nullptr; })) {
    text += " A material's rows with a bias are shown and numbered apart from its others.";
  }
  if (synthetic) text += kSyntheticNote;
  if (!options_.credit.empty()) text += " The data: " + options_.credit;
  return text;
}

void TrainingReport::write(const std::vector<Model>& models, Compute compute) const {
  Report report{.title = fmt::format("Training {}: {}", options_.architecture, args_.out),
                .summary = summary(models),
                .models = {{.name = options_.architecture, .runs = runs_}}};
  if (any_set_aside_ && options_.refit) report.tables.push_back(errors_before_refit(models));
  for (const auto& [name, material, rows, indices] : kept_) {
    if (indices.empty()) continue;
    const Model& model = models[material];
    ReportedPart part{name, &rows, all_indices(rows.size()), unchecked_losses(model, rows, compute), &model};
    for (const int64_t index : indices) part.row_numbers.push_back(index + 1);
    report.models.front().parts.push_back(std::move(part));
  }
  write_report(args_.report, report, compute);
}

}  // namespace fluxgrad
