#include "train/bench/kernel_times.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "train/bench/demand.h"

namespace fluxgrad {
namespace {

// Such as "256x128, 512x128 to 256x512". Three inputs of different shapes tell every size of every kernel.
std::string shapes_of(const Node& node) {
  std::vector<std::string> inputs;
  for (const Var x : node.inputs) {
    if (x && x.rank() > 0 && inputs.size() < 3 && std::ranges::count(inputs, shape_text(x.shape())) == 0)
      inputs.push_back(shape_text(x.shape()));
  }
  const std::string output = shape_text(node.outputs.front().shape());
  return inputs.empty() || inputs == std::vector{output} ? output
                                                         : fmt::format("{} to {}", fmt::join(inputs, ", "), output);
}

// Calls that are timed together.
struct Group {
  std::vector<size_t> indices;  // in the schedule
  std::vector<const Node*> nodes;
  std::vector<double> samples;  // the mean time of a call, in each run

  void add(size_t index, const Node* node) {
    indices.push_back(index);
    nodes.push_back(node);
  }
  void sample(std::span<const KernelRun> runs) {
    double total = 0;
    for (const size_t index : indices) total += runs[index].seconds();
    samples.push_back(total / indices.size());
  }
  Duration duration() const { return Duration::of({samples.begin() + kWarmUps, samples.end()}); }
};

struct KernelGroups {
  Group all;
  std::map<std::string, Group> by_shape;
};

void sort_slowest_first(std::vector<Timing>& timings) {
  std::ranges::stable_sort(timings, std::greater(), &Timing::share_of_time);
}

}  // namespace

std::function<void()> waiting_run_of(Plan& plan, Device* device) {
  return [&plan, device] {
    plan.run();
    if (device) device->finish();
  };
}

Subject time_kernels(const Workload& workload, const KernelFilter& wanted, const Bench& bench) {
  std::vector<const Node*> steps;
  workload.plan.observe([&](std::span<const KernelRun> runs) {
    for (const KernelRun& run : runs) steps.push_back(run.node);
  });
  workload.run();

  Group everything;
  std::map<std::pair<std::string, bool>, KernelGroups> kernels;
  for (size_t i = 0; i < steps.size(); ++i) {
    everything.add(i, steps[i]);
    if (!wanted(*steps[i])) continue;
    KernelGroups& groups = kernels[{steps[i]->name, steps[i]->backward}];
    groups.all.add(i, steps[i]);
    groups.by_shape[shapes_of(*steps[i])].add(i, steps[i]);
  }
  workload.plan.observe(nullptr);
  Subject subject{workload.name};
  if (kernels.empty()) return subject;

  // The whole is timed apart, since looking at the clock after each kernel slows it.
  subject.whole = time_repeatedly(workload.run, bench.seconds / 4);
  workload.plan.observe([&](std::span<const KernelRun> runs) {
    everything.sample(runs);
    for (auto& [key, groups] : kernels) {
      groups.all.sample(runs);
      for (auto& [shapes, group] : groups.by_shape) group.sample(runs);
    }
  });
  time_repeatedly(workload.run, bench.seconds * 3 / 4);
  workload.plan.observe(nullptr);

  const Demands demands(steps, workload.outputs);
  const double total_s = everything.duration().median_s * steps.size();
  const auto timing_of = [&](const Group& group, const std::string& shapes) {
    const Node& first = *group.nodes.front();
    const Demand demand = demands.of(group.nodes, workers_of(bench.compute));
    Timing timing{.kernel = first.name,
                  .pass = first.backward ? "backward" : "forward",
                  .shapes = shapes,
                  .calls = std::ssize(group.nodes),
                  .duration = group.duration(),
                  .flops = static_cast<double>(demand.work.flops),
                  .bytes = demand.bytes,
                  .bound = bench.limits.bound_on(demand)};
    timing.share_of_time = timing.duration.median_s * timing.calls / total_s;
    for (const Node* node : group.nodes) timing.layers.emplace(node->layer);
    timing.layers.erase("");
    return timing;
  };
  for (const auto& [key, groups] : kernels) {
    Timing& timing = subject.timings.emplace_back(timing_of(groups.all, ""));
    // Each shape has a bound of its own. The cause named is that of most of the time.
    std::map<std::string_view, double> by_cause;
    timing.bound.seconds = 0;
    for (const auto& [shapes, group] : groups.by_shape) {
      const Timing& part = timing.by_shape.emplace_back(timing_of(group, shapes));
      timing.bound.seconds += part.bound.seconds * part.calls / timing.calls;
      by_cause[part.bound.cause] += part.share_of_time;
    }
    timing.bound.cause = std::ranges::max_element(by_cause, {}, [](const auto& one) { return one.second; })->first;
    sort_slowest_first(timing.by_shape);
  }
  sort_slowest_first(subject.timings);
  return subject;
}

}  // namespace fluxgrad
