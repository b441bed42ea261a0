#include "cli/study/publish.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "cli/output.h"
#include "cli/study/tables.h"
#include "models/file/whole_file.h"
#include "models/model_file.h"

namespace fluxgrad {
namespace {

std::string describe(const StudyArgs& args, const Study& study, int64_t failed) {
  std::vector<std::string> materials;
  materials.reserve(study.materials.size());
  for (const MaterialRows& material : study.materials) {
    materials.push_back(material.name + (material.synthetic ? " (synthetic)" : ""));
  }
  return fmt::format("Protocol {} on {}. Models: {}, folds: {}, seeds: {}, failed runs: {} of {}.", args.protocol,
                     fmt::join(materials, ", "), study.variants.size(), study.folds.size(), study.seeds, failed,
                     study.size());
}

// The first seed's runs. Only the first of a variant's models is looked into, and none that was fed noise.
std::vector<ReportedModel> first_seed(const Study& study, const Shelf& shelf, const std::vector<RunResult>& results,
                                      std::list<Model>& models) {
  std::vector<ReportedModel> reported;
  for (int64_t variant = 0; variant < std::ssize(study.variants); ++variant) {
    ReportedModel shown{study.variants[variant].name};
    for (int64_t fold = 0; fold < std::ssize(study.folds); ++fold) {
      const RunId run{variant, fold, 0};
      const RunResult& result = results[study.index_of(run)];
      if (!result.failure.empty()) continue;
      const bool looks_inside = shown.parts.empty() && study.variants[variant].noised == Input::none;
      const MaterialRows& material = study.material_of(run);
      shown.parts.push_back(
          {material.name, &material.rows, study.folds[fold].scored, result.predicted_w_m3,
           looks_inside ? &models.emplace_back(read_model_file(shelf.model_path(run)).front()) : nullptr});
      if (result.epochs.empty()) continue;
      shown.runs.push_back({fmt::format("{}, {}", material.name, study.folds[fold].name), result.terms, result.epochs});
    }
    if (!shown.parts.empty()) reported.push_back(std::move(shown));
  }
  return reported;
}

}  // namespace

int64_t publish(const StudyArgs& args, const Study& study, const Shelf& shelf, Compute compute) {
  std::vector<RunResult> results;
  std::vector<std::string> names;
  for (int64_t index = 0; index < study.size(); ++index) {
    const RunResult missing{.failure = "its result is not in --out, which must be a folder that all ranks share"};
    results.push_back(shelf.find(study.run(index)).value_or(missing));
    names.push_back(shelf.name_of(study.run(index)));
  }
  const int64_t failed = std::ranges::count_if(results, [](const RunResult& run) { return !run.failure.empty(); });
  const std::vector<ResultTable> tables = tabulate(study, results, names);

  const std::filesystem::path folder = args.out;
  Report report{"fluxgrad study", describe(args, study, failed)};
  std::string markdown = fmt::format("# {}\n\n{}\n", report.title, markdown_text(report.summary));
  for (const ResultTable& table : tables) {
    write_file_atomically(folder / (table.name + ".csv"), as_csv(table));
    if (table.rows.empty()) continue;
    std::ranges::move(as_fitting_a_page(table), std::back_inserter(report.tables));
    markdown += "\n" + as_markdown(as_shown(table));
  }
  const std::string json = as_json({{"protocol", args.protocol}, {"description", report.summary}}, tables);
  write_file_atomically(folder / "results.json", json);
  write_file_atomically(folder / "results.md", markdown);

  std::list<Model> models;
  report.models = first_seed(study, shelf, results, models);
  report.summary += " The plots show the first seed.";
  write_file_atomically(folder / "report.html", render_report(report, compute));
  print_result(args.json ? json : as_markdown(as_shown(tables.front())));
  return failed;
}

}  // namespace fluxgrad
