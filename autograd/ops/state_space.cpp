#include "autograd/ops/state_space.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/fused.h"
#include "tensor/kernels/depthwise_conv.h"
#include "tensor/kernels/scan.h"

namespace fluxgrad {

Var causal_conv_silu(Var x, Var weight, Var bias) {
  require(x.rank() == 3 && weight.rank() == 2 && weight.size(0) == x.size(2) && bias.shape() == Shape{x.size(2)},
          "causal_conv_silu", "needs x [rows, length, channels], a weight [channels, taps] and a bias [channels]",
          {x, weight, bias});
  require(weight.size(1) <= kernels::kMostDepthwiseTaps, "causal_conv_silu", "takes 16 taps at most", {weight});
  const kernels::DepthwiseSizes sizes{x.size(0), x.size(1), x.size(2), weight.size(1)};
  const Vars inputs{as_rows(x), contiguous(transpose(weight)), contiguous(bias)};
  const int64_t stride = row_stride(inputs[0]);

  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::CausalConvSilu<T>{sizes, {call.in(0), stride}, call.in(1), call.in(2), call.out()});
  };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::CausalConvSiluBackward<T>{
        sizes, {call.in(0), stride}, call.in(1), call.in(2), call.in(3), call.out(0), call.out(1), call.out(2)});
  };
  const auto gradient = [=](const Backward& back) {
    return input_gradients("causal_conv_silu_backward", inputs, {back.grad}, 0, backward_kernel,
                           (kernels::Work{6 * sizes.taps} + work_of(kernels::Formula::silu_backward)) * x.size());
  };
  return record({.name = "causal_conv_silu",
                 .inputs = inputs,
                 .results = {x.shape()},
                 .work = (kernels::Work{2 * sizes.taps} + work_of(kernels::Formula::silu)) * x.size(),
                 .kernel = kernel,
                 .gradient = gradient});
}

Var selective_scan(Var x, Var dt, Var a, Var b, Var c, Var d) {
  require(
      x.rank() == 3 && dt.shape() == x.shape() && a.rank() == 2 && a.size(0) == x.size(2) &&
          b.shape() == with_size(x.shape(), 2, a.size(1)) && c.shape() == b.shape() && d.shape() == Shape{x.size(2)},
      "selective_scan",
      "needs x and dt [rows, length, channels], a [channels, states], b and c [rows, length, states] and d [channels]",
      {x, dt, a, b, c, d});
  const Vars inputs{contiguous(x), contiguous(dt), contiguous(transpose(a)), as_rows(b), as_rows(c), contiguous(d)};
  const int64_t sequences = x.size(0), length = x.size(1), channels = x.size(2), states = a.size(1);
  const int64_t b_stride = row_stride(inputs[3]), c_stride = row_stride(inputs[4]);
  const auto scan_inputs = [=]<class T>(Call<T> call) {
    return kernels::ScanInputs<T>{sequences,
                                  length,
                                  channels,
                                  states,
                                  call.in(0),
                                  call.in(1),
                                  call.in(2),
                                  {call.in(3), b_stride},
                                  {call.in(4), c_stride},
                                  call.in(5)};
  };

  const auto kernel = [=]<class T>(Call<T> call) { call.launch(kernels::Scan<T>{scan_inputs(call), call.out()}); };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::ScanBackward<T>{scan_inputs(call), call.in(6), call.out(0), call.out(1), call.out(2),
                                         call.out(3), call.out(4), call.out(5), call.scratch()});
  };
  const auto gradient = [=](const Backward& back) {
    return input_gradients("selective_scan_backward", inputs, {back.grad}, kernels::scan_scratch_size(length),
                           backward_kernel, kernels::Work{20, 1} * (x.size() * states));
  };
  return record({.name = "selective_scan",
                 .inputs = inputs,
                 .results = {x.shape()},
                 .work = kernels::Work{6, 1} * (x.size() * states),
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace fluxgrad
