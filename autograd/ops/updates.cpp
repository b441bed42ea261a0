#include "autograd/ops/updates.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/elementwise.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/map.h"

namespace fluxgrad {

void assign(Var target, Var value) {
  require(value.shape() == target.shape(), "assign", "needs equal shapes", {target, value});
  if (value.value()->buffer == target.value()->buffer)
    value = map(kernels::Formula::copy, {value});  // they may overlap
  assign(target, kernels::Formula::copy, {value});
}

void assign(Var target, kernels::Formula formula, const Vars& operands) {
  Vars stretched;
  std::vector<Layout> layouts;
  for (const Var x : operands) {
    require(x.value() == target.value() || x.value()->buffer != target.value()->buffer, "assign",
            "needs operands that do not overlap the target", {target, x});
    layouts.push_back(stretched.emplace_back(broadcast_to(x, target.shape())).layout());
  }
  stretched.resize(kernels::kMapInputs);
  const auto kernel = [formula, space = kernels::map_space(layouts, target.layout())]<class T>(Call<T> call) {
    call.launch(kernels::Map<T>{formula, space, {call.in(0), call.in(1), call.in(2)}, call.out()});
  };
  record({.name = "assign",
          .inputs = stretched,
          .updates = {target},
          .work = work_of(formula) * target.size(),
          .kernel = kernel});
}

void adamw_step(const AdamWState& state, Var grad, Var grad_scale, Var rate, Var step,
                const kernels::AdamWSettings& settings) {
  const Vars targets{state.weights, state.mean, state.mean_square};
  for (const Var target : targets) {
    require(target.shape() == grad.shape() && target.layout().is_dense(), "adamw_step",
            "needs dense weights and moments shaped as the gradient", {target, grad});
  }
  require(grad_scale.size() == 1 && rate.size() == 1 && step.size() == 1, "adamw_step",
          "needs one number each for the scale, the rate and the step", {grad_scale, rate, step});
  const auto kernel = [settings, count = grad.size()]<class T>(Call<T> call) {
    call.launch(kernels::AdamW<T>{settings, count, call.in(0), call.in(1), call.in(2), call.in(3), call.out(0),
                                  call.out(1), call.out(2)});
  };
  record({.name = "adamw_step",
          .inputs = {contiguous(grad), grad_scale, rate, step},
          .updates = targets,
          .work = {15 * grad.size()},
          .kernel = kernel});
}

}  // namespace fluxgrad
