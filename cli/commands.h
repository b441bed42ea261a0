#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "train/data/read_options.h"
#include "train/request.h"

// Each subcommand's arguments, as main.cpp parses them, and the function that carries it out and returns the exit
// status.

namespace fluxgrad {

enum ExitStatus { kSuccess = 0, kFailure = 1, kWrongCall = 2, kRowsRefused = 3 };

struct ComputeArgs {
  int threads = 0;                               // 0 for every core
  std::string device = "auto", instruction_set;  // the set is empty for the best
};

struct TrainArgs {
  std::vector<std::string> data, loop_data;
  std::string out, report;
  std::optional<std::string> material, init;
  FitRequest fit;
  bool resume = false, profile = false;
  ReadOptions reading;
  ComputeArgs compute;
};

struct StudyArgs {
  std::vector<std::string> data, architectures, grid;
  std::string protocol = "holdout", out;
  std::optional<std::string> split, material;
  FitRequest fit;
  int64_t seeds = 1, score_every = 0;
  bool json = false;
  ReadOptions reading;
  ComputeArgs compute;
};

// How a command finds its model and uses it.
struct ModelArgs {
  std::string path;  // empty for the built-in one
  std::optional<std::string> material;
  bool as_is = false, force = false;
  ComputeArgs compute;
};

// A standard waveform, in place of DATA.
struct ShapeArgs {
  std::string name;
  double freq_hz = 0, b_peak_t = 0, temp_c = 0;
  std::optional<double> duty, duty_fall;
  double h_dc_a_m = 0;
};

struct PredictArgs {
  std::string data, out, loop, format = "table";
  ReadOptions reading{Purpose::prediction};  // with a shape's frequency, temperature and bias too
  ModelArgs model;
  ShapeArgs shape;
  std::optional<double> volume_m3;
  bool details = false;
};

struct InspectArgs {
  std::string path;
  ReadOptions reading{Purpose::inspection};
};

struct EvalArgs {
  std::string data, report;
  ReadOptions reading;
  ModelArgs model;
  bool json = false;
};

struct SweepArgs {
  ModelArgs model;
  std::vector<std::string> materials;  // none for all of the model's
  std::string shape = "sine", out;
  std::vector<double> freq_hz, b_peak_t, temp_c, duty, h_dc_a_m{0};
  std::optional<double> duty_fall;
};

struct ExportArgs {
  std::string model_path, out;  // the path is empty for the built-in model
  std::optional<std::string> material, prefix;
};

struct SynthArgs {
  std::string out;
  int64_t rows = 2000, points = 128;
  uint64_t seed = 0;
  ComputeArgs compute;
};

struct ExplainArgs {
  std::string data, architecture, model_path, graph, values;
  std::optional<std::string> material;
  std::vector<std::string> settings;
  std::optional<int64_t> points, row;
  bool use_h = false, ops = false, json = false;
  ShapeArgs shape;
  ReadOptions reading{Purpose::prediction};  // with a shape's frequency, temperature and bias too
  ComputeArgs compute;
};

struct BenchArgs {
  std::string filter, roofline, compare;
  std::vector<std::string> architectures, settings;
  std::vector<int64_t> sizes;
  int64_t points = 128;
  std::optional<int64_t> batch;
  std::optional<std::string> optimizer;
  double seconds = 1;
  bool predict = false, ladder = false, list = false, json = false;
  ComputeArgs compute;
};

int train_command(const TrainArgs& args);
int study_command(const StudyArgs& args);
int predict_command(const PredictArgs& args);
int eval_command(const EvalArgs& args);
int sweep_command(const SweepArgs& args);
int materials_command(const std::string& model_path);
int inspect_command(const InspectArgs& args);
int export_command(const ExportArgs& args);
int synth_command(const SynthArgs& args);
int explain_command(const ExplainArgs& args);
int bench_command(const BenchArgs& args);

}  // namespace fluxgrad
