#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fluxgrad {

// The variables that a term multiplies, in rising order. Variable 0 is always one, so all terms are equally long.
using Monomial = std::vector<int64_t>;

// Every choice of `degree` factors from the variables. The constant is first.
std::vector<Monomial> all_monomials(int64_t variables, int64_t degree);

// The terms' weights that minimise the mean squared error plus `penalty` times the squared weights, the constant's
// aside. `values` is [variables, rows], and `targets` [rows].
std::vector<double> fit_polynomial(std::span<const Monomial> terms, std::span<const float> values,
                                   std::span<const double> targets, double penalty);

}  // namespace fluxgrad
