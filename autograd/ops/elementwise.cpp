#include "autograd/ops/elementwise.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/map.h"

namespace fluxgrad {
namespace {

using kernels::Formula;

struct ActivationRule {
  Formula forward, backward;
  bool from_output;
};

const ActivationRule& rule_of(Activation activation) {
  static constexpr ActivationRule kRules[] = {{Formula::copy, Formula::copy, true},
                                              {Formula::tanh, Formula::tanh_backward, true},
                                              {Formula::sigmoid, Formula::sigmoid_backward, true},
                                              {Formula::relu, Formula::relu_backward, true},
                                              {Formula::silu, Formula::silu_backward, false},
                                              {Formula::gelu, Formula::gelu_backward, false},
                                              {Formula::softplus, Formula::softplus_backward, true}};
  return kRules[static_cast<int>(activation)];
}

// The gradient goes to a where it won, else to b.
Vars route(Var grad, Var a_won) { return {where(a_won, grad, 0), where(a_won, 0, grad)}; }

}  // namespace

Var map(Formula formula, const Vars& inputs, GradientRule gradient) {
  std::optional<Shape> shape = Shape{};
  for (const Var x : inputs) {
    shape = broadcast_shapes(*shape, x.shape());
    require(shape.has_value(), name_of(formula), "needs shapes that broadcast", inputs);
  }
  Vars stretched;
  std::vector<Layout> layouts;
  for (const Var x : inputs) layouts.push_back(stretched.emplace_back(broadcast_to(x, *shape)).layout());
  stretched.resize(kernels::kMapInputs);
  const kernels::MapSpace space = kernels::map_space(layouts, Layout::dense(*shape));
  const auto kernel = [formula, space]<class T>(Call<T> call) {
    call.launch(kernels::Map<T>{formula, space, {call.in(0), call.in(1), call.in(2)}, call.out()});
  };
  return record({.name = name_of(formula),
                 .inputs = stretched,
                 .results = {*shape},
                 .work = work_of(formula) * element_count(*shape),
                 .kernel = kernel,
                 .gradient = std::move(gradient)});
}

Var operator+(Operand a, Operand b) {
  return map(Formula::add, {a, b}, [](const Backward& back) { return Vars{back.grad, back.grad}; });
}

Var operator-(Operand a, Operand b) {
  return map(Formula::subtract, {a, b}, [](const Backward& back) { return Vars{back.grad, -back.grad}; });
}

Var operator*(Operand a, Operand b) {
  return map(Formula::multiply, {a, b}, [=](const Backward& back) { return Vars{back.grad * b, back.grad * a}; });
}

Var operator/(Operand a, Operand b) {
  return map(Formula::divide, {a, b}, [=](const Backward& back) {
    const Var a_grad = back.grad / b;
    return Vars{a_grad, -(a_grad * back.outputs[0])};
  });
}

Var operator-(Var x) {
  return map(Formula::negate, {x}, [](const Backward& back) { return Vars{-back.grad}; });
}

Var maximum(Operand a, Operand b) {
  return map(Formula::maximum, {a, b}, [=](const Backward& back) { return route(back.grad, greater(a, b)); });
}

Var minimum(Operand a, Operand b) {
  return map(Formula::minimum, {a, b}, [=](const Backward& back) { return route(back.grad, greater(b, a)); });
}

Var greater(Operand a, Operand b) { return map(Formula::greater, {a, b}, no_gradient); }

Var equal(Operand a, Operand b) { return map(Formula::equal, {a, b}, no_gradient); }

Var where(Var condition, Operand yes, Operand no) {
  return map(Formula::where, {condition, yes, no}, [=](const Backward& back) {
    const Vars grads = route(back.grad, condition);
    return Vars{{}, grads[0], grads[1]};
  });
}

Var multiply_add(Operand a, Operand b, Operand c) {
  return map(Formula::multiply_add, {a, b, c}, [=](const Backward& back) {
    return Vars{back.grad * b, back.grad * a, back.grad};
  });
}

Var silu_gate(Var x, Var gate) {
  return map(Formula::silu_gate, {x, gate}, [=](const Backward& back) {
    return Vars{silu_gate(back.grad, gate), map(Formula::silu_gate_backward, {back.grad, x, gate})};
  });
}

Var square(Var x) {
  return map(Formula::square, {x}, [=](const Backward& back) { return Vars{back.grad * 2 * x}; });
}

Var sqrt(Var x) {
  return map(Formula::sqrt, {x}, [](const Backward& back) { return Vars{back.grad / (2 * back.outputs[0])}; });
}

Var abs(Var x) {
  return map(Formula::abs, {x}, [=](const Backward& back) { return Vars{map(Formula::abs_backward, {back.grad, x})}; });
}

Var exp(Var x) {
  return map(Formula::exp, {x}, [](const Backward& back) { return Vars{back.grad * back.outputs[0]}; });
}

Var expm1(Var x) {
  return map(Formula::expm1, {x}, [=](const Backward& back) { return Vars{back.grad * exp(x)}; });
}

Var log(Var x) {
  return map(Formula::log, {x}, [=](const Backward& back) { return Vars{back.grad / x}; });
}

Var asinh(Var x) {
  return map(Formula::asinh, {x}, [=](const Backward& back) { return Vars{back.grad / sqrt(square(x) + 1)}; });
}

Formula formula_of(Activation activation) { return rule_of(activation).forward; }

Var activation_gradient(Activation activation, Var grad, Var x, Var y) {
  if (activation == Activation::none) return grad;
  const ActivationRule& rule = rule_of(activation);
  return map(rule.backward, {grad, rule.from_output ? y : x});
}

Var activate(Var x, Activation activation) {
  if (activation == Activation::none) return x;
  return map(formula_of(activation), {x}, [=](const Backward& back) {
    return Vars{activation_gradient(activation, back.grad, x, back.outputs[0])};
  });
}

}  // namespace fluxgrad
