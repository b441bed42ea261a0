#include "autograd/ops/fourier.h"

#include <cmath>

#include "autograd/ops/checks.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/fourier.h"

namespace fluxgrad {
namespace {

Var transform(Var x, const Shape& result, int64_t rows, int64_t length, bool transposed) {
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Fourier<T>{rows, length, transposed, call.in(0), call.out(), call.scratch()});
  };
  const auto gradient = [=](const Backward& back) {
    return Vars{transform(back.grad, x.shape(), rows, length, !transposed)};
  };
  return record(
      {.name = "fourier",
       .inputs = {contiguous(x)},
       .results = {result},
       .scratch = 4 * length,
       .work = {std::llround(2.5 * rows * length * std::log2(length))},  // as is customary for a real transform
       .kernel = kernel,
       .gradient = gradient});
}

}  // namespace

Var fourier(Var x) {
  const int64_t length = x.size(checked_axis("fourier", x, -1));
  require(x.rank() < kMaxRank, "fourier", "needs room for one more axis", {x});
  Shape result = with_size(x.shape(), -1, 2);
  result.push_back(length / 2 + 1);
  return transform(x, result, x.size() / length, length, false);
}

}  // namespace fluxgrad
