#include "op_table/checks.h"

#include <cmath>

namespace fluxgrad {

void expect_close(const std::function<double(int64_t)>& actual, ReferenceRun& reference, Var expected,
                  double tolerance) {
  double scale = 1, worst = 0;
  for (int64_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(actual(i) - reference.at(expected, i));
    scale = std::max(scale, std::abs(reference.at(expected, i)));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  EXPECT_LE(worst, tolerance * scale);
}

void expect_kernels_match_reference(const OpCase& op_case, Device* device) {
  const RecordedOp recorded(op_case, op_case.op, device);
  ReferenceRun reference(recorded.graph, recorded.outputs);
  reference.run();
  const auto check = [&](const Vars& outputs, Plan::Mode mode, int runs) {
    Plan plan(recorded.graph, outputs, nullptr, mode);
    for (int run = 0; run < runs; ++run) plan.run();
    for (size_t i = 0; i < outputs.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "output " << i << " of " << outputs.size() << " after run " << runs);
      expect_close([tuned = plan.copy(outputs[i])](int64_t j) { return tuned[j]; }, reference, outputs[i], 1e-5);
    }
  };
  check(recorded.outputs, Plan::Mode::checking, 1);
  check(recorded.outputs, Plan::Mode::fast, 2);
  check({recorded.outputs.back()}, Plan::Mode::fast, 1);
}

testing::internal::ParamGenerator<size_t> OpTableTest::cases_where(bool (*wanted)(const NamedCase&)) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < op_cases().size(); ++i) {
    if (wanted(op_cases()[i])) indices.push_back(i);
  }
  return testing::ValuesIn(indices);
}

}  // namespace fluxgrad
