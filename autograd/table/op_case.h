#pragma once

#include "autograd/graph.h"

namespace fluxgrad {

// An operand, filled with seeded values from low to high.
struct OpInput {
  Shape shape;
  float low = -2, high = 2;
};

// One use of an op.
struct OpCase {
  using Function = std::function<Var(const Vars&)>;

  std::vector<OpInput> inputs;
  Function op;
  Function composed = nullptr;  // for a fused op: the same, made of simple ones

  std::vector<Tensor> make_inputs() const;
};

// An op, a random weighted sum of its result, and that sum's gradient for each input.
struct RecordedOp {
  static constexpr std::string_view kObjectiveLayer = "objective";

  // Each copy is a task with operands of its own. The members are those of the last.
  RecordedOp(const OpCase& op_case, const OpCase::Function& op, Device* device = nullptr, int copies = 1);

  Graph graph;
  Vars inputs, outputs;  // the gradients, then the result
  Var result_grad, objective;
  Vars all_results, all_outputs;  // of every copy
};

}  // namespace fluxgrad
