#include "train/bench/op_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "autograd/reference_run.h"
#include "models/settings.h"
#include "train/bench/demand.h"
#include "train/bench/kernel_times.h"
#include "train/bench/vendor.h"

namespace fluxgrad {
namespace {

constexpr double kMostFloats = 1 << 28;  // of operands, and again of results, over all the threads
// Past these the reference and the simple ops take minutes.
constexpr int64_t kLongestOnLadder = 4096;
constexpr double kMostFlopsOnLadder = 2e10;

std::string name_of(const OpEntry& entry, const Shape& sizes) {
  std::vector<std::string> parts;
  parts.reserve(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) parts.push_back(fmt::format("{}={}", entry.size_names[i], sizes[i]));
  return fmt::format("{} with {}", entry.name, fmt::join(parts, ", "));
}

[[noreturn]] void refuse_size() { throw UsageError("at these sizes and threads the arrays would take over 1 GB"); }

double floats_in(const Shape& shape) { return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()); }

OpCase checked_case(const OpEntry& entry, const Shape& sizes, int copies) {
  if (sizes.size() != entry.size_names.size()) {
    throw UsageError(fmt::format("{} takes the sizes {}", entry.name, fmt::join(entry.size_names, ",")));
  }
  OpCase op_case = entry.at(sizes);
  double floats = 0;
  for (const OpInput& input : op_case.inputs) floats += copies * floats_in(input.shape);
  if (floats > kMostFloats) refuse_size();
  // Recording alone allocates no results, so it can find their size, and whether the op takes these sizes.
  Graph graph;
  const Recording recording(graph);
  Vars inputs;
  for (const OpInput& input : op_case.inputs) inputs.push_back(variable(Tensor(input.shape)));
  try {
    if (copies * floats_in(op_case.op(inputs).shape()) > kMostFloats) refuse_size();
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  return op_case;
}

bool is_of_the_op(const Node& node) { return node.layer != RecordedOp::kObjectiveLayer; }

bool fits_in_memory(const RecordedOp& recorded, int copies) {
  const MemoryMap map = map_memory(schedule(recorded.graph, recorded.all_outputs), recorded.all_outputs, true);
  return map.shared_size + copies * static_cast<double>(map.thread_size) <= 2 * kMostFloats;
}

// One pass of an op, as each rung takes it.
class LadderPass {
 public:
  LadderPass(const OpCase& op_case, bool with_backward, const Bench& bench)
      : with_backward_(with_backward),
        bench_(bench),
        recorded_(op_case, op_case.op),
        outputs_(outputs_of(recorded_)),
        reference_(recorded_.graph, outputs_) {
    std::vector<const Node*> steps = schedule(recorded_.graph, outputs_);
    std::erase_if(steps, [](const Node* node) { return !is_of_the_op(*node); });
    for (const Node* node : steps) demand_.work = demand_.work + node->work;
    if (demand_.work.flops > kMostFlopsOnLadder) throw UsageError("at these sizes the reference would take minutes");
    for (const Vars* vars : {&recorded_.inputs, &outputs_}) {
      for (const Var x : *vars) demand_.bytes += sizeof(float) * static_cast<double>(x.size());
    }
    demand_.footprint = demand_.bytes;
  }

  // First, since the other rungs are checked against it. It keeps to one thread of the CPU.
  Timing reference() {
    return rung("reference", [this] { reference_.run(); });
  }

  Timing engine(const char* name, const RecordedOp& recorded) {
    Plan plan(recorded.graph, with_backward_ ? recorded.all_outputs : recorded.all_results, bench_.compute.pool);
    Timing timing = rung(name, waiting_run_of(plan, bench_.compute.device));
    std::vector<Tensor> results;
    for (const Var output : outputs_of(recorded)) results.push_back(plan.copy(output));
    timing.error = error_of(results);
    return timing;
  }

  Timing vendor(const std::vector<VendorCopy>& copies) {
    Timing timing = rung(copies[0].kernel.name, [&] {
      run_tasks(bench_.compute.pool, std::ssize(copies), [&](int64_t i, int /*thread*/) {
        with_backward_ ? copies[i].kernel.forward_and_backward() : copies[i].kernel.forward();
      });
    });
    if (with_backward_ && copies[0].kernel.collect_grads) copies[0].kernel.collect_grads();
    timing.error = error_of({copies[0].outputs.end() - std::ssize(outputs_), copies[0].outputs.end()});
    return timing;
  }

 private:
  Vars outputs_of(const RecordedOp& recorded) const {
    return with_backward_ ? recorded.outputs : Vars{recorded.outputs.back()};
  }

  Timing rung(std::string name, const std::function<void()>& run) const {
    return {.kernel = std::move(name),
            .pass = with_backward_ ? "both" : "forward",
            .duration = time_repeatedly(run, bench_.seconds / 8),
            .flops = static_cast<double>(demand_.work.flops),
            .bytes = demand_.bytes,
            .bound = bench_.limits.bound_on(demand_)};
  }

  double error_of(const std::vector<Tensor>& results) {
    double worst = 0;
    for (size_t i = 0; i < results.size(); ++i) {
      double largest = 1e-30, error = 0;
      for (int64_t j = 0; j < results[i].size(); ++j) {
        const double expected = reference_.at(outputs_[i], j), difference = std::abs(results[i][j] - expected);
        largest = std::max(largest, std::abs(expected));
        error = std::isnan(difference) ? INFINITY : std::max(error, difference);
      }
      worst = std::max(worst, error / largest);
    }
    return worst;
  }

  bool with_backward_;
  const Bench& bench_;
  RecordedOp recorded_;
  Vars outputs_;
  ReferenceRun reference_;
  Demand demand_;
};

}  // namespace

Subject time_op(const OpEntry& entry, const Shape& sizes, const Bench& bench) {
  const int copies = workers_of(bench.compute);
  const OpCase op_case = checked_case(entry, sizes, copies);
  const RecordedOp recorded(op_case, op_case.op, bench.compute.device, copies);
  if (!fits_in_memory(recorded, copies)) refuse_size();
  Plan plan(recorded.graph, recorded.all_outputs, bench.compute.pool);
  return time_kernels({name_of(entry, sizes), plan, recorded.all_outputs, waiting_run_of(plan, bench.compute.device)},
                      is_of_the_op, bench);
}

Subject time_ladder(const OpEntry& entry, const Shape& sizes, const Bench& bench, const std::string& instruction_set) {
  const int copies = workers_of(bench.compute);
  const OpCase op_case = checked_case(entry, sizes, copies);
  if (!op_case.composed) throw UsageError(entry.name + " is not fused, and so has no ladder");
  if (std::ranges::max(sizes) > kLongestOnLadder) {
    throw UsageError(fmt::format("a ladder takes sizes of up to {}", kLongestOnLadder));
  }
  LadderPass passes[] = {{op_case, false, bench}, {op_case, true, bench}};
  const RecordedOp fused(op_case, op_case.op, bench.compute.device, copies);
  const RecordedOp composed(op_case, op_case.composed, bench.compute.device, copies);
  Subject subject{"the ladder of " + name_of(entry, sizes)};
  const bool composes = fits_in_memory(composed, copies);
  if (!composes) subject.notes.emplace_back("the simple ops would take over 2 GB");

  const std::vector<VendorCopy> vendor =
      vendor_copies(entry.name, sizes, fused, bench.compute, instruction_set, subject.notes);
  for (LadderPass& pass : passes) {
    subject.timings.push_back(pass.reference());
    if (composes) subject.timings.push_back(pass.engine("simple ops", composed));
    subject.timings.push_back(pass.engine("fused", fused));
    if (!vendor.empty()) subject.timings.push_back(pass.vendor(vendor));
  }
  return subject;
}

}  // namespace fluxgrad
