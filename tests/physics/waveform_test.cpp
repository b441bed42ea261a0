#include "physics/waveform.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "physics/resample.h"
#include "physics/shapes.h"
#include "physics/spectrum.h"
#include "physics/support.h"
#include "physics/synthetic.h"

namespace fluxgrad {
namespace {

using std::numbers::pi;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

std::vector<float> resampled(const std::vector<float>& from, int64_t points) {
  std::vector<float> to(points);
  resample(from, to);
  return to;
}

TEST(Waveform, AmplitudeAndSlope) {
  const std::vector<float> b = {1, 4, 2, 0};
  EXPECT_EQ(peak_amplitude(b), 2);
  EXPECT_THAT(slope(b, 10), ElementsAre(120, -80, -80, 40));
}

TEST(Waveform, LoopAreaOfAnEllipse) {
  const std::vector<float> b = sine(1024, 0.1);
  const double area = pi * 0.1 * 40 * std::sin(2 * pi * 0.03);
  EXPECT_NEAR(loop_area(b, sine(1024, 40, 0.03)), area, 1e-5 * area);
  EXPECT_NEAR(loop_area(b, sine(1024, 40, -0.03)), -area, 1e-5 * area);
  EXPECT_THAT([&] { loop_area(b, sine(8, 40)); }, refuses("1024 points but H has 8"));
}

TEST(Waveform, EveryRotationReadsTheSameFromItsPeak) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> b(1 + random() % 12);
    for (float& value : b) value = random() % 3;  // so that peaks tie
    const std::vector<double> path = closed_from_peak(b);
    EXPECT_EQ(path.back(), *std::max_element(b.begin(), b.end()));
    for (size_t shift = 1; shift < b.size(); ++shift) ASSERT_EQ(closed_from_peak(rotated(b, shift)), path);
  }
}

TEST(Shapes, AreSampledAsDefined) {
  const auto near = [](const std::vector<float>& expected) { return Pointwise(FloatNear(1e-6), expected); };
  EXPECT_THAT(sine(4, 2, 0.25), near({2, 0, -2, 0}));
  EXPECT_THAT(triangle(4, 3, 0.25), near({-3, 3, 1, -1}));
  EXPECT_THAT(triangle(4, 3, 0.25, -0.25), near({-1, -3, 3, 1}));
  EXPECT_THAT(trapezoid(8, 1, 0.25, 0.25), near({-1, 0, 1, 1, 1, 0, -1, -1}));
  EXPECT_THAT(trapezoid(50, 1, 0.3F, 0.7F), near(triangle(50, 1, 0.3)));
  EXPECT_THAT(piecewise_linear(4, {{{0.25, 2}, {0.5, -1}}}), near({1, 2, -1, 0}));
  EXPECT_THAT(piecewise_linear(4, {{{0, 0}, {0.5, 2}, {1, 0}}}), near({0, 1, 2, 1}));
}

TEST(Shapes, TrapezoidIsTheIntegralOfItsVoltage) {
  const std::vector<float> voltage = {1, 1, 1, 1, 1, 0, 0, -1, 0, 0};
  std::vector<float> b = {0};
  for (size_t i = 0; i < 9; ++i) b.push_back(b.back() + voltage[i] - 0.4F);
  const double mean = std::accumulate(b.begin(), b.end(), 0.0) / 10;
  for (float& value : b) value -= mean;
  EXPECT_THAT(trapezoid(10, peak_amplitude(b), 0.5, 0.1), Pointwise(FloatNear(1e-5), b));
}

TEST(Shapes, NameABadArgument) {
  EXPECT_THAT([] { sine(0, 1); }, refuses("at least 1 point"));
  EXPECT_THAT([] { sine(8, -1); }, refuses("peak flux density"));
  EXPECT_THAT([] { sine(8, 1, NAN); }, refuses("start time"));
  EXPECT_THAT([] { triangle(8, 1, 1); }, refuses("duty must be above 0 and below 1"));
  EXPECT_THAT([] { trapezoid(8, 1, 0.5, NAN); }, refuses("negative duty"));
  EXPECT_THAT([] { trapezoid(8, 1, 0.6, 0.5); }, refuses("more than 1"));
  const auto corners = [](const std::vector<Corner>& list) { return [=] { piecewise_linear(8, list); }; };
  EXPECT_THAT(corners({{0, 1}}), refuses("at least 2 corners"));
  EXPECT_THAT(corners({{0, 1}, {1.5, 0}}), refuses("corner 2 is at time 1.5"));
  EXPECT_THAT(corners({{0.5, 1}, {0.5, 0}}), refuses("corner 2 is no later"));
  EXPECT_THAT(corners({{0, 1}, {0.5, NAN}}), refuses("corner 2 has a flux density"));
  EXPECT_THAT(corners({{0, 1}, {1, 0}}), refuses("do not close"));
}

TEST(Resample, CopiesInterpolatesOrAverages) {
  EXPECT_THAT(resampled({3, -1, 7}, 3), ElementsAre(3, -1, 7));
  EXPECT_THAT(resampled({0, 4}, 8), ElementsAre(0, 1, 2, 3, 4, 3, 2, 1));
  EXPECT_THAT(resampled({1, 2, 6}, 1), ElementsAre(3));
  EXPECT_THAT([] { resampled({1, 2}, 0); }, refuses("from 2 points to 0"));
}

TEST(Resample, KeepsAConstantBetweenAnyLengths) {
  for (int64_t from = 1; from < 40; ++from) {
    for (int64_t to = 1; to < 40; ++to) {
      ASSERT_EQ(resampled(std::vector(from, 0.3F), to), std::vector(to, 0.3F)) << from << " to " << to;
    }
  }
}

TEST(Resample, KeepsASineAndItsPhase) {
  for (const int64_t from : {129, 200, 1000, 1024, 8191}) {
    EXPECT_THAT(resampled(sine(from, 1, 0.3), 128), Pointwise(FloatNear(3e-5), sine(128, 1, 0.3))) << from;
  }
}

TEST(Resample, KeepsATrianglesAmplitudeAndCutsNoise) {
  const std::vector<float> fine = triangle(1024, 1, 0.5);
  const std::vector<float> coarse = resampled(fine, 128);
  EXPECT_NEAR(peak_amplitude(coarse), 1, 0.007);
  EXPECT_LT(rms_difference(coarse, triangle(128, 1, 0.5)), 0.001);
  EXPECT_LT(rms_difference(resampled(with_noise(fine, 0.01, 1), 128), coarse), 0.0045);
}

TEST(Resample, CarriesEveryColumnOfRows) {
  Rows rows = {2, {0, 2, 4, 8}, {2, 0, 0, 4}, {1e5, 2e5}, {25, 50}, {7, 9}};
  const Rows finer = resample_rows(rows, 4);
  EXPECT_EQ(finer.points, 4);
  EXPECT_THAT(finer.b_t, ElementsAre(0, 1, 2, 1, 4, 6, 8, 6));
  EXPECT_THAT(finer.h_a_m, ElementsAre(2, 1, 0, 1, 0, 2, 4, 2));
  EXPECT_EQ(finer.freq_hz, rows.freq_hz);
  EXPECT_EQ(finer.temp_c, rows.temp_c);
  EXPECT_EQ(finer.loss_w_m3, rows.loss_w_m3);
  rows.h_a_m.clear();
  EXPECT_FALSE(resample_rows(rows, 4).has_h());
}

TEST(Spectrum, MatchesTheDefinitionAtAnyLength) {
  for (const int64_t points : {1, 2, 7, 30, 97, 128}) {
    const std::vector<float> b = with_noise(std::vector(points, 0.5F), 1, points);
    const std::vector<std::complex<double>> harmonics = spectrum(b);
    ASSERT_EQ(std::ssize(harmonics), points / 2 + 1);
    for (int64_t k = 0; k <= points / 2; ++k) {
      std::complex<double> expected;
      for (int64_t i = 0; i < points; ++i)
        expected += std::polar(1.0 / points, -2 * pi * k * i / points) * double{b[i]};
      EXPECT_LT(std::abs(harmonics[k] - expected), 1e-12) << points << " points, harmonic " << k;
    }
  }
}

TEST(Spectrum, EntropyIsZeroForASineAtAnyOffsetAndPhase) {
  for (const int64_t points : {64, 101, 1024}) {
    for (const float offset_t : {0.0F, 0.3F, -2.0F}) {
      std::vector<float> b = sine(points, 0.1, 0.137 * points + offset_t);
      for (float& value : b) value += offset_t;
      EXPECT_NEAR(spectral_entropy(b), 0, 1e-9);
    }
  }
  EXPECT_EQ(spectral_entropy(std::vector(97, 0.3F)), 0);
}

TEST(Spectrum, EntropyOfTwoEqualHarmonicsIsLnTwo) {
  std::vector<float> b = sine(96, 1);
  for (size_t i = 0; i < b.size(); ++i) b[i] += std::cos(2 * pi * 5 * i / 96);
  EXPECT_NEAR(spectral_entropy(b), std::numbers::ln2, 1e-6);
}

TEST(Synthetic, RowsAreInRangeAndLoseTheirLoopsArea) {
  const Rows rows = synthesize(300, 64, 1);
  ASSERT_EQ(rows.size(), 300);
  const auto between = [](double low, double high) { return testing::AllOf(testing::Ge(low), testing::Le(high)); };
  EXPECT_THAT(rows.freq_hz, Each(between(50e3, 500e3)));
  EXPECT_THAT(rows.temp_c, Each(between(25, 90)));
  EXPECT_THAT(rows.loss_w_m3, Each(between(1e3, 5e6)));
  int sines = 0;
  for (int64_t row = 0; row < rows.size(); ++row) {
    EXPECT_THAT(peak_amplitude(rows.b(row)), between(0.009, 0.3));
    EXPECT_EQ(rows.loss_w_m3[row], rows.freq_hz[row] * loop_area(rows.b(row), rows.h(row)));
    sines += spectral_entropy(rows.b(row)) < 1e-6;
  }
  EXPECT_THAT(sines, between(30, 90));
  EXPECT_THAT([] { synthesize(1, 2, 1); }, refuses("at least 8 points"));
}

TEST(Synthetic, TheSeedFixesTheRows) {
  const Rows rows = synthesize(5, 32, 7);
  EXPECT_EQ(synthesize(5, 32, 7).h_a_m, rows.h_a_m);
  EXPECT_NE(synthesize(5, 32, 8).h_a_m, rows.h_a_m);
}

}  // namespace
}  // namespace fluxgrad
