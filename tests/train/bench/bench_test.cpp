#include <gmock/gmock.h>

#include "autograd/ops.h"
#include "tensor/cpu/processor.h"
#include "tensor/kernels/probe.h"
#include "train/bench/demand.h"
#include "train/bench/model_step.h"
#include "train/bench/op_times.h"

namespace fluxgrad {
namespace {

using kernels::ProbeKind;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::Field;

const Limits kLimits{.flops_per_s = 100, .transcendentals_per_s = 10, .levels = {{10, 50}, {1000, 5}}};
const Bench kBench{{}, kLimits, 0};

// A probe that skipped work would show a limit that the machine does not have.
TEST(Probes, DoAllTheirRoundsOnEveryInstructionSet) {
  constexpr int64_t kCount = 4 * kernels::kProbeBlock;
  const auto after_three_rounds = [](ProbeKind kind) {
    std::vector<float> x(kCount, 1);
    run(kernels::Probe<float>{kind, kCount, 3, x.data()});
    return x;
  };
  std::vector<float> streamed(kCount, 1);
  std::fill_n(streamed.begin(), kCount / 2, 4);
  for (const std::string& instruction_set : instruction_sets()) {
    use_instruction_set(instruction_set);
    EXPECT_THAT(after_three_rounds(ProbeKind::multiply_add), testing::Each(1.875));
    EXPECT_THAT(after_three_rounds(ProbeKind::exponential),
                testing::Each(testing::FloatNear(std::exp2(-std::sqrt(0.5)), 1e-6)));
    EXPECT_EQ(after_three_rounds(ProbeKind::stream), streamed);
  }
  use_instruction_set(instruction_sets().front());
}

TEST(Limits, TheBoundIsTheSlowerOfArithmeticAndTheCacheThatHoldsTheOperands) {
  const auto bound = [](const Limits& limits, const Demand& demand) {
    return std::pair(limits.bound_on(demand).seconds, limits.bound_on(demand).cause);
  };
  EXPECT_THAT(bound(kLimits, {{200, 30}, 100, 1}), testing::Pair(5, "arithmetic"));
  EXPECT_THAT(bound(kLimits, {{100}, 100, 999}), testing::Pair(2, "memory"));
  EXPECT_THAT(bound(kLimits, {{100}, 100, 1000}), testing::Pair(20, "memory"));
  Limits gpu = kLimits;
  gpu.share_units = false;
  EXPECT_THAT(bound(gpu, {{200, 30}, 100, 1}), testing::Pair(3, "arithmetic"));
}

TEST(Durations, AreTheMedianAndTheMiddleHalf) {
  const Duration duration = Duration::of({100, 4, 3, 5, 1});
  EXPECT_EQ(duration.median_s, 4);
  EXPECT_EQ(duration.spread, 0.5);
}

TEST(Work, IsCountedFromTheFormulas) {
  const auto counts = [](kernels::Work work) { return std::pair(work.flops, work.transcendentals); };
  EXPECT_THAT(counts(work_of(kernels::Formula::copy)), testing::Pair(0, 0));
  EXPECT_THAT(counts(work_of(kernels::Formula::multiply_add)), testing::Pair(2, 0));
  EXPECT_THAT(counts(work_of(kernels::Formula::sigmoid)), testing::Pair(3, 1));
  EXPECT_EQ(forward_work_of(kernels::Cell::lstm).transcendentals, 5);
  EXPECT_EQ(forward_work_of(kernels::Cell::gru).transcendentals, 3);
}

// Of the last kernel that `make` records.
double floats_moved(const std::function<Var()>& make) {
  Graph graph;
  const Recording recording(graph);
  Var result;
  graph.parallel(1, [&](int64_t /*task*/) { result = make(); });
  const std::vector<const Node*> steps = schedule(graph, {result});
  return Demands(steps, {result}).of({steps.back()}, 1).bytes / sizeof(float);
}

TEST(Demands, CountWhatAKernelReallyMoves) {
  const auto zeros = [](const Shape& shape) { return variable(Tensor(shape)); };
  EXPECT_EQ(floats_moved([&] { return zeros({5, 7}) + zeros({7}); }), 35 + 7 + 35);
  EXPECT_EQ(floats_moved([&] { return linear(zeros({2, 3}), zeros({5, 3}), {}, Activation::silu); }), 6 + 15 + 10);
  EXPECT_EQ(floats_moved([&] { return gather(zeros({1000, 4}), 0, zeros({2})); }), 8 + 2 + 8);
  EXPECT_EQ(floats_moved([&] { return fourier(zeros({6})); }), 6 + 8);
  const auto step = [&] {
    const AdamWState state{zeros({10}), zeros({10}), zeros({10})};
    adamw_step(state, zeros({10}), constant(1), constant(1), constant(1), {});
    return state.weights;
  };
  EXPECT_EQ(floats_moved(step), 7 * 10 + 3);
  const auto follow = [&] {
    const Var mean = zeros({10});
    assign(mean, kernels::Formula::move_toward, {mean, zeros({10}), constant(0.1)});
    return mean;
  };
  EXPECT_EQ(floats_moved(follow), 3 * 10 + 1);
}

TEST(OpTimes, HaveEachKernelWithItsWork) {
  const Subject subject = time_op(*find_op("matmul"), {2, 3, 5}, kBench);
  std::vector<std::tuple<std::string, int64_t, double>> products;
  double shares = 0;
  for (const Timing& timing : subject.timings) {
    if (timing.kernel == "matmul") products.emplace_back(timing.pass, timing.calls, timing.flops);
    shares += timing.share_of_time;
  }
  EXPECT_THAT(products, testing::UnorderedElementsAre(std::tuple("forward", 1, 60), std::tuple("backward", 2, 60)));
  EXPECT_GT(shares, 0);
}

TEST(OpTimes, EveryEntryRunsAtItsUsualSizes) {
  for (const OpEntry& entry : op_table())
    EXPECT_FALSE(time_op(entry, entry.usual, kBench).timings.empty()) << entry.name;
}

TEST(ThreadedLadder, ChecksEachRungAgainstTheReference) {
  ThreadPool pool(2);
  const Bench bench{&pool, kLimits, 0};
  const auto worst_errors = [&](const OpEntry& entry) {
    std::map<std::string, double> errors;
    for (const Timing& rung : time_ladder(entry, {2, 5, 2, 3}, bench, "").timings) {
      if (!std::isnan(rung.error)) errors[rung.kernel] = std::max(errors[rung.kernel], rung.error);
    }
    return errors;
  };
  OpEntry entry = *find_op("attention");
  EXPECT_THAT(worst_errors(entry),
              ElementsAre(testing::Pair("fused", testing::Lt(1e-5)), testing::Pair("simple ops", testing::Lt(1e-5))));
  entry.at = [at = entry.at](const Shape& sizes) {
    OpCase wrong = at(sizes);
    wrong.composed = [right = wrong.composed](const Vars& x) { return right(x) * 1.5; };
    return wrong;
  };
  EXPECT_NEAR(worst_errors(entry).at("simple ops"), 0.5, 1e-4);
}

TEST(ModelTimes, TakeOnlyTheKernelsWanted) {
  const FitOptions options{.architecture = "gru", .recipe = {.batch = 8}, .points = 16};
  const KernelFilter is_gru = [](const Node& node) { return node.name.starts_with("gru"); };
  EXPECT_THAT(time_training(options, is_gru, kBench).timings,
              testing::UnorderedElementsAre(Field(&Timing::kernel, "gru"), Field(&Timing::kernel, "gru_backward")));
  const Timing forward = time_prediction(options, is_gru, kBench).timings.at(0);
  EXPECT_EQ(forward.calls, 2);
  EXPECT_THAT(forward.layers, ElementsAre("layers.0"));
  EXPECT_THAT(forward.by_shape, ElementsAre(Field(&Timing::shapes, "4x16x192, 144x48 to 4x16x48")));
  EXPECT_THAT(forward.bound.seconds, DoubleEq(forward.by_shape[0].bound.seconds));
}

}  // namespace
}  // namespace fluxgrad
