#include <fmt/core.h>

#include <cmath>

#include "support/program.h"
#include "tensor/kernels/probe.h"

namespace fluxgrad {
namespace {

using kernels::ProbeKind;

using CudaBench = ProgramTest;

// No two sizes are alike, so that none can pass for another.
TEST_F(CudaBench, TheLstmsLadderHasEveryRungAndEachMatchesTheReference) {
  const std::string json = output_of("bench lstm_layer --ladder --sizes 2,5,7,3 --seconds 0 --device cuda --json");
  for (const std::string_view pass : {"forward", "both"}) {
    for (const std::string_view rung : {"reference", "simple ops", "fused", "cuDNN"}) {
      const std::string key = fmt::format(R"("kernel":"{}","pass":"{}")", rung, pass);
      SCOPED_TRACE(key);
      const size_t start = json.find(key);
      ASSERT_NE(start, std::string::npos) << json;
      if (rung == "reference") continue;
      const std::string timing = json.substr(start, json.find('}', start) - start);
      ASSERT_THAT(timing, testing::ContainsRegex(R"("error":[0-9])"));
      EXPECT_LT(field(timing, "error"), 1e-4);
    }
  }
}

// The count fills no whole number of blocks, and the rounds are too few to reach a fixed point.
constexpr int64_t kCount = 2 * kernels::kProbeBlock, kRounds = 3;

double first_value(int64_t i) { return static_cast<double>(i) / 128 - 1; }

// `round` gives a place's next value. The one past the count must stay as it is.
void expect_probe(ProbeKind kind, const std::function<double(int64_t, double)>& round) {
  const Tensor x({kCount + 1});
  for (int64_t i = 0; i < x.size(); ++i) x[i] = first_value(i);
  const kernels::Probe<float> args{kind, kCount, kRounds, x.on(open_cuda())};
  open_cuda().launch(typeid(args), &args);
  x.mark_changed_on_device();
  for (int64_t i = 0; i < kCount; ++i) {
    double expected = first_value(i);
    for (int64_t done = 0; done < kRounds; ++done) expected = round(i, expected);
    ASSERT_NEAR(x[i], expected, 1e-6) << "at " << i;
  }
  EXPECT_EQ(x[kCount], first_value(kCount));
}

TEST(CudaProbe, MultiplyAddHalvesAndAddsOne) {
  expect_probe(ProbeKind::multiply_add, [](int64_t /*i*/, double x) { return x / 2 + 1; });
}

TEST(CudaProbe, ExponentialRaisesTwoToMinusX) {
  expect_probe(ProbeKind::exponential, [](int64_t /*i*/, double x) { return std::exp2(-x); });
}

TEST(CudaProbe, StreamAddsTheSecondHalfToTheFirst) {
  expect_probe(ProbeKind::stream,
               [](int64_t i, double x) { return i < kCount / 2 ? x + first_value(i + kCount / 2) : x; });
}

}  // namespace
}  // namespace fluxgrad
