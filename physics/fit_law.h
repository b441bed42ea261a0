#pragma once

#include <vector>

#include "physics/loss_law.h"
#include "physics/rows.h"
#include "tensor/cpu/thread_pool.h"

namespace fluxgrad {

// The values of `law.coefficients()` with the least squared error in ln(loss), those in `given` held fixed. What the
// rows leave open stays typical, such as alpha if they share one frequency. With no rows it is `law.complete(given)`.
// Throws std::invalid_argument for bad `given` values, and for a row that has no loss or whose B is constant.
std::vector<double> fit_law(const LossLaw& law, const Rows& rows, const NamedValues& given = {},
                            ThreadPool* pool = nullptr);

}  // namespace fluxgrad
