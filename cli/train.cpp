#include <fmt/core.h>

#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/predictions.h"
#include "cli/profile_text.h"
#include "cli/report/training_report.h"
#include "cli/supervised_run.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"
#include "models/model_file.h"
#include "train/training_data.h"

namespace fluxgrad {
namespace {

void tell_result(const Model& model) {
  if (!model.coverage) return;
  const std::string errors = model.validation.empty() ? "no rows were set aside"
                                                      : fmt::format("on {} set aside, {}", model.validation.at("rows"),
                                                                    errors_text(model.validation));
  tell(fmt::format("{} for {}: fitted to {} {}rows; {}", model.architecture, excerpt(model.material),
                   model.training_rows, model.synthetic ? "synthetic " : "", errors));
}

std::string trace_path(const TrainArgs& args) { return args.out + ".trace.json"; }

void publish(const Profile& profile, const TrainArgs& args) {
  if (profile.steps() == 0) return;
  write_file_atomically(trace_path(args), profile.trace());
  print_result(profile_text(profile));
  tell("wrote " + trace_path(args) + ", for Perfetto");
}

}  // namespace

int train_command(const TrainArgs& args) {
  if (args.out.empty()) throw UsageError("train needs --out; see --help");
  const Architecture& architecture = find_architecture(args.fit.architecture);
  FitOptions options = fit_options(args.fit, args.init ? load_models(*args.init) : std::vector<Model>());
  Hardware hardware(args.compute);
  options.check_device = hardware.is_automatic();
  if (!args.loop_data.empty() && !options.learns_loop) throw UsageError("--loop-data is for fluxnet, with its loop on");
  for (const auto& paths : {args.data, args.loop_data}) {
    for (const std::string& data : paths) require_distinct(args.out, data);
  }
  require_writable(args.out);
  if (!architecture.law) {
    require_writable(RunFiles(args.out, 0).checkpoint);
    require_writable(RunFiles(args.out, 0).log);
  }
  if (args.profile) {
    if (!architecture.has_epochs()) throw UsageError("--profile needs an architecture that trains in steps");
    for (const std::string& data : args.data) require_apart("--profile", trace_path(args), data);
    require_writable(trace_path(args));
  }
  std::optional<TrainingReport> report;
  if (!args.report.empty()) report.emplace(args, options);

  std::vector<MaterialRows> materials =
      read_training_rows({args.data, args.material, args.fit.use_h, options.learns_loop, args.loop_data}, args.reading);
  if (materials.empty()) materials.push_back({args.material.value_or("datasheet")});
  if (report) report->keep_rows(materials);

  std::vector<Model> models;
  size_t runs = 0;
  Profile profile;
  try {
    models = fit_models(std::move(materials), options, hardware.compute(!architecture.law), [&](Trainer& trainer) {
      if (args.profile) trainer.report_to(profile);
      run_supervised(trainer, RunFiles(args.out, runs++), args.resume);
      if (report) report->add_run(trainer);
    });
  } catch (const Interrupted& stop) {
    publish(profile, args);
    tell(stop.what());
    return 128 + stop.signal;
  }
  write_model_file(args.out, models);
  for (size_t run = 0; run < runs; ++run) std::filesystem::remove(RunFiles(args.out, run).checkpoint);
  for (const Model& model : models) {
    for (const Model* part : model.parts()) tell_result(*part);
    for (const std::string& warning : not_carried_over(model, options.init)) tell("--init " + warning);
  }
  tell("wrote " + args.out);
  publish(profile, args);
  if (report) report->write(models, hardware.compute(!architecture.law));
  return kSuccess;
}

}  // namespace fluxgrad
