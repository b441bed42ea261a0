#include "autograd/ops/rms_norm.h"

#include "autograd/ops.h"
#include "autograd/ops/checks.h"
#include "tensor/kernels/rms_norm.h"

namespace fluxgrad {

Var rms_norm(Var x) {
  require(x.rank() >= 1, "rms_norm", "needs x [..., width]", {x});
  const int64_t width = x.size(-1), rows = x.size() / width;
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::RmsNorm<T>{rows, width, T(kRmsNormEpsilon), call.in(0), call.out(0), call.out(1)});
  };
  const auto gradient = [](const Backward& back) {
    const Var y = back.outputs[0], scales = back.outputs[1];
    return Vars{scales * (back.grad - y * mean(back.grad * y, -1))};
  };
  return record({.name = "rms_norm",
                 .inputs = {contiguous(x)},
                 .results = {x.shape()},
                 .saved = {with_size(x.shape(), -1, 1)},
                 .work = {3 * x.size()},
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace fluxgrad
