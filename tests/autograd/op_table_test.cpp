#include <cmath>

#include "op_table/checks.h"
#include "tensor/cpu/processor.h"
#include "tensor/random.h"

namespace fluxgrad {
namespace {

class OpTable : public OpTableTest {
 protected:
  void TearDown() override { use_instruction_set(instruction_sets().front()); }
};

TEST_P(OpTable, KernelsMatchTheReferenceOnEveryInstructionSet) {
  for (const std::string& instruction_set : instruction_sets()) {
    SCOPED_TRACE(instruction_set);
    use_instruction_set(instruction_set);
    expect_kernels_match_reference(op_case, nullptr);
  }
}

TEST_P(OpTable, GradientsMatchFiniteDifferences) {
  constexpr double kStep = 1e-6;
  constexpr size_t kProbes = 10;
  RecordedOp recorded(op_case, op_case.op);
  ReferenceRun backward(recorded.graph, recorded.outputs), forward(recorded.graph, {recorded.objective});
  backward.run();
  for (size_t i = 0; i < recorded.inputs.size(); ++i) {
    // Each probe moves every element, along its own random direction.
    for (size_t probe = 0; probe < kProbes; ++probe) {
      const Var x = recorded.inputs[i];
      const auto direction = [random = Random(probe)](int64_t j) { return random.uniform(j) - 0.5; };
      const auto objective_after = [&](double step) {
        for (int64_t j = 0; j < x.size(); ++j) forward.at(x, j) = backward.at(x, j) + step * direction(j);
        forward.run();
        return forward.at(recorded.objective, 0);
      };
      double slope = 0;
      for (int64_t j = 0; j < x.size(); ++j) slope += backward.at(recorded.outputs[i], j) * direction(j);
      const double difference = (objective_after(kStep) - objective_after(-kStep)) / (2 * kStep);
      ASSERT_NEAR(slope, difference, 1e-6 * (1 + std::abs(difference))) << "input " << i;
      for (int64_t j = 0; j < x.size(); ++j) forward.at(x, j) = backward.at(x, j);
    }
  }
}

class FusedOpTable : public OpTable {};

TEST_P(FusedOpTable, MatchesTheSameOfSimpleOps) {
  RecordedOp fused(op_case, op_case.op), simple(op_case, op_case.composed);
  ReferenceRun fused_run(fused.graph, fused.outputs), simple_run(simple.graph, simple.outputs);
  fused_run.run();
  simple_run.run();
  for (size_t i = 0; i < fused.outputs.size(); ++i) {
    SCOPED_TRACE("output " + std::to_string(i));
    ASSERT_EQ(fused.outputs[i].shape(), simple.outputs[i].shape());
    // Constants in a graph are float32.
    expect_close([&](int64_t j) { return fused_run.at(fused.outputs[i], j); }, simple_run, simple.outputs[i], 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(, OpTable, OpTable::cases_where([](const NamedCase&) { return true; }), OpTable::name_of);
INSTANTIATE_TEST_SUITE_P(, FusedOpTable,
                         OpTable::cases_where([](const NamedCase& one) { return one.composed != nullptr; }),
                         OpTable::name_of);

TEST(OpMisuses, NameTheOpAndTheShapes) {
  for (const OpMisuse& misuse : op_misuses()) {
    Graph graph;
    const Recording recording(graph);
    Vars inputs;
    for (const Shape& shape : misuse.inputs) inputs.push_back(variable(Tensor(shape)));
    try {
      misuse.op(inputs);
      ADD_FAILURE() << "accepted, in place of: " << misuse.message;
    } catch (const std::invalid_argument& error) {
      EXPECT_EQ(error.what(), misuse.message);
    }
  }
}

}  // namespace
}  // namespace fluxgrad
