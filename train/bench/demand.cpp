#include "train/bench/demand.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fluxgrad {
namespace {

// A broadcast is read once.
double bytes_of(Var x) {
  double bytes = sizeof(float);
  for (int axis = 0; axis < x.rank(); ++axis) bytes *= x.layout().strides[axis] == 0 ? 1 : x.size(axis);
  return bytes;
}

// The thread's arena holds what a task makes for itself, and each task finds it in the same place.
bool is_from_elsewhere(Var x, const Node& node) {
  const Node* origin = x.value()->origin;
  return x.value()->buffer->leaf || (origin && origin->place != node.place);
}

}  // namespace

Demands::Demands(const std::vector<const Node*>& steps, const Vars& outputs) {
  const auto note = [this](const Vars& vars) {
    for (const Var x : vars) read_.insert(x ? x.value()->buffer : nullptr);
  };
  note(outputs);
  for (const Node* node : steps) note(node->inputs);
}

std::vector<Demands::Operand> Demands::operands_of(const Node& node) const {
  std::vector<Operand> operands;
  for (const Var x : node.inputs) {
    // A product reads a weight or its packed copy, never both.
    if (x && !(x.value()->origin && x.value()->origin->name == "pack")) operands.push_back({x, bytes_of(x)});
  }
  if (node.name == "gather") operands[0].bytes = std::min(operands[0].bytes, bytes_of(node.outputs[0]));
  for (const Var x : node.outputs) {
    const Buffer* buffer = x.value()->buffer;
    // Further outputs that nothing reads are scratch space, or are left out.
    if (x.value() == node.outputs[0].value() || buffer->leaf || read_.contains(buffer)) {
      operands.push_back({x, bytes_of(x), buffer->leaf && node.name != "assign" ? 2 : 1});
    }
  }
  return operands;
}

Demand Demands::of(const std::vector<const Node*>& calls, int workers) const {
  const auto count = static_cast<double>(calls.size());
  kernels::Work work;
  double bytes = 0, own = 0, largest = 0;
  std::map<std::pair<const Buffer*, int64_t>, double> from_elsewhere;
  for (const Node* node : calls) {
    work = work + node->work;
    double of_call = 0;
    for (const auto& [x, size, moves] : operands_of(*node)) {
      bytes += moves * size;
      of_call += size;
      if (is_from_elsewhere(x, *node)) {
        from_elsewhere[{x.value()->buffer, x.layout().offset}] = size;
      } else {
        own += size / count;
      }
    }
    largest = std::max(largest, of_call);
  }
  double footprint = own;
  for (const auto& [place, size] : from_elsewhere) footprint += size / workers;
  return {{std::llround(work.flops / count), std::llround(work.transcendentals / count)},
          bytes / count,
          std::max(footprint, largest)};
}

}  // namespace fluxgrad
