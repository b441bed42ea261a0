#include "cli/explain/values.h"

#include <fmt/core.h>

#include "autograd/plan.h"
#include "cli/explain/layers.h"
#include "train/data/npy.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {

NamedTensors values_of(const Pass& pass, const Rows& row, bool ops) {
  std::map<std::string, Var> named{{"log_loss", pass.results.front()}};
  for (const auto& [input, name] : pass.inputs) named[name] = Var(input);
  for (const Layer& layer : layers_of(pass)) {
    for (size_t i = 0; i < layer.outputs.size(); ++i) {
      named[layer.outputs.size() == 1 ? layer.name : fmt::format("{}:{}", layer.name, i)] = layer.outputs[i];
    }
    for (const Node* kernel : layer.kernels) {
      if (ops && !kernel->backward) named[layer.name + ":" + kernel_name(*kernel)] = kernel->outputs.front();
    }
  }

  Vars outputs;
  for (const auto& [name, x] : named) outputs.push_back(x);
  Plan plan(pass.graph, outputs);
  pass.row.fill(row, 0);
  plan.run();
  NamedTensors values;
  for (const auto& [name, x] : named) values[name] = plan.copy(x);
  return values;
}

void write_values(const std::string& path, const NamedTensors& values) {
  std::map<std::string, std::string> entries;
  for (const auto& [name, tensor] : values) {
    entries[name + ".npy"] = npy_bytes("<f4", tensor.shape(), std::as_bytes(tensor.read()));
  }
  write_zip_archive(path, entries);
}

}  // namespace fluxgrad
