#include <numeric>

#include "autograd/data_parallel.h"
#include "autograd/gradients.h"
#include "autograd/ops.h"
#include "support/graphs.h"

namespace fluxgrad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Plans = GraphTest;

Tensor random_tensor(const Shape& shape, uint64_t seed) {
  Tensor tensor(shape);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor[i] = Random(seed).normal(i) / 4;
  return tensor;
}

TEST_F(Plans, ReplayReadsTheVariablesAnew) {
  const Tensor x({2}, {1, 2});
  const Var y = sum(square(variable(x))), grad = gradients(y, {variable(x)})[0];
  Plan plan(graph, {y, grad});
  plan.run();
  EXPECT_EQ(plan.item(y), 5);
  x[1] = 3;
  plan.run();
  EXPECT_EQ(plan.item(y), 10);
  EXPECT_THAT(as_vector(plan.values(grad)), ElementsAre(2, 6));
}

TEST_F(Plans, BuffersAreReusedExceptWhenChecking) {
  Var x = variable(Tensor({1024}));
  for (int i = 0; i < 100; ++i) x = x + 1;
  EXPECT_EQ(Plan(graph, {x}).arena_bytes(), 3 * 4096);
  EXPECT_EQ(Plan(graph, {x}, nullptr, Plan::Mode::checking).arena_bytes(), 100 * 4096);
  EXPECT_EQ(evaluate(x)[1023], 100);
}

TEST_F(Plans, CheckingNamesTheFirstOpThatMakesANan) {
  const Var y = exp(sqrt(input({2}, {3, 1}) - 2));
  EXPECT_THAT([&] { Plan(graph, {y}, nullptr, Plan::Mode::checking).run(); },
              ThrowsMessage<std::runtime_error>(testing::AllOf(testing::StartsWith("sqrt: "), HasSubstr("[2]"))));
}

TEST_F(Plans, ConstantsAreComputedWhileRecording) {
  const Var x = constant(Tensor({2}, {1, 2})), y = sum(x * x), grad = gradients(y, {x})[0];
  EXPECT_TRUE(schedule(graph, {y, grad}).empty());
  EXPECT_THAT(values_of(grad), ElementsAre(2, 4));
}

TEST_F(Plans, ChangesHappenInTheOrderRecorded) {
  const Tensor weight({2, 2}, {1, 2, 3, 4});
  const Var w = variable(weight), x = input({1, 2}, {1, 0});
  Vars products(2);
  graph.parallel(1, [&](int64_t /*task*/) { products[0] = matmul(x, w); });
  assign(w, transpose(w));
  graph.parallel(1, [&](int64_t /*task*/) { products[1] = matmul(x, w); });
  Plan plan(graph, products);
  plan.run();
  EXPECT_THAT(as_vector(plan.values(products[0])), ElementsAre(1, 2));
  EXPECT_THAT(as_vector(plan.values(products[1])), ElementsAre(1, 3));
  EXPECT_THROW(assign(x * 2, x), std::invalid_argument);
}

TEST_F(Plans, AFormulaChangesAVariableInPlace) {
  const Tensor mean({2, 2}, {0, 4, 8, 12});
  const Var target = variable(mean);
  assign(target, kernels::Formula::move_toward, {target, input({2}, {4, 0}), constant(0.25)});
  Plan(graph, {}).run();
  EXPECT_THAT(as_vector(mean.read()), ElementsAre(1, 3, 7, 9));
  EXPECT_THROW(assign(target, kernels::Formula::add, {target, transpose(target)}), std::invalid_argument);
}

TEST_F(Plans, AnObserverSeesEachKernelWithItsLayer) {
  const Var x = input({2}, {1, 2});
  const InLayer outer("outer");
  const Var inner = [&] {
    const InLayer layer("inner");
    return exp(x);
  }();
  const Var grad = gradients(sum(tanh(inner)), {x})[0];
  Plan plan(graph, {grad});
  std::vector<std::string> seen;
  plan.observe([&](std::span<const KernelRun> runs) {
    for (const KernelRun& run : runs) seen.push_back(run.node->title() + (run.node->backward ? ", backward" : ""));
  });
  plan.run();
  EXPECT_THAT(seen, ElementsAre("exp in inner", "tanh in outer", "tanh_backward in outer, backward",
                                "multiply in inner, backward"));
}

TEST_F(Plans, TasksMayNotReadEachOther) {
  Var x = input({1}, {1});
  graph.parallel(2, [&](int64_t /*task*/) { x = exp(x); });
  EXPECT_THAT([&] { Plan(graph, {x}); }, ThrowsMessage<std::logic_error>(HasSubstr("a task beside its own")));
}

TEST_F(Plans, AMissingGradientRuleIsAnErrorAndNotZero) {
  const Var x = input({1}, {1}), slope = gradients(tanh(x), {x})[0];
  EXPECT_THAT([&] { gradients(slope, {x}); }, ThrowsMessage<std::invalid_argument>(HasSubstr("no gradient rule")));
}

// Seeded graphs of views, joins and products, where a planner's mistake would show as a changed result.
TEST(RandomGraphs, ReusingBuffersChangesNothing) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Graph graph;
    const Recording recording(graph);
    const Vars leaves{variable(random_tensor({6, 6}, seed)), variable(random_tensor({6, 6}, seed + 1000))};
    Vars made = leaves;
    for (uint64_t n = 0; n < 30; ++n) {
      const Random random = Random(seed).stream(n);
      const Var a = made[random.bits(0) % made.size()], b = made[random.bits(1) % made.size()];
      const Var choices[] = {tanh(a + b),
                             a * transpose(b),
                             tanh(matmul(a, b)),
                             slice(concat({a, b}, 0), 0, 3, 6),
                             slice(concat({a, -b}, 1), 1, 2, 6),
                             softmax(a) - mean(b, 0)};
      made.push_back(choices[random.bits(2) % std::size(choices)]);
    }
    const Vars grads = gradients(sum(made.back() * made[made.size() - 2] + made[15]), leaves);
    Plan fast(graph, grads), checking(graph, grads, nullptr, Plan::Mode::checking);
    fast.run();
    checking.run();
    for (const Var grad : grads)
      ASSERT_EQ(as_vector(fast.copy(grad).values()), as_vector(checking.copy(grad).values())) << seed;
  }
}

// A wide layer, whose gradient is kept as factors, and a narrow one, whose gradient each shard computes.
std::vector<float> two_layer_gradient(int64_t rows, int64_t shard_rows, int threads) {
  Graph graph;
  const Recording recording(graph);
  const Var x = variable(random_tensor({rows, 70}, 1));
  const Vars weights{variable(random_tensor({90, 70}, 2)), variable(random_tensor({3, 90}, 3)), variable(Tensor({2}))};
  const FlatGradient gradient = sharded_gradient(rows, shard_rows, weights, [&](Shard shard) {
    return sum(
        square(linear(linear(slice(x, 0, shard.first_row, shard.rows), weights[0], {}, Activation::tanh), weights[1])));
  });
  ThreadPool pool(threads);
  Plan plan(graph, {gradient.values, gradient.norm}, &pool);
  for (int run = 0; run < 3; ++run) plan.run();
  std::vector<float> values = as_vector(plan.values(gradient.values));
  const double norm = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  EXPECT_NEAR(plan.item(gradient.norm), norm, 1e-5 * norm);
  return values;
}

TEST(ThreadedGradient, IsTheWholeBatchsAndHasTheSameBitsOnAnyThreads) {
  for (const auto& [rows, shard_rows] : {std::pair(21, 4), std::pair(101, 1), std::pair(23, 20)}) {
    const std::vector<float> sharded = two_layer_gradient(rows, shard_rows, 1);
    EXPECT_THAT(sharded, near_to(two_layer_gradient(rows, rows, 1), 1e-3));
    EXPECT_EQ(sharded, two_layer_gradient(rows, shard_rows, 2));
    EXPECT_EQ(sharded, two_layer_gradient(rows, shard_rows, 5));
  }
}

}  // namespace
}  // namespace fluxgrad
