#include <fmt/format.h>

#include "cli/bench/results.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/text_table.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"
#include "tensor/cpu/processor.h"
#include "train/bench/model_step.h"
#include "train/bench/op_times.h"

namespace fluxgrad {
namespace {

// Measures one subject.
using Job = std::function<Subject(const Bench&)>;

std::string list_of_ops() {
  std::vector<TableLine> table{{"op", "--sizes", "by default", "ladder"}};
  for (const OpEntry& entry : op_table()) {
    table.push_back({entry.name, fmt::to_string(fmt::join(entry.size_names, ",")),
                     fmt::to_string(fmt::join(entry.usual, ",")), entry.at(entry.usual).composed ? "yes" : ""});
  }
  return aligned_table(table, "<<<<");
}

// Also by the names that people know them by.
const OpEntry& op_named(const std::string& name) {
  const OpEntry* entry = find_op(name == "gemm" ? "matmul" : name == "scan" ? "selective_scan" : name);
  if (!entry) throw UsageError(fmt::format("no op is named {}; see bench --list", excerpt(name)));
  return *entry;
}

std::string instruction_set_of(const BenchArgs& args) {
  return args.compute.instruction_set.empty() ? instruction_sets().front() : args.compute.instruction_set;
}

std::vector<Job> op_jobs(const BenchArgs& args) {
  if (args.filter.empty() && !args.sizes.empty()) throw UsageError("--sizes needs the name of an op; see bench --list");
  std::vector<std::string> names{args.filter};
  if (args.filter.empty()) names = {"matmul", "selective_scan", "attention", "lstm_layer"};
  std::vector<Job> jobs;
  jobs.reserve(names.size());
  for (const std::string& name : names) {
    jobs.emplace_back([&args, &entry = op_named(name)](const Bench& bench) {
      const Shape& sizes = args.sizes.empty() ? entry.usual : args.sizes;
      return args.ladder ? time_ladder(entry, sizes, bench, instruction_set_of(args)) : time_op(entry, sizes, bench);
    });
  }
  return jobs;
}

std::vector<std::string> networks_of(const BenchArgs& args) {
  if (args.architectures.empty() && !args.settings.empty()) throw UsageError("--set needs --arch");
  if (args.architectures.empty() && args.filter.empty()) return {"fluxnet", "ema-mamba", "sepi-tfpnet"};
  if (!args.architectures.empty() && args.architectures != std::vector<std::string>{"all"}) return args.architectures;
  std::vector<std::string> all;
  for (const Architecture& architecture : architectures()) {
    if (architecture.has_epochs()) all.push_back(architecture.name);
  }
  return all;
}

std::vector<Job> model_jobs(const BenchArgs& args) {
  const KernelFilter wanted = [filter = args.filter](const Node& node) {
    if (filter == "gemm") return node.name == "linear" || node.name == "matmul";
    return node.name.find(filter) != std::string::npos || node.layer.find(filter) != std::string::npos;
  };
  std::vector<Job> jobs;
  for (const std::string& name : networks_of(args)) {
    if (!find_architecture(name).has_epochs())
      throw UsageError(name + " is fitted without steps, so it has no kernels to time");
    const FitOptions options = fit_options({.architecture = name,
                                            .settings = args.settings,
                                            .optimizer = args.optimizer,
                                            .batch = args.batch,
                                            .points = args.points});
    jobs.emplace_back([=, time = args.predict ? time_prediction : time_training](const Bench& bench) {
      return time(options, wanted, bench);
    });
  }
  return jobs;
}

}  // namespace

int bench_command(const BenchArgs& args) {
  if (args.list) {
    print_result(list_of_ops());
    return kSuccess;
  }
  const bool of_ops = args.ladder || !args.sizes.empty();
  const std::vector<Job> jobs = of_ops ? op_jobs(args) : model_jobs(args);
  if (!args.roofline.empty()) {
    require_apart("--roofline", args.roofline, args.compare);
    require_writable(args.roofline);
  }
  const SavedRun earlier = args.compare.empty() ? SavedRun() : read_saved_run(args.compare);

  Hardware hardware(args.compute);
  const Compute compute = hardware.compute(true);
  const Bench bench{compute, Limits::measure(compute), args.seconds};
  BenchResults results{compute.device ? compute.device->name() : instruction_set_of(args),
                       workers_of(compute),
                       bench.limits,
                       {},
                       earlier};
  for (const Job& job : jobs) results.subjects.push_back(job(bench));
  std::erase_if(results.subjects, [](const Subject& subject) { return subject.timings.empty(); });
  // An op that no model takes a kernel's name from.
  if (results.subjects.empty() && find_op(args.filter) && args.architectures.empty())
    results.subjects.push_back(op_jobs(args)[0](bench));
  if (results.subjects.empty())
    throw UsageError(fmt::format("no kernel or layer has {} in its name", excerpt(args.filter)));

  const auto is_in_earlier = [&](const Subject& one) { return results.gain(one, one.timings.front()) > 0; };
  if (!args.compare.empty() && std::ranges::none_of(results.subjects, is_in_earlier)) {
    tell(args.compare + " timed other models, ops or sizes, so there is no gain to show");
  }
  print_result(args.json ? results_json(results) : results_text(results, of_ops || !args.filter.empty()));
  if (!args.roofline.empty()) write_file_atomically(args.roofline, roofline_svg(results));
  return kSuccess;
}

}  // namespace fluxgrad
