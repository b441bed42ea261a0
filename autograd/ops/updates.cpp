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
  const auto kernel = [space = kernels::map_space({value.layout()}, target.layout())]<class T>(Call<T> call) {
    call.launch(kernels::Map<T>{kernels::Formula::copy, space, {call.in(0)}, call.out()});
  };
  record({.name = "assign", .inputs = {value}, .updates = {target}, .kernel = kernel});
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
