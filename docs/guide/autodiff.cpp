// The program of autodiff.md: a graph of five nodes, and its gradient.
#include <cmath>
#include <cstdio>

#include "autograd/gradients.h"
#include "autograd/ops.h"
#include "autograd/plan.h"
#include "autograd/reference_run.h"

int main() try {
  using namespace fluxgrad;
  const Tensor w_cell({}, {0.5}), x_cell({}, {2});

  Graph graph;
  const Recording recording(graph);
  const Var w = variable(w_cell), x = variable(x_cell);
  const Var a = w * x;
  const Var b = tanh(a);
  const Var c = b + w;
  const Var d = c - x;
  const Var y = square(d);

  const Var slope = gradients(y, {w})[0];

  for (const Node* node : schedule(graph, {y, slope})) {
    std::printf("%-9s%-14s%8.4f\n", node->backward ? "backward" : "forward", node->name.c_str(),
                evaluate(node->outputs[0])[0]);
  }

  Plan plan(graph, {y, slope});
  for (const float value : {1.0F, 0.5F}) {
    w_cell[0] = value;
    plan.run();
    std::printf("at w = %.1f, y = %.4f and dy/dw = %.4f\n", value, plan.item(y), plan.item(slope));
  }

  ReferenceRun reference(graph, {y});
  const auto y_at = [&](double value) {
    reference.at(w, 0) = value;
    reference.run();
    return reference.at(y, 0);
  };
  const double difference = (y_at(0.5 + 1e-6) - y_at(0.5 - 1e-6)) / 2e-6;
  std::printf("a finite difference gives %.4f\n", difference);
  return std::abs(plan.item(slope) - difference) < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
