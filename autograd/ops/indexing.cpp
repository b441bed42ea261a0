#include "autograd/ops/indexing.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/index.h"

namespace fluxgrad {
namespace {

kernels::GatherSizes gather_sizes(const char* op, const Shape& source, int axis, Var x, Var index) {
  require(index.rank() == axis + 1 && std::equal(source.begin(), source.begin() + axis, index.shape().begin()), op,
          "needs x [outer..., length, inner...] and an index [outer..., count]", {x, index});
  require(source[axis] > 0 && source[axis] <= kMaxIndexedLength, op, "needs an axis of 1 to 2^24", {x});
  const AxisSplit sizes = split_at(source, axis);
  return {sizes.outer, sizes.length, sizes.inner, index.size(-1)};
}

}  // namespace

Var gather(Var x, int axis, Var index) {
  axis = checked_axis("gather", x, axis);
  const kernels::GatherSizes sizes = gather_sizes("gather", x.shape(), axis, x, index);
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Gather<T>{sizes, call.in(0), call.in(1), call.out()});
  };
  const auto gradient = [=](const Backward& back) { return Vars{scatter_add(back.grad, axis, index, sizes.length)}; };
  return record({.name = "gather",
                 .inputs = {contiguous(x), contiguous(index)},
                 .results = {with_size(x.shape(), axis, sizes.count)},
                 .kernel = kernel,
                 .gradient = gradient});
}

Var scatter_add(Var x, int axis, Var index, int64_t length) {
  axis = checked_axis("scatter_add", x, axis);
  const Shape shape = with_size(x.shape(), axis, length);
  const kernels::GatherSizes sizes = gather_sizes("scatter_add", shape, axis, x, index);
  require(sizes.count == x.size(axis), "scatter_add", "needs an index for each element of the axis", {x, index});
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::ScatterAdd<T>{sizes, call.in(0), call.in(1), call.out()});
  };
  const auto gradient = [=](const Backward& back) { return Vars{gather(back.grad, axis, index)}; };
  return record({.name = "scatter_add",
                 .inputs = {contiguous(x), contiguous(index)},
                 .results = {shape},
                 .work = {x.size()},
                 .kernel = kernel,
                 .gradient = gradient});
}

TopK top_k(Var x, int64_t k) {
  const int64_t width = x.size(checked_axis("top_k", x, -1)), rows = x.size() / width;
  require(k >= 1 && k <= width, "top_k", "needs k from 1 to the last axis, with k = " + std::to_string(k), {x});
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::TopK<T>{rows, width, k, call.in(0), call.out(), call.scratch()});
  };
  const Var index = record({.name = "top_k",
                            .inputs = {contiguous(x)},
                            .results = {with_size(x.shape(), -1, k)},
                            .scratch = width,
                            .kernel = kernel,
                            .gradient = no_gradient});
  return {gather(x, -1, index), index};
}

Var roll(Var x, int64_t shift) {
  const int64_t length = x.size(checked_axis("roll", x, -1));
  shift = (shift % length + length) % length;
  if (shift == 0) return x;
  const auto [head, tail] = split(x, {length - shift, shift});
  return concat({tail, head}, -1);
}

}  // namespace fluxgrad
