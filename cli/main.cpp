// The command line's grammar. CLI11 is slow to compile, so this is the one file that includes it.
#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>
#include <utility>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/quantities.h"
#include "models/file/whole_file.h"
#include "models/model.h"
#include "tensor/cpu/processor.h"
#include "train/study/folds.h"

namespace fluxgrad {
namespace {

const std::vector<std::string> kShapes{"sine", "triangle", "trapezoid"};

// CLI::Range lets NaN through.
CLI::Validator within(double low, double high) {
  const auto check = [=](const std::string& text) {
    double value = 0;
    if (CLI::detail::lexical_cast(text, value) && value >= low && value <= high) return std::string();
    return "must be from " + number_text(low) + " to " + number_text(high) + ", not " + text;
  };
  return {check, ""};
}

template <class Target>
CLI::Option* add_quantity(CLI::App& app, const std::string& name, Target& target, Dimension dimension,
                          const std::string& help) {
  const auto parse = [=, &target](const std::string& text) { target = parse_quantity(name, text, dimension); };
  return app.add_option_function<std::string>(name, parse, help)->type_name("QUANTITY");
}

void add_compute(CLI::App& app, ComputeArgs& args) {
  app.add_option("--threads", args.threads, "Threads to use (default: every core)")->check(within(1, 1024));
  app.add_option("--device", args.device, "Where to compute")->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  app.add_option("--instruction-set", args.instruction_set, "To get the bits of a lesser processor (default: the best)")
      ->check(CLI::IsMember(instruction_sets()));
}

void add_model(CLI::App& app, ModelArgs& args) {
  app.add_option("--model", args.path, "The model file (default: the built-in model)");
  app.add_flag("--force", args.force, "Predict even for rows far outside the training rows");
  add_compute(app, args.compute);
}

void add_model_for_data(CLI::App& app, ModelArgs& args) {
  app.add_option("--material", args.material, "Which of the model's materials to use (default: the data's name)");
  add_model(app, args);
  app.add_flag("--as-is", args.as_is, "Give rows to the model with no phase alignment and no checks");
}

// A quantity that must be above zero. One above `most` is likely to lack its unit.
void add_size(CLI::App& app, const std::string& name, std::optional<double>& target, Dimension dimension, double most,
              const std::string& example, const std::string& help) {
  const auto parse = [=, &target](const std::string& text) {
    target = parse_quantity(name, text, dimension);
    if (*target <= 0 || *target > most) throw UsageError(name + " must be above zero and have its unit, as " + example);
  };
  app.add_option_function<std::string>(name, parse, help + ", such as " + example)->type_name("QUANTITY");
}

void add_for_every_row(CLI::App& app, const std::string& name, ReadOptions& options, Quantity quantity,
                       Dimension dimension, const std::string& help) {
  const auto parse = [=, &options](const std::string& text) {
    const std::string_view fault =
        fault_in_value(quantity, options.values[quantity] = parse_quantity(name, text, dimension));
    if (!fault.empty()) throw UsageError(name + " " + std::string(fault));
  };
  app.add_option_function<std::string>(name, parse, help)->type_name("QUANTITY");
}

void add_assignments(CLI::App& app, const std::string& name, std::map<Quantity, std::string>& target,
                     const std::string& form, const std::string& help) {
  const auto parse = [=, &target](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) target.insert(parse_assignment(name, text));
  };
  app.add_option_function<std::vector<std::string>>(name, parse, help)->type_name(form)->allow_extra_args(false);
}

void add_capture(CLI::App& app, ReadOptions& options) {
  CaptureOptions& capture = options.capture;
  const auto add_signal = [&](const std::string& name, Quantity quantity, const std::string& help) {
    const auto parse = [=, &options](const std::string& column) { options.columns[quantity] = column; };
    app.add_option_function<std::string>(name, parse, help)->type_name("COLUMN");
  };
  app.option_defaults()->group("Captures");
  add_signal("--voltage", Quantity::voltage, "The winding's voltage: a name, or #2 (default: the only signal)");
  app.add_option("--turns", capture.turns, "That winding's turns")->check(within(0.1, 1e6));
  add_size(app, "--area", capture.area_m2, Dimension::area, 1, "50mm2", "The core's cross-section");
  add_for_every_row(app, "--sample-interval", options, Quantity::sampling_time, Dimension::time,
                    "For a file without times, such as 10ns");
  app.add_flag("--cycles", capture.each_cycle, "Give a row for each switching cycle");
  add_signal("--current", Quantity::current, "The current, which gives H and the measured loss");
  add_size(app, "--path-length", capture.path_length_m, Dimension::length, 5, "54mm", "The core's magnetic path");
  app.add_option("--current-turns", capture.current_turns, "The turns that carry the current (default: --turns)")
      ->check(within(0.1, 1e6));
  app.add_option("--current-scale", capture.current_scale, "Amperes for each volt of a shunt; -1 reverses")
      ->check(within(-1e6, 1e6));
  add_quantity(app, "--deskew", capture.deskew_s, Dimension::time,
               "By how much the current is recorded late, such as 4ns");
}

// Last, since it starts groups of options.
void add_reading(CLI::App& app, ReadOptions& options) {
  options.note = tell;
  app.option_defaults()->group("What the data does not say");
  add_for_every_row(app, "--freq", options, Quantity::frequency, Dimension::frequency, "The frequency, such as 200kHz");
  add_for_every_row(app, "--temp", options, Quantity::temperature, Dimension::temperature,
                    "The temperature, in Celsius");
  add_for_every_row(app, "--h-dc", options, Quantity::dc_bias, Dimension::field, "The DC bias, in A/m");
  add_assignments(app, "--column", options.columns, "QUANTITY=COLUMN", "Such as freq=fs, temp=#2 or b=#3:#130");
  add_assignments(app, "--unit", options.units, "QUANTITY=UNIT", "Such as b=mT, freq=kHz or loss=kW/m3");
  const auto set_mark = [&options](const std::string& name) { options.decimal_mark = name == "comma" ? ',' : '.'; };
  app.add_option_function<std::string>("--decimal", set_mark, "The decimal mark; the other one may separate thousands")
      ->check(CLI::IsMember({"point", "comma"}));
  app.add_option("--encoding", options.encoding, "Of text that is not UTF-8, such as UTF-16 or GBK");
  app.add_option("--sheet", options.sheet, "The one sheet of a workbook to read (default: all)");
  add_capture(app, options);
}

// Last, as add_reading() is.
void add_data_or_shape(CLI::App& app, CLI::Option* data, ShapeArgs& args, ReadOptions& reading) {
  CLI::Option* shape = app.add_option("--shape", args.name, "A standard waveform, in place of data")
                           ->check(CLI::IsMember(kShapes))
                           ->excludes(data);
  shape->needs(
      add_quantity(app, "--b-peak", args.b_peak_t, Dimension::flux_density, "Half its peak to peak, such as 50mT")
          ->needs(shape));
  add_quantity(app, "--duty", args.duty, Dimension::share, "The share of the period in which B rises")->needs(shape);
  add_quantity(app, "--duty-fall", args.duty_fall, Dimension::share,
               "The share in which a trapezoid falls (default: --duty)")
      ->needs(shape);
  add_reading(app, reading);
  shape->needs("--freq", "--temp");
}

std::string architecture_names() {
  return CLI::detail::join(
      architectures(), [](const Architecture& one) { return one.name; }, ", ");
}

CLI::Option* add_settings(CLI::App& app, std::vector<std::string>& settings) {
  return app.add_option("--set", settings, "A setting of the architecture, or a coefficient of the law")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_fit(CLI::App& app, FitRequest& request) {
  add_settings(app, request.settings);
  app.add_option("--epochs", request.epochs, "Passes over the data")->check(within(1, FitRequest::kMostEpochs));
  app.add_option("--batch", request.batch, "Rows in a step")->check(within(1, FitRequest::kLargestBatch));
  app.add_option("--lr", request.learning_rate, "The peak learning rate")
      ->check(within(FitRequest::kLeastRate, FitRequest::kMostRate));
  app.add_option("--weight-decay", request.weight_decay, "The weight decay")->check(within(0, FitRequest::kMostDecay));
  app.add_option("--optimizer", request.optimizer, "The optimizer")->check(CLI::IsMember({"adamw", "soap"}));
  app.add_option("--seed", request.seed, "Fixes the split, the first weights, the order and the dropout")
      ->check(within(0, 1e19));
  app.add_option("--points", request.points,
                 "The network's samples per period (default: fluxnet 128, others the data's)")
      ->check(within(FitRequest::kFewestPoints, kMaxModelPoints));
  app.add_option("--validation", request.validation, "The share of the rows to set aside (default: 0.1)")
      ->check(within(0, FitRequest::kMostValidation));
  app.add_flag("--use-h", request.use_h,
               "Give the network H(t), as EMA-Mamba's paper does; hardcore only learns from it");
}

CLI::App& add_train(CLI::App& program, TrainArgs& args) {
  CLI::App& app = *program.add_subcommand("train", "Fit a loss law or train a network");
  app.add_option("data", args.data, "Tables, captures or folders of them, with measured losses");
  app.add_option("--arch", args.fit.architecture, "The first is the default: " + architecture_names());
  app.add_option("--out", args.out, "The model file to write");
  app.add_option("--report", args.report, "Also write an HTML report with plots");
  app.add_option("--material", args.material, "The material of all the rows (default: the data's own names)");
  app.add_option("--loop-data", args.loop_data, "More rows with H, which teach fluxnet the loop but not the loss");
  app.add_option("--credit", args.fit.credit, "Whose data it is, to be kept in the model");
  add_fit(app, args.fit);
  app.add_flag("--refit", args.fit.refit, "Once the errors are measured, fit again to all the rows");
  app.add_option("--init", args.init, "A model file to start from, or: builtin");
  app.add_flag("--resume", args.resume, "Go on from the checkpoint beside --out");
  app.add_flag("--profile", args.profile, "Print the time by op and by layer, and write a trace beside --out");
  app.add_option("--config", "A TOML file of these options; the command line overrides it")->configurable(false);
  app.allow_config_extras(false);
  add_compute(app, args.compute);
  add_reading(app, args.reading);
  return app;
}

CLI::App& add_study(CLI::App& program, StudyArgs& args) {
  CLI::App& app = *program.add_subcommand("study", "Compare models by a protocol, with tables and a report");
  app.footer(
      "In --set and --grid, ARCH:KEY is for one architecture, and KEY may be epochs, batch, lr, weight-decay,\n"
      "optimizer or points. The same command resumes a study, and mpirun shares it out.");
  app.add_option("data", args.data, "Tables, captures or folders of them, with measured losses")->required();
  app.add_option("--arch", args.architectures,
                 "With commas between; the others are tested against the first: " + architecture_names())
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false);
  std::vector<std::string> protocols = split_names();
  protocols.insert(protocols.end(), {"ablation", "grid"});
  app.add_option("--protocol", args.protocol, "The experiment (default: holdout)")->check(CLI::IsMember(protocols));
  app.add_option("--out", args.out, "The folder for the runs, the tables and the report")->required();
  app.add_option("--seeds", args.seeds, "How often to repeat it, from --seed up (default: 1)")->check(within(1, 1000));
  app.add_option("--grid", args.grid, "An axis of the grid, such as top_k=3,5,8")
      ->type_name("KEY=VALUES")
      ->allow_extra_args(false);
  app.add_option("--split", args.split, "For an ablation or a grid (default: holdout)")
      ->check(CLI::IsMember(split_names()));
  app.add_option("--score-every", args.score_every, "Score only every such row; holdout then holds those out")
      ->check(within(2, 1000));
  app.add_option("--material", args.material, "The material of all the rows (default: the data's own names)");
  app.add_flag("--json", args.json, "Print all the results as one JSON object");
  add_fit(app, args.fit);
  add_compute(app, args.compute);
  add_reading(app, args.reading);
  return app;
}

CLI::App& add_predict(CLI::App& program, PredictArgs& args) {
  CLI::App& app = *program.add_subcommand("predict", "Predict losses, as CSV");
  CLI::Option* data = app.add_option("data", args.data, "A table, a capture, a folder, or - for standard input");
  add_model_for_data(app, args.model);
  app.add_option("--out", args.out, "Write here, not to standard output");
  app.add_option("--format", args.format, "challenge gives just the losses, with no header")
      ->check(CLI::IsMember({"table", "challenge"}));
  app.add_option("--loop", args.loop, "Also write H(t) to this file, as CSV; a name in .svg gives a plot")
      ->excludes("--as-is");
  app.add_flag("--details", args.details, "Add what the model computed on the way, such as SEPI-TFPNet's prior");
  add_quantity(app, "--volume", args.volume_m3, Dimension::volume, "The core's volume, such as 1.76cm3; adds watts");
  add_data_or_shape(app, data, args.shape, args.reading);
  return app;
}

CLI::App& add_eval(CLI::App& program, EvalArgs& args) {
  CLI::App& app = *program.add_subcommand("eval", "Compare a model with measured losses");
  app.add_option("data", args.data, "A table, a capture, a folder, or - for standard input")->required();
  add_model_for_data(app, args.model);
  app.add_flag("--json", args.json, "Print one JSON object");
  app.add_option("--report", args.report, "Also write an HTML report with plots");
  add_reading(app, args.reading);
  return app;
}

CLI::App& add_sweep(CLI::App& program, SweepArgs& args) {
  CLI::App& app = *program.add_subcommand("sweep", "Predict over a grid, with local Steinmetz coefficients");
  app.footer("VALUES are one (200kHz), a list (25,100), or a range LOW:HIGH or LOW:HIGH:COUNT (50kHz:500kHz:10).");
  const auto add_values = [&](const std::string& name, std::vector<double>& target, Dimension dimension,
                              const std::string& help) {
    const auto parse = [=, &target](const std::string& text) { target = parse_quantities(name, text, dimension); };
    return app.add_option_function<std::string>(name, parse, help)->type_name("VALUES");
  };
  app.add_option("--material", args.materials, "Materials, with commas between (default: all)")->delimiter(',');
  add_model(app, args.model);
  app.add_option("--shape", args.shape, "The waveform (default: sine)")->check(CLI::IsMember(kShapes));
  add_values("--freq", args.freq_hz, Dimension::frequency, "Frequencies")->required();
  add_values("--b-peak", args.b_peak_t, Dimension::flux_density, "Halves of peak to peak")->required();
  add_values("--temp", args.temp_c, Dimension::temperature, "Temperatures, in Celsius")->required();
  add_values("--h-dc", args.h_dc_a_m, Dimension::field, "DC biases, in A/m");
  add_values("--duty", args.duty, Dimension::share, "Shares of the period in which B rises");
  add_quantity(app, "--duty-fall", args.duty_fall, Dimension::share, "The share in which a trapezoid falls");
  app.add_option("--out", args.out, "Write here, not to standard output; a name in .svg gives a plot");
  return app;
}

CLI::App& add_export(CLI::App& program, ExportArgs& args) {
  CLI::App& app = *program.add_subcommand("export", "Write a model as one C99 file");
  app.add_option("--model", args.model_path, "The model file (default: the built-in model)");
  app.add_option("--material", args.material, "Which of the model's materials to write");
  app.add_option("--prefix", args.prefix, "What the names in the C file start with (default: from the material)");
  app.add_option("--out", args.out, "Write here, not to standard output");
  return app;
}

CLI::App& add_synth(CLI::App& program, SynthArgs& args) {
  CLI::App& app = *program.add_subcommand("synth", "Make synthetic data from a physical model");
  app.add_option("--out", args.out, "A .npz file, or else a folder")->required();
  app.add_option("--rows", args.rows, "Operating points (default: 2000)")->check(within(1, 1e6));
  app.add_option("--points", args.points, "Samples per period (default: 128)")->check(within(8, kMaxModelPoints));
  app.add_option("--seed", args.seed, "Another seed gives other rows of the same material")->check(within(0, 1e19));
  add_compute(app, args.compute);
  return app;
}

CLI::App& add_explain(CLI::App& program, ExplainArgs& args) {
  CLI::App& app = *program.add_subcommand("explain", "List a network's layers, with shapes, parameters and FLOPs");
  CLI::Option* data = app.add_option("data", args.data, "For --values: a table or a capture with the waveform");
  CLI::Option* model = app.add_option("--model", args.model_path, "A model file, or: builtin");
  app.add_option("--material", args.material, "Which of the model's materials to use");
  app.add_option("--arch", args.architecture, "An untrained network: " + architecture_names())->excludes(model);
  add_settings(app, args.settings)->excludes(model);
  app.add_option("--points", args.points, "Its samples per period (default: 128)")
      ->check(within(FitRequest::kFewestPoints, kMaxModelPoints))
      ->excludes(model);
  app.add_flag("--use-h", args.use_h, "As for train")->excludes(model);
  app.add_flag("--ops", args.ops, "Also list the kernels of each layer");
  app.add_flag("--json", args.json, "Print one JSON object");
  app.add_option("--graph", args.graph, "Write the forward and backward graph to this file, for Graphviz");
  app.add_option("--values", args.values, "Write each layer's values for one waveform to this .npz file");
  app.add_option("--row", args.row, "Which row of the data, from 1 (default: 1)")->check(within(1, 1e15))->needs(data);
  add_compute(app, args.compute);
  add_data_or_shape(app, data, args.shape, args.reading);
  return app;
}

CLI::App& add_bench(CLI::App& program, BenchArgs& args) {
  CLI::App& app = *program.add_subcommand("bench", "Time kernels against this machine's limits");
  app.add_option("filter", args.filter, "Only the kernels or layers with this in their name; with --sizes, an op");
  CLI::Option* sizes =
      app.add_option("--sizes", args.sizes, "Time one op at these sizes, such as 256,512,128; see --list")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->check(within(1, 1 << 24));
  CLI::Option* ladder =
      app.add_flag("--ladder", args.ladder, "Compare an op's reference, simple ops, fused kernel and vendor's kernel");
  app.add_flag("--list", args.list, "List the ops, and the sizes that each takes");
  // These choose the model whose kernels are timed.
  for (CLI::Option* option :
       {app.add_option("--arch", args.architectures,
                       "Networks with commas between, or all (default: the three main ones, or with a filter all)")
            ->delimiter(',')
            ->allow_extra_args(false),
        add_settings(app, args.settings),
        app.add_option("--points", args.points, "Samples per period (default: 128)")
            ->check(within(FitRequest::kFewestPoints, kMaxModelPoints)),
        app.add_option("--batch", args.batch, "Rows in a step (default: as for train)")
            ->check(within(1, FitRequest::kLargestBatch)),
        app.add_option("--optimizer", args.optimizer, "The optimizer (default: as for train)")
            ->check(CLI::IsMember({"adamw", "soap"})),
        app.add_flag("--predict", args.predict, "Time a prediction, not a training step")}) {
    option->excludes(sizes, ladder);
  }
  app.add_option("--seconds", args.seconds, "How long to time each step or op (default: 1)")->check(within(0, 3600));
  app.add_flag("--json", args.json, "Print one JSON object, which --compare reads");
  app.add_option("--compare", args.compare, "The output of an earlier --json, to show the gain over it");
  app.add_option("--roofline", args.roofline, "Also draw the roofline, to this SVG file");
  add_compute(app, args.compute);
  return app;
}

// Fills in what the command line left out. Settings are joined, with the command line's last so that they win.
void read_config(CLI::App& app, TrainArgs& args) {
  if (app.count("--config") == 0) return;
  const auto path = app["--config"]->as<std::string>();
  std::istringstream text(read_file(path));
  const std::vector<std::string> typed = std::exchange(args.fit.settings, {});
  app.get_option("--set")->clear();
  try {
    app.parse_from_stream(text);
    args.fit.settings.insert(args.fit.settings.end(), typed.begin(), typed.end());
  } catch (const CLI::ParseError& error) {
    throw UsageError(path + ": " + error.what());
  }
  require_distinct(args.out, path);
  if (!args.report.empty()) require_apart("--report", args.report, path);
}

int run(int argc, char** argv) {
  CLI::App program("Predicts the core loss of magnetic materials.", "fluxgrad");
  program.set_version_flag("--version", "fluxgrad " FLUXGRAD_VERSION);
  program.require_subcommand(0, 1);
  TrainArgs train_args;
  StudyArgs study_args;
  PredictArgs predict_args;
  EvalArgs eval_args;
  SynthArgs synth_args;
  SweepArgs sweep_args;
  ExportArgs export_args;
  InspectArgs inspect_args;
  ExplainArgs explain_args;
  BenchArgs bench_args;
  std::string listed;
  CLI::App& train = add_train(program, train_args);
  const CLI::App& study = add_study(program, study_args);
  const CLI::App& predict = add_predict(program, predict_args);
  const CLI::App& eval = add_eval(program, eval_args);
  const CLI::App& sweep = add_sweep(program, sweep_args);
  CLI::App& materials = *program.add_subcommand("materials", "List the built-in materials");
  materials.add_option("--model", listed, "List this model file's instead");
  CLI::App& inspect = *program.add_subcommand("inspect", "Describe a data set or a model");
  inspect.add_option("path", inspect_args.path, "Data of any layout, or a model file")->required();
  add_reading(inspect, inspect_args.reading);
  const CLI::App& exporting = add_export(program, export_args);
  const CLI::App& synth = add_synth(program, synth_args);
  const CLI::App& explain = add_explain(program, explain_args);
  const CLI::App& bench = add_bench(program, bench_args);

  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what() + std::string("; see --help"));
  }
  read_config(train, train_args);
  if (train) return train_command(train_args);
  if (study) return study_command(study_args);
  if (predict) return predict_command(predict_args);
  if (eval) return eval_command(eval_args);
  if (sweep) return sweep_command(sweep_args);
  if (materials) return materials_command(listed);
  if (inspect) return inspect_command(inspect_args);
  if (exporting) return export_command(export_args);
  if (synth) return synth_command(synth_args);
  if (explain) return explain_command(explain_args);
  if (bench) return bench_command(bench_args);
  throw UsageError(
      "name a command: train, predict, eval, sweep, study, export, materials, inspect, synth, explain or bench; see "
      "--help");
}

}  // namespace
}  // namespace fluxgrad

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then an error like any other
  std::signal(SIGXFSZ, SIG_IGN);  // and so is a file beyond the limit on size
  try {
    return fluxgrad::run(argc, argv);
  } catch (const fluxgrad::UsageError& error) {
    fluxgrad::tell(error.what());
    return fluxgrad::kWrongCall;
  } catch (const std::exception& error) {
    fluxgrad::tell(error.what());
    return fluxgrad::kFailure;
  }
}
