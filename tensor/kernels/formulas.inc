// The elementwise formulas, written once for every back end. A back end includes this file inside its namespace,
// after it defines FLUXGRAD_INLINE, the type Real, and on Real: select, isnan, fma, abs, sqrt, exp, expm1, log,
// tanh, asinh, normal_cdf and log1p_of_fraction (on [0, 1]). Each formula passes a NaN on.

FLUXGRAD_INLINE Real copy(Real x) { return x; }
FLUXGRAD_INLINE Real negate(Real x) { return -x; }
FLUXGRAD_INLINE Real square(Real x) { return x * x; }
FLUXGRAD_INLINE Real add(Real a, Real b) { return a + b; }
FLUXGRAD_INLINE Real subtract(Real a, Real b) { return a - b; }
FLUXGRAD_INLINE Real multiply(Real a, Real b) { return a * b; }
FLUXGRAD_INLINE Real divide(Real a, Real b) { return a / b; }
FLUXGRAD_INLINE Real multiply_add(Real a, Real b, Real c) { return fma(a, b, c); }
FLUXGRAD_INLINE Real move_toward(Real from, Real to, Real share) { return fma(to - from, share, from); }
FLUXGRAD_INLINE Real maximum(Real a, Real b) { return select(isnan(a), a, select(a > b, a, b)); }
FLUXGRAD_INLINE Real minimum(Real a, Real b) { return select(isnan(a), a, select(a < b, a, b)); }
FLUXGRAD_INLINE Real greater(Real a, Real b) { return select(a > b, 1, 0); }
FLUXGRAD_INLINE Real equal(Real a, Real b) { return select(a == b, 1, 0); }
FLUXGRAD_INLINE Real where(Real condition, Real yes, Real no) { return select(condition == 0, no, yes); }

FLUXGRAD_INLINE Real sigmoid(Real x) { return 1 / (1 + exp(-x)); }
FLUXGRAD_INLINE Real relu(Real x) { return select(x < 0, 0, x); }
FLUXGRAD_INLINE Real silu(Real x) { return x / (1 + exp(-x)); }
FLUXGRAD_INLINE Real gelu(Real x) { return x * normal_cdf(x); }
FLUXGRAD_INLINE Real softplus(Real x) { return relu(x) + log1p_of_fraction(exp(-abs(x))); }
FLUXGRAD_INLINE Real silu_gate(Real x, Real gate) { return x * silu(gate); }

// The gradient `g` times a slope, from the input x or, where that is cheaper, the output y.
FLUXGRAD_INLINE Real abs_backward(Real g, Real x) { return select(x > 0, g, select(x < 0, -g, 0)); }
FLUXGRAD_INLINE Real tanh_backward(Real g, Real y) { return g * fma(-y, y, 1); }
FLUXGRAD_INLINE Real sigmoid_backward(Real g, Real y) { return g * y * (1 - y); }
FLUXGRAD_INLINE Real relu_backward(Real g, Real y) { return select(y > 0, g, 0); }
FLUXGRAD_INLINE Real softplus_backward(Real g, Real y) { return -g * expm1(-y); }

FLUXGRAD_INLINE Real silu_backward(Real g, Real x) {
  const Real s = sigmoid(x);
  return g * s * fma(x, 1 - s, 1);
}

FLUXGRAD_INLINE Real gelu_backward(Real g, Real x) {
  const Real density = Real(0.3989422804014327) * exp(-0.5F * x * x);
  return g * fma(x, density, normal_cdf(x));
}

FLUXGRAD_INLINE Real silu_gate_backward(Real g, Real x, Real gate) { return silu_backward(g * x, gate); }

// formula(a, b, c), with the operands that it does not take left out.
template <Formula kFormula>
FLUXGRAD_INLINE Real apply(Real a, [[maybe_unused]] Real b, [[maybe_unused]] Real c) {
#define FLUXGRAD_OPERANDS_1 a
#define FLUXGRAD_OPERANDS_2 a, b
#define FLUXGRAD_OPERANDS_3 a, b, c
#define X(name, operands) \
  if constexpr (kFormula == Formula::name) return name(FLUXGRAD_OPERANDS_##operands);
  FLUXGRAD_FORMULAS(X)
#undef X
}
