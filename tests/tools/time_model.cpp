// Times a training step and a prediction as tests/twins/bench.py does for PyTorch, and prints JSON.
#include "benchmark.h"
#include "models/network_estimator.h"
#include "timing.h"

namespace fluxgrad {
namespace {

double training_ms(Benchmark& benchmark) {
  if (benchmark.takes_steps) return median_ms([&] { benchmark.take_step(); }, benchmark.seconds);
  constexpr int64_t kBatchesInAFit = 100;
  const Rows rows = synthesize(kBatchesInAFit * benchmark.rows.size(), benchmark.rows.points, 0);
  return median_ms([&] { benchmark.network->network().fit_fixed(rows); }, benchmark.seconds);
}

void time_model(Benchmark& benchmark) {
  const double train_ms = training_ms(benchmark);
  NetworkEstimator estimator(benchmark.network, benchmark.compute);
  const double predict_ms = median_ms([&] { estimator.estimate(benchmark.rows); }, benchmark.seconds / 3);
  fmt::print("{{\"train_ms\": {:.4f}, \"predict_ms\": {:.4f}}}\n", train_ms, predict_ms);
}

}  // namespace
}  // namespace fluxgrad

int main(int argc, char** argv) { return fluxgrad::Benchmark::main(argc, argv, fluxgrad::time_model); }
