#include "autograd/ops/reductions.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/elementwise.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/reduce.h"

namespace fluxgrad {
namespace {

using kernels::Reduction;

Var reduce(const char* name, Reduction reduction, Var x, int axis, GradientRule gradient) {
  const AxisSplit sizes = split_at(x.shape(), checked_axis(name, x, axis));
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Reduce<T>{reduction, sizes.outer, sizes.length, sizes.inner, call.in(0), call.out()});
  };
  return record({.name = name,
                 .inputs = {contiguous(x)},
                 .results = {with_size(x.shape(), axis, 1)},
                 .work = {(reduction == Reduction::sum_of_squares ? 2 : 1) * x.size()},
                 .kernel = kernel,
                 .gradient = std::move(gradient)});
}

Var extreme(const char* name, Reduction reduction, Var x, int axis) {
  return reduce(name, reduction, x, axis, [=](const Backward& back) {
    const Var winners = equal(x, back.outputs[0]);
    return Vars{winners * (back.grad / sum(winners, axis))};
  });
}

}  // namespace

Var sum(Var x, int axis) {
  if (x.size(checked_axis("sum", x, axis)) == 1) return x;
  return reduce("sum", Reduction::sum, x, axis,
                [=](const Backward& back) { return Vars{broadcast_to(back.grad, x.shape())}; });
}

Var sum_of_squares(Var x, int axis) {
  return reduce("sum_of_squares", Reduction::sum_of_squares, x, axis,
                [=](const Backward& back) { return Vars{back.grad * 2 * x}; });
}

Var mean(Var x, int axis) { return sum(x, axis) / static_cast<double>(x.size(checked_axis("mean", x, axis))); }
Var max(Var x, int axis) { return extreme("max", Reduction::max, x, axis); }
Var min(Var x, int axis) { return extreme("min", Reduction::min, x, axis); }

Var sum(Var x) { return reshape(sum(reshape(x, {-1}), 0), {}); }
Var sum_of_squares(Var x) { return reshape(sum_of_squares(reshape(x, {-1}), 0), {}); }
Var mean(Var x) { return sum(x) / static_cast<double>(x.size()); }

Var sum_to(Var x, const Shape& shape) {
  require(broadcast_shapes(x.shape(), shape) == x.shape(), "sum_to", "needs a broadcast of " + to_string(shape), {x});
  // The axes that the broadcast put in front are summed as one.
  Shape merged(x.shape().end() - std::ssize(shape), x.shape().end());
  if (x.shape().size() > shape.size()) {
    merged.insert(merged.begin(), -1);
    x = squeeze(sum(reshape(x, merged), 0), 0);
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (shape[axis] == 1) x = sum(x, axis);
  }
  return x;
}

}  // namespace fluxgrad
