#include "cli/explain/pass.h"

#include <fmt/format.h>

#include "autograd/gradients.h"
#include "autograd/ops.h"
#include "autograd/schedule.h"

namespace fluxgrad {
namespace {

Vars predicted(const Network& network, const Batch& batch) {
  Outcome outcome = network.forward(batch, nullptr);
  outcome.details.insert(outcome.details.begin(), outcome.log_loss);
  return outcome.details;
}

Vars objective_of(const Network& network, const Batch& batch) {
  Training training{Noise(Random(0), variable(Tensor(Shape{1}))), network.phase(1)};
  const Vars terms = network.forward(batch, &training).terms;
  const InLayer layer("objective");
  return {sum(stack(terms, 0))};
}

}  // namespace

Pass::Pass(const Architecture& architecture, const LiveNetwork& network, Kind kind, Device* device)
    : graph(Graph::Purpose::training, device), row(network, 1, kind == Kind::training) {
  const Recording recording(graph);
  if (kind == Kind::training && architecture.h_is_target) row.h_a_m = Tensor(row.b_t.shape());
  const Batch batch = row.variables();
  inputs = {{batch.b_t.value(), "b_t"},
            {batch.h_a_m.value(), "h_a_m"},
            {batch.freq_hz.value(), "freq_hz"},
            {batch.temp_c.value(), "temp_c"},
            {batch.h_dc_a_m.value(), "h_dc_a_m"}};
  inputs.erase(nullptr);
  for (const auto& [name, entry] : network.parameters().entries()) tensors[variable(entry.tensor).value()] = name;

  results = (kind == Kind::training ? objective_of : predicted)(network.network(), batch);
  const Vars trained = network.parameters().trained_vars();
  const InLayer last(source_of(results.front()).value()->origin->layer);
  seed = variable(Tensor(results.front().shape(), {1}));
  Vars wanted = fluxgrad::gradients(results.front() * seed, trained);
  for (size_t i = 0; i < trained.size(); ++i) {
    if (source_of(wanted[i])) gradients[tensors.at(trained[i].value())] = wanted[i];
  }
  wanted.insert(wanted.end(), results.begin(), results.end());
  kernels = schedule(graph, wanted);
}

Var source_of(Var x) {
  if (!x || x.value()->buffer->constant) return {};
  while (x.value()->origin && !x.value()->origin->kernel) x = x.value()->origin->inputs.front();
  return x;
}

std::string kernel_name(const Node& kernel) { return fmt::format("{}#{}", kernel.name, kernel.id); }

}  // namespace fluxgrad
