#include "autograd/ops/norms.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/elementwise.h"
#include "autograd/ops/reductions.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/norm.h"

namespace fluxgrad {

Var layer_norm(Var x, Var gain, Var bias, Var residual) {
  require(x.rank() >= 1 && gain.shape() == Shape{x.size(-1)} && bias.shape() == gain.shape(), "layer_norm",
          "needs x [..., width], and a gain and a bias [width]", {x, gain, bias});
  require(!residual || residual.shape() == x.shape(), "layer_norm", "needs a residual shaped as x", {x, residual});
  const int64_t width = x.size(-1), rows = x.size() / width;
  gain = contiguous(gain);

  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::LayerNorm<T>{rows, width, static_cast<T>(kLayerNormEpsilon), call.in(0), call.in(1),
                                      call.in(2), call.in(3), call.out(0), call.out(1), call.out(2)});
  };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::LayerNormBackward<T>{rows, width, call.in(0), call.in(1), call.in(2), call.in(3), call.out(0),
                                              call.out(1), call.out(2)});
  };
  const auto gradient = [=](const Backward& back) {
    const Vars grads =
        Graph::current().record({.name = "layer_norm_backward",
                                 .inputs = {contiguous(back.grad), back.outputs[1], back.outputs[2], gain},
                                 .results = {x.shape(), {width}, {width}},
                                 .work = {11 * x.size()},
                                 .kernel = backward_kernel});
    return Vars{grads[0], grads[0], grads[1], grads[2]};
  };
  return record({.name = "layer_norm",
                 .inputs = {contiguous(x), contiguous(residual), gain, contiguous(bias)},
                 .results = {x.shape()},
                 .saved = {x.shape(), {rows}},
                 .work = {(residual ? 8 : 7) * x.size()},
                 .kernel = kernel,
                 .gradient = gradient});
}

Var softmax(Var x) {
  const int64_t width = x.size(checked_axis("softmax", x, -1)), rows = x.size() / width;
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Softmax<T>{rows, width, call.in(0), call.out()});
  };
  const auto gradient = [](const Backward& back) {
    const Var y = back.outputs[0];
    return Vars{y * (back.grad - sum(back.grad * y, -1))};
  };
  return record({.name = "softmax",
                 .inputs = {contiguous(x)},
                 .results = {x.shape()},
                 .work = kernels::Work{4, 1} * x.size(),
                 .kernel = kernel,
                 .gradient = gradient});
}

Var normalize(Var x) { return x * (1 / sqrt(maximum(sum_of_squares(x, -1), 1e-24))); }

}  // namespace fluxgrad
