// A fourth back end for the shared formulas, whose numbers hold no value and only count what is done to them.
#include "tensor/kernels/work.h"

namespace fluxgrad::kernels {
namespace counting {
namespace {

thread_local Work tally;

struct Real {
  Real(double /*value*/ = 0) {}
};

Real spend(Work work) {
  tally = tally + work;
  return {};
}

// NOLINTBEGIN(readability-named-parameter): no operand is read
Real operator+(Real, Real) { return spend({1}); }
Real operator-(Real, Real) { return spend({1}); }
Real operator*(Real, Real) { return spend({1}); }
Real operator/(Real, Real) { return spend({1}); }
Real operator-(Real) { return spend({1}); }
Real operator<(Real, Real) { return spend({1}); }
Real operator>(Real, Real) { return spend({1}); }
Real operator==(Real, Real) { return spend({1}); }
Real select(Real, Real, Real) { return {}; }
Real isnan(Real) { return {}; }
Real fma(Real, Real, Real) { return spend({2}); }
Real abs(Real) { return spend({1}); }
Real sqrt(Real) { return spend({1}); }
Real exp(Real) { return spend({0, 1}); }
// NOLINTEND(readability-named-parameter)
constexpr auto expm1 = exp, log = exp, log1p_of_fraction = exp, tanh = exp,  // NOLINT(readability-identifier-naming)
    asinh = exp, normal_cdf = exp;                                           // NOLINT(readability-identifier-naming)

#define FLUXGRAD_INLINE inline
#include "tensor/kernels/formulas.inc"
#include "tensor/kernels/recurrent_cells.inc"
#undef FLUXGRAD_INLINE

template <class Function>
Work count(const Function& function) {
  tally = {};
  function();
  return tally;
}

}  // namespace
}  // namespace counting

Work work_of(Formula formula) {
#define X(name, operands) &counting::apply<Formula::name>,
  static constexpr counting::Real (*kFormulas[])(counting::Real, counting::Real,
                                                 counting::Real) = {FLUXGRAD_FORMULAS(X)};
#undef X
  return counting::count([=] { kFormulas[static_cast<int>(formula)]({}, {}, {}); });
}

Work forward_work_of(Cell cell) {
  counting::Gates gates;
  counting::Real c;
  return counting::count([&] { cell_forward(cell, gates, c); });
}

Work backward_work_of(Cell cell) {
  counting::Real c_grad;
  return counting::count([&] { cell_backward(cell, {}, {}, {}, {}, c_grad); });
}

}  // namespace fluxgrad::kernels
