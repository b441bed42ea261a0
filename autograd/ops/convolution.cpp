#include "autograd/ops/convolution.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/fused.h"
#include "autograd/ops/reductions.h"
#include "tensor/kernels/conv.h"
#include "tensor/kernels/reduce.h"

namespace fluxgrad {
namespace {

// Between PyTorch's [out, in, taps] and the kernels' [taps, in, out].
Var swap_ends(Var weight) { return transpose(weight, 0, 2); }

Var weight_gradient(const kernels::ConvSizes& sizes, Var x, Var grad) {
  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::ConvWeightGradient<T>{sizes, call.in(0), call.in(1), call.out(), call.scratch()});
  };
  return swap_ends(record({.name = "conv1d_weight_gradient",
                           .inputs = {x, grad},
                           .results = {{sizes.taps, sizes.inputs, sizes.outputs}},
                           .scratch = sizes.scratch_size(),
                           .work = {2 * x.size() * sizes.taps * sizes.outputs},
                           .kernel = kernel}));
}

Var convolve(const kernels::ConvSizes& sizes, Var x, Var weight, Var bias, Activation activation) {
  const auto arrange = [=] { return detach(contiguous(swap_ends(weight))); };
  const Var shared = Graph::current().prepared(swap_ends(weight), arrange);
  const Shape shape{sizes.sequences, sizes.length, sizes.outputs};

  const auto kernel = [sizes, formula = formula_of(activation)]<class T>(Call<T> call) {
    call.launch(
        kernels::Conv<T>{sizes, call.in(0), call.in(3), call.in(2), formula, call.out(0), call.out(1), call.scratch()});
  };
  const auto gradient = [=](const Backward& back) {
    const Var grad = contiguous(activation_gradient(activation, back.grad, back.outputs[1], back.outputs[0]));
    kernels::ConvSizes mirrored = sizes;
    std::swap(mirrored.inputs, mirrored.outputs);
    mirrored.lead = sizes.span() - sizes.lead;
    return Vars{convolve(mirrored, grad, flip(transpose(weight, 0, 1), 2), {}, Activation::none),
                weight_gradient(sizes, x, grad), sum_to(grad, {sizes.outputs})};
  };
  return record(
      {.name = "conv1d",
       .inputs = {x, weight, bias, shared ? shared : arrange()},
       .results = {shape},
       .saved = {shape},
       .scratch = sizes.scratch_size(),
       .work = (kernels::Work{2 * sizes.taps * sizes.inputs} + work_of(formula_of(activation))) * element_count(shape),
       .kernel = kernel,
       .gradient = gradient});
}

}  // namespace

Var conv1d(Var x, Var weight, Var bias, const ConvOptions& options) {
  require(x.rank() == 3 && weight.rank() == 3 && weight.size(1) == x.size(2) &&
              (!bias || bias.shape() == Shape{weight.size(0)}),
          "conv1d", "needs x [rows, length, in], a weight [out, in, taps] and a bias [out]", {x, weight, bias});
  require(options.dilation >= 1, "conv1d", "needs a dilation of at least 1", {x, weight});
  kernels::ConvSizes sizes{.sequences = x.size(0),
                           .length = x.size(1),
                           .inputs = x.size(2),
                           .outputs = weight.size(0),
                           .taps = weight.size(2),
                           .dilation = options.dilation,
                           .circular = options.padding == Padding::circular};
  sizes.lead = options.padding == Padding::causal ? sizes.span() : sizes.span() / 2;
  return convolve(sizes, contiguous(x), weight, contiguous(bias), options.activation);
}

Var max_pool(Var x, int64_t window) {
  require(x.rank() == 3 && window >= 1 && x.size(1) >= window, "max_pool",
          "needs x [rows, length, channels] with a length of at least " + std::to_string(window), {x});
  const int64_t length = x.size(1) / window, windows = x.size(0) * length, channels = x.size(2);
  x = contiguous(slice(x, 1, 0, length * window));

  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::Reduce<T>{kernels::Reduction::max, windows, window, channels, call.in(0), call.out()});
  };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::MaxPoolBackward<T>{windows, window, channels, call.in(0), call.in(1), call.in(2), call.out()});
  };
  const auto gradient = [=](const Backward& back) {
    return input_gradients("max_pool_backward", {x}, {back.outputs[0], back.grad}, 0, backward_kernel, {x.size()});
  };
  return record({.name = "max_pool",
                 .inputs = {x},
                 .results = {with_size(x.shape(), 1, length)},
                 .work = {x.size()},
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace fluxgrad
