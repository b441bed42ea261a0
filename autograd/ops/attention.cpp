#include "autograd/ops/attention.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/fused.h"
#include "tensor/kernels/attention.h"

namespace fluxgrad {

Var attention(Var q, Var k, Var v, int64_t heads) {
  require(q.rank() == 3 && k.shape() == q.shape() && v.shape() == q.shape() && heads > 0 && q.size(2) % heads == 0,
          "attention",
          "needs q, k and v [rows, length, width], with a width that " + std::to_string(heads) + " heads divide",
          {q, k, v});
  const Vars inputs{as_rows(q), as_rows(k), as_rows(v)};
  const int64_t sequences = q.size(0), length = q.size(1), head_width = q.size(2) / heads;
  const int64_t scratch = kernels::attention_scratch_size(length, head_width);
  const int64_t scores = sequences * heads * length * length;
  const std::array<int64_t, 3> strides{row_stride(inputs[0]), row_stride(inputs[1]), row_stride(inputs[2])};
  const auto attention_inputs = [=]<class T>(Call<T> call) {
    return kernels::AttentionInputs<T>{sequences,
                                       length,
                                       heads,
                                       head_width,
                                       {call.in(0), strides[0]},
                                       {call.in(1), strides[1]},
                                       {call.in(2), strides[2]}};
  };

  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Attention<T>{attention_inputs(call), call.out(0), call.out(1), call.scratch()});
  };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::AttentionBackward<T>{attention_inputs(call), call.in(3), call.in(4), call.in(5), call.out(0),
                                              call.out(1), call.out(2), call.scratch()});
  };
  const auto gradient = [=](const Backward& back) {
    return input_gradients("attention_backward", inputs, {back.grad, back.outputs[0], back.outputs[1]}, scratch,
                           backward_kernel, kernels::Work{10 * head_width + 1, 1} * scores);
  };
  return record({.name = "attention",
                 .inputs = inputs,
                 .results = {q.shape()},
                 .saved = {{sequences, heads, length}},
                 .scratch = scratch,
                 .work = kernels::Work{4 * head_width + 3, 1} * scores,
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace fluxgrad
