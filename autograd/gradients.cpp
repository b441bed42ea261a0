#include "autograd/gradients.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "autograd/ops/checks.h"
#include "autograd/ops/elementwise.h"
#include "autograd/ops/views.h"

namespace fluxgrad {
namespace {

// The nodes that `result` comes from, in the order of recording.
std::map<int64_t, const Node*> ancestors(Var result) {
  std::map<int64_t, const Node*> found;
  for (Vars open{result}; !open.empty();) {
    const Node* node = open.back() ? open.back().value()->origin : nullptr;
    open.pop_back();
    if (node && found.emplace(node->id, node).second) open.insert(open.end(), node->inputs.begin(), node->inputs.end());
  }
  return found;
}

}  // namespace

Vars gradients(Var objective, const Vars& wrt) {
  require(objective.size() == 1, "gradients", "needs an objective of one number", {objective});

  // Only nodes that lie between wrt and the objective take part.
  std::unordered_set<const Value*> dependent;
  for (const Var x : wrt) dependent.insert(x.value());
  const auto depends = [&](Var x) { return dependent.contains(x.value()); };
  std::vector<const Node*> path;
  for (const auto& [id, node] : ancestors(objective)) {
    if (std::none_of(node->inputs.begin(), node->inputs.end(), depends)) continue;
    path.push_back(node);
    for (const Var output : node->outputs) dependent.insert(output.value());
  }

  std::unordered_map<const Value*, Var> grads{{objective.value(), full(objective.shape(), 1)}};
  std::reverse(path.begin(), path.end());
  for (const Node* node : path) {
    Backward backward{.outputs = node->outputs};
    for (const Var output : node->outputs) backward.grads.push_back(grads[output.value()]);
    backward.grad = backward.grads.front();
    if (std::none_of(backward.grads.begin(), backward.grads.end(), [](Var grad) { return bool(grad); })) continue;
    require(node->gradient != nullptr, node->name, "has no gradient rule", node->inputs);

    const InLayer layer(*node);
    const Vars input_grads = node->gradient(backward);
    for (size_t i = 0; i < input_grads.size(); ++i) {
      const Var input = node->inputs[i], grad = input_grads[i];
      if (!grad || !depends(input)) continue;
      require(grad.shape() == input.shape(), node->name, "must give an input a gradient of its shape", {input, grad});
      Var& total = grads[input.value()];
      total = total ? total + grad : grad;
    }
  }

  Vars result;
  for (const Var x : wrt) result.push_back(grads[x.value()] ? grads[x.value()] : full(x.shape(), 0));
  return result;
}

}  // namespace fluxgrad
