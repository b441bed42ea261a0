#include "train/bench/model_step.h"

#include <fmt/core.h>

#include "autograd/ops/views.h"
#include "physics/synthetic.h"

namespace fluxgrad {
namespace {

std::string name_of(const FitOptions& options, std::string_view job) {
  return fmt::format("{}, {} of {} rows at {} points", options.architecture, job, options.recipe.batch, options.points);
}

}  // namespace

ModelStep::ModelStep(const FitOptions& options, Compute compute)
    : rows(synthesize(options.recipe.batch, options.points, 0)),
      network(std::make_shared<LiveNetwork>(
          Model{.architecture = options.architecture, .settings = options.settings, .points = options.points}, 0)),
      data(*network, rows.size(), true),
      optimizer(network->parameters(), options.recipe.optimizer),
      // Low enough that thousands of steps on one batch change little.
      inputs(first_rows_step(network->network(), rows.size(), 1e-5)) {
  // A law cannot be fitted to a small batch.
  network->network().fit_fixed(synthesize(256, options.points, 0));
  data.fill(rows, 0);
  step.emplace(*network, data, optimizer, StepOptions{rows.size(), network->network().phase(1), 0.01, 0}, compute);
}

void ModelStep::take() {
  step->run({&inputs, 1});
  step->gradient_norm(0);
  ++inputs.step;
}

Subject time_training(const FitOptions& options, const KernelFilter& wanted, const Bench& bench) {
  ModelStep model(options, bench.compute);
  const std::string job = fmt::format("{} step", name_of(options.recipe.optimizer));
  return time_kernels({name_of(options, job), model.step->plan(), {}, [&] { model.take(); }}, wanted, bench);
}

Subject time_prediction(const FitOptions& options, const KernelFilter& wanted, const Bench& bench) {
  const ModelStep model(options, bench.compute);
  const Network& network = model.network->network();
  const int64_t rows = model.rows.size();
  Graph graph(Graph::Purpose::inference, bench.compute.device);
  const Recording recording(graph);
  Vars results;
  for_each_shard(rows, graph.device() ? rows : network.shard_rows(), [&](Shard shard) {
    const auto its_rows = [&](Var x) { return slice(x, 0, shard.first_row, shard.rows); };
    results.push_back(network.forward(model.data.variables().transformed(its_rows), nullptr).log_loss);
  });
  Plan plan(graph, results, bench.compute.pool);
  return time_kernels({name_of(options, "prediction"), plan, results, waiting_run_of(plan, graph.device())}, wanted,
                      bench);
}

}  // namespace fluxgrad
