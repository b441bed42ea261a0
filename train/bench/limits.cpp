#include "train/bench/limits.h"

#include <algorithm>

#include "autograd/node.h"
#include "tensor/kernels/probe.h"
#include "train/bench/stopwatch.h"

namespace fluxgrad {
namespace {

using kernels::ProbeKind;

constexpr int64_t kSmallest = 16 * kernels::kProbeBlock;  // 12 kB, for any first-level cache
constexpr int64_t kLargest = kSmallest << 14;             // 200 MB, shared among the threads
constexpr double kLongEnough = 1e-3, kTooSlow = 0.05;

// A probe on `count` floats of each worker.
class ProbeRun {
 public:
  ProbeRun(ProbeKind kind, int64_t count, Compute compute) : kind_(kind), count_(count), compute_(compute) {
    for (int i = 0; i < workers_of(compute); ++i) {
      arrays_.push_back(compute.device ? compute.device->allocate(count) : allocate_on_host(count));
    }
  }

  // The best of some runs, since whatever else the machine does can only slow it.
  double seconds_per_round() const {
    int64_t rounds = 1;
    double least = seconds_of(rounds);  // the first touch of the memory
    while (seconds_of(rounds) < kLongEnough) rounds *= 2;
    double spent = 0;
    for (int i = 0; i < 3 || spent < 20 * kLongEnough; ++i) {
      const double seconds = seconds_of(rounds);
      least = std::min(least, seconds / rounds);
      spent += seconds;
    }
    return least;
  }

 private:
  // Each worker keeps its own time, so that one that wakes late does not count as slow.
  double seconds_of(int64_t rounds) const {
    std::vector<double> times(arrays_.size());
    run_tasks(compute_.pool, std::ssize(arrays_), [&](int64_t task, int /*thread*/) {
      times[task] = seconds_for([&] {
        Call<float>{.device = compute_.device}.launch(
            kernels::Probe<float>{kind_, count_, rounds, arrays_[task].get()});
        if (compute_.device) compute_.device->finish();
      });
    });
    return std::ranges::min(times);
  }

  ProbeKind kind_;
  int64_t count_;
  Compute compute_;
  std::vector<std::shared_ptr<float>> arrays_;
};

// Floats a second, for counts that grow fourfold.
std::vector<std::pair<int64_t, double>> rates_up_to(int64_t most, ProbeKind kind, Compute compute) {
  std::vector<std::pair<int64_t, double>> rates;
  double seconds = 0;
  for (int64_t count = kSmallest; count <= std::max(most, kSmallest) && seconds < kTooSlow; count *= 4) {
    seconds = ProbeRun(kind, count, compute).seconds_per_round();
    rates.emplace_back(count, count / seconds);
  }
  return rates;
}

// A GPU needs a million numbers to be busy.
double best_rate(ProbeKind kind, Compute compute) {
  double best = 0;
  for (const auto& [count, rate] : rates_up_to(compute.device ? 1 << 20 : 0, kind, compute))
    best = std::max(best, rate);
  return best;
}

}  // namespace

Limits Limits::measure(Compute compute) {
  Limits limits{.share_units = !compute.device};
  for (const auto& [count, rate] : rates_up_to(kLargest / workers_of(compute), ProbeKind::stream, compute)) {
    limits.levels.push_back({sizeof(float) * static_cast<double>(count), 1.5 * sizeof(float) * rate});
  }
  // Where a small array is slower than a large one, it is the cost of starting that was measured.
  for (size_t i = limits.levels.size() - 1; i > 0; --i) {
    limits.levels[i - 1].bytes_per_s = std::max(limits.levels[i - 1].bytes_per_s, limits.levels[i].bytes_per_s);
  }
  // Last, once the clock has risen.
  limits.flops_per_s = 2 * best_rate(ProbeKind::multiply_add, compute);
  limits.transcendentals_per_s = best_rate(ProbeKind::exponential, compute);
  return limits;
}

Limits::Bound Limits::bound_on(const Demand& demand) const {
  double bytes_per_s = levels.front().bytes_per_s;
  for (const Level& level : levels) {
    if (level.footprint <= demand.footprint) bytes_per_s = level.bytes_per_s;
  }
  const double plain = demand.work.flops / flops_per_s, special = demand.work.transcendentals / transcendentals_per_s;
  const double arithmetic = share_units ? plain + special : std::max(plain, special),
               memory = demand.bytes / bytes_per_s;
  return arithmetic > memory ? Bound{arithmetic, "arithmetic"} : Bound{memory, "memory"};
}

}  // namespace fluxgrad
