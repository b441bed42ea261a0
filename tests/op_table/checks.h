#pragma once

#include <gtest/gtest.h>

#include "autograd/plan.h"
#include "autograd/reference_run.h"
#include "op_table/cases.h"

namespace fluxgrad {

// Errors count against the largest expected value, since a sum that cancels has no relative precision.
void expect_close(const std::function<double(int64_t)>& actual, ReferenceRun& reference, Var expected,
                  double tolerance);

// Forward and backward: with an allocation for each buffer, where a sanitizer sees any overrun; again over dirty
// arenas, which on a device is a replay; and forward alone, when saved results are left out.
void expect_kernels_match_reference(const OpCase& op_case, Device* device);

class OpTableTest : public testing::TestWithParam<size_t> {
 public:
  static testing::internal::ParamGenerator<size_t> cases_where(bool (*wanted)(const NamedCase&));
  static std::string name_of(const testing::TestParamInfo<size_t>& info) { return op_cases()[info.param].name; }

 protected:
  const OpCase& op_case = op_cases()[GetParam()];
};

}  // namespace fluxgrad
