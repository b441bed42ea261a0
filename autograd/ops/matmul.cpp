#include "autograd/ops/matmul.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/reductions.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/gemm.h"

namespace fluxgrad {
namespace {

// The strides of x[rows, columns] or x[batches, rows, columns].
struct Strides {
  int64_t batch = 0, row = 0, column = 0;

  explicit Strides(Var x) {
    if (!x) return;
    const Shape& strides = x.layout().strides;
    batch = x.rank() == 3 ? strides[0] : 0;
    row = strides[x.rank() - 2];
    column = strides[x.rank() - 1];
  }
  template <class T>
  kernels::Matrix<const T> of(const T* data) const {
    return {data, row, column};
  }
};

Var pack(Var b) {
  const int64_t k = b.size(0), n = b.size(1);
  const auto kernel = [=, strides = Strides(b)]<class T>(Call<T> call) {
    call.launch(kernels::Pack<T>{n, k, strides.of(call.in(0)), call.out()});
  };
  return record({.name = "pack",
                 .inputs = {b},
                 .results = {{kernels::packed_size(n, k)}},
                 .kernel = kernel,
                 .gradient = no_gradient});
}

// The operands of Gemm, as matrices or as one batch of them. b comes transposed where it is a layer's weight, so that
// its gradient is made in the weight's own layout.
struct Product {
  const char* name;
  Var a, b;
  bool b_transposed = false;
  Var bias, addend;
  Activation activation = Activation::none;
  Packing packing = Packing::beforehand;
};

Var multiply(const Product& product) {
  const Var a = product.a, b = product.b_transposed ? transpose(product.b) : product.b;
  const int64_t m = a.size(-2), k = a.size(-1), n = b.size(-1), batches = a.size() / (m * k);
  const bool packs = product.packing == Packing::beforehand && b.rank() == 2 && !Graph::current().device();
  const Var packed = packs ? Graph::current().prepared(b, [b] { return pack(b); }) : Var();
  const Shape shape = with_size(a.shape(), -1, n);
  const bool activates = product.activation != Activation::none;

  const auto kernel = [=, a_strides = Strides(a), b_strides = Strides(b), addend_strides = Strides(product.addend),
                       activation = formula_of(product.activation)]<class T>(Call<T> call) {
    call.launch(kernels::Gemm<T>{.m = m,
                                 .n = n,
                                 .k = k,
                                 .a = a_strides.of(call.in(0)),
                                 .b = b_strides.of(call.in(1)),
                                 .packed_b = call.in(4),
                                 .bias = call.in(2),
                                 .addend = addend_strides.of(call.in(3)),
                                 .activation = activation,
                                 .out = {call.out(0), n},
                                 .pre_activation = activates ? call.out(1) : nullptr,
                                 .batches = batches,
                                 .a_batch_stride = a_strides.batch,
                                 .b_batch_stride = b_strides.batch,
                                 .out_batch_stride = m * n});
  };
  const auto gradient = [=](const Backward& back) {
    const Var grad = activation_gradient(product.activation, back.grad, back.outputs.back(), back.outputs[0]);
    return Vars{matmul(grad, transpose(b)),
                product.b_transposed ? matmul(transpose(grad), a) : matmul(transpose(a), grad),
                product.bias ? sum_to(grad, {n}) : Var(), grad};
  };
  return record({.name = product.name,
                 .inputs = {a, product.b, product.bias, product.addend, packed},
                 .results = {shape},
                 .saved = std::vector<Shape>(activates ? 1 : 0, shape),
                 .work = (kernels::Work{2 * k} + work_of(formula_of(product.activation))) * element_count(shape),
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace

Var matmul(Var a, Var b, Packing packing) {
  require(a.rank() >= 2 && b.rank() >= 2 && a.size(-1) == b.size(-2), "matmul", "needs [..., m, k] and [..., k, n]",
          {a, b});
  const Shape shape = with_size(a.shape(), -1, b.size(-1));
  if (b.rank() == 2)
    return reshape(multiply({.name = "matmul", .a = reshape(a, {-1, a.size(-1)}), .b = b, .packing = packing}), shape);
  require(with_size(b.shape(), -2, a.size(-2)) == shape, "matmul", "needs the same leading axes", {a, b});
  const auto as_batch = [](Var x) { return reshape(x, {-1, x.size(-2), x.size(-1)}); };
  return reshape(multiply({"matmul", as_batch(a), as_batch(b)}), shape);
}

Var linear(Var x, Var weight, Var bias, Activation activation, Var addend) {
  require(x.rank() >= 1 && weight.rank() == 2 && x.size(-1) == weight.size(1), "linear",
          "needs x [..., in] and a weight [out, in]", {x, weight});
  const Shape shape = with_size(x.shape(), -1, weight.size(0));
  require(!bias || bias.shape() == Shape{weight.size(0)}, "linear", "needs a weight [out, in] and a bias [out]",
          {weight, bias});
  require(!addend || addend.shape() == shape, "linear", "needs an addend of " + to_string(shape), {addend});
  return reshape(multiply({.name = "linear",
                           .a = reshape(x, {-1, x.size(-1)}),
                           .b = weight,
                           .b_transposed = true,
                           .bias = contiguous(bias),
                           .addend = addend ? as_rows(addend) : addend,
                           .activation = activation}),
                 shape);
}

std::optional<std::pair<Var, Var>> factors_of(Var x) {
  const Node* node = x.value()->origin;
  if (node == nullptr || node->name != "matmul" || x.rank() != 2) return std::nullopt;
  return std::pair(node->inputs[0], node->inputs[1]);
}

}  // namespace fluxgrad
