#include "autograd/table/op_case.h"

#include <cmath>

#include "autograd/gradients.h"
#include "autograd/ops.h"

namespace fluxgrad {

std::vector<Tensor> OpCase::make_inputs() const {
  std::vector<Tensor> tensors;
  for (const OpInput& input : inputs) {
    const Random random(tensors.size());
    const Tensor& tensor = tensors.emplace_back(input.shape);
    for (int64_t i = 0; i < tensor.size(); ++i) tensor[i] = std::lerp(input.low, input.high, random.uniform(i));
  }
  return tensors;
}

RecordedOp::RecordedOp(const OpCase& op_case, const OpCase::Function& op, Device* device, int copies)
    : graph(Graph::Purpose::training, device) {
  const Recording recording(graph);
  // As tasks, where weights are packed beforehand, as they are in training.
  graph.parallel(copies, [&](int64_t /*task*/) {
    inputs.clear();
    for (const Tensor& tensor : op_case.make_inputs()) inputs.push_back(variable(tensor));
    const Var result = all_results.emplace_back(op(inputs));
    {
      const InLayer layer(kObjectiveLayer);
      // A variable, or the gradient of a linear op would be folded while recording and escape the reference.
      result_grad = variable(OpCase{.inputs = {{result.shape(), -1, 1.5}}}.make_inputs()[0]);
      objective = sum(result * result_grad);
    }
    outputs = gradients(objective, inputs);
    outputs.push_back(result);
    all_outputs.insert(all_outputs.end(), outputs.begin(), outputs.end());
  });
}

}  // namespace fluxgrad
