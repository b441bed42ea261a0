#include "physics/loss_law.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "physics/shapes.h"
#include "physics/support.h"

namespace fluxgrad {
namespace {

using std::numbers::pi;

constexpr double kFreqHz = 1e5;
constexpr double kKi = 2 * 0.0570557;  // of kDatasheet
const NamedValues kDatasheet = {{"k", 2}, {"alpha", 1.5}, {"beta", 2.5}};

double loss(std::string_view name, const NamedValues& given, const std::vector<float>& b, double temp_c = 25) {
  const LossLaw& law = loss_law(name);
  return law.loss_w_m3(law.complete(given), b, kFreqHz, temp_c);
}

double steinmetz(double b_peak_t) { return 2 * std::pow(kFreqHz, 1.5) * std::pow(b_peak_t, 2.5); }

NamedValues datasheet_and(NamedValues more) {
  more.insert(kDatasheet.begin(), kDatasheet.end());
  return more;
}

TEST(LossLaw, SteinmetzsFamilyAgreesOnASine) {
  for (const char* name : {"steinmetz", "mse", "gse", "igse"}) {
    EXPECT_NEAR(loss(name, kDatasheet, sine(1024, 0.1, 0.2)) / steinmetz(0.1), 1, 1e-4) << name;
  }
}

TEST(LossLaw, DerivesKiAndK1) {
  EXPECT_NEAR(std::exp(log_igse_factor(1.5, 2.5)), 0.0570557, 1e-7);
  EXPECT_NEAR(loss_law("igse").derived({{2, 1.5, 2.5, 1, 0, 0}}).at(0).value, kKi, 1e-6);
  // The integral of |cos|^1.5 |sin| over a period is 8 / 5.
  EXPECT_NEAR(loss_law("gse").derived({{2, 1.5, 2.5, 1, 0, 0}}).at(0).value, 2 / std::sqrt(2 * pi) / 1.6, 1e-12);
}

TEST(LossLaw, TrianglesHaveTheirClosedForms) {
  for (const double duty : {0.1, 0.5, 0.75}) {
    const std::vector<float> b = triangle(200, 0.1, duty);
    const double mean_rate = std::pow(0.2 * kFreqHz, 1.5) * (std::pow(duty, -0.5) + std::pow(1 - duty, -0.5));
    const double k1 = 2 / std::sqrt(2 * pi) / 1.6;
    const double equivalent_periods = 2 / (pi * pi * duty * (1 - duty));
    EXPECT_NEAR(loss("igse", kDatasheet, b) / (kKi * mean_rate * 0.2), 1, 1e-5);
    EXPECT_NEAR(loss("gse", kDatasheet, b) / (k1 * mean_rate * 0.05), 1, 1e-5);
    EXPECT_NEAR(loss("mse", kDatasheet, b) / (steinmetz(0.1) * std::sqrt(equivalent_periods)), 1, 1e-5);
  }
}

TEST(LossLaw, IgseGivesAMinorLoopItsOwnSwing) {
  // Up 0.15 T, back 0.04 T, up 0.09 T, down 0.2 T. The minor loop takes the first 4/9 of the second rise.
  const std::vector<float> b = piecewise_linear(100, {{{0, -0.1}, {0.3, 0.05}, {0.4, 0.01}, {0.6, 0.1}}});
  const auto part = [](double duration, double travel_t, double swing_t) {
    return kKi * duration * std::pow(travel_t / duration * kFreqHz, 1.5) * swing_t;
  };
  const double minor = part(0.1, 0.04, 0.04) + part(0.2 * 4 / 9, 0.04, 0.04);
  const double major = part(0.3, 0.15, 0.2) + part(0.2 * 5 / 9, 0.05, 0.2) + part(0.4, 0.2, 0.2);
  EXPECT_NEAR(loss("igse", kDatasheet, b) / (major + minor), 1, 1e-5);
}

TEST(LossLaw, I2gseAddsRelaxationAfterEachCorner) {
  const NamedValues given = datasheet_and({{"kr", 0.06}, {"alpha_r", 0.4}, {"beta_r", 1.3}, {"tau", 6e-6}, {"qr", 4}});
  const auto added = [&](const std::vector<float>& b) { return loss("i2gse", given, b) - loss("igse", kDatasheet, b); };
  const auto relaxation = [](double ramp, double wait) {
    return kFreqHz * 0.06 * std::pow(0.2 * kFreqHz / ramp, 0.4) * std::pow(0.2, 1.3) * (1 - std::exp(-wait / 0.6));
  };
  EXPECT_NEAR(added(trapezoid(100, 0.1, 0.2, 0.2)) / (2 * relaxation(0.2, 0.3)), 1, 1e-5);
  const double lopsided = relaxation(0.2, 0.8) * std::exp(-4 * 0.25) + relaxation(0.8, 0.2) * std::exp(-4 * 4);
  EXPECT_NEAR(added(triangle(100, 0.1, 0.2)) / lopsided, 1, 1e-5);
}

TEST(LossLaw, IgccComposesSymmetricTriangles) {
  const NamedValues given = {{"k1", 200}, {"alpha1", 1.1}, {"beta1", 2.7}, {"k2", 1e-4}, {"alpha2", 2.2}, {"beta2", 2}};
  const auto map = [](double f) {
    return 200 * std::pow(f, 1.1) * std::pow(0.1, 2.7) + 1e-4 * std::pow(f, 2.2) * 0.01;
  };
  EXPECT_NEAR(loss("igcc", given, triangle(100, 0.1, 0.5)) / map(kFreqHz), 1, 1e-5);
  EXPECT_NEAR(loss("igcc", given, triangle(100, 0.1, 0.2)) / (0.2 * map(kFreqHz / 0.4) + 0.8 * map(kFreqHz / 1.6)), 1,
              1e-5);
}

TEST(LossLaw, BertottiSeparatesThreeLosses) {
  const NamedValues given = {{"kh", 300}, {"beta", 2.4}, {"kc", 1e-3}, {"ke", 0.1}};
  const double hysteresis = 300 * kFreqHz * std::pow(0.1, 2.4);
  EXPECT_NEAR(loss("bertotti", given, sine(1024, 0.1)) / (hysteresis + 1e5 + 1e5), 1, 1e-4);
  const double of_triangle = hysteresis + 1e5 * 8 / (pi * pi) + 1e5 * 8 / 8.76336;
  EXPECT_NEAR(loss("bertotti", given, triangle(100, 0.1, 0.5)) / of_triangle, 1, 1e-5);
}

TEST(LossLaw, TemperatureFollowsTheDatasheetsParabolaButStaysPositive) {
  const std::vector<float> b = sine(64, 0.1);
  const NamedValues given = datasheet_and({{"ct0", 2.5}, {"ct1", 0.03}, {"ct2", 1.5e-4}});
  EXPECT_NEAR(loss("steinmetz", given, b, 40) / steinmetz(0.1), 1.54, 1e-5);
  EXPECT_EQ(loss("steinmetz", kDatasheet, b, 40), loss("steinmetz", kDatasheet, b, 120));
  EXPECT_GT(loss("steinmetz", datasheet_and({{"ct1", 0.01}}), b, 150), 0);
}

TEST(LossLaw, NamesWhatIsWrong) {
  const LossLaw& law = loss_law("igse");
  const auto completing = [&](const NamedValues& given) { return [&law, given] { law.complete(given); }; };
  EXPECT_THAT([] { loss_law("ose"); }, refuses("steinmetz, mse, gse, igse, i2gse, igcc, bertotti"));
  EXPECT_THAT(completing({{"alpha", 1.5}}), refuses("igse: no value for k, beta"));
  EXPECT_THAT(completing({{"ki", 1}}), refuses("no coefficient 'ki'; it has k, alpha, beta, ct0, ct1, ct2"));
  EXPECT_THAT(completing({{"k", -1}}), refuses("k must be 0 or more"));
  EXPECT_THAT(completing({{"alpha", 0}}), refuses("alpha must be above 0"));
  EXPECT_THAT(completing({{"beta", 26}}), refuses("beta must be at most 10"));
  EXPECT_THAT(completing({{"ct1", NAN}}), refuses("ct1 must be finite"));
  EXPECT_THAT([&] { law.loss_w_m3({{2, 1.5}}, sine(8, 1), kFreqHz, 25); }, refuses("6 coefficients, not 2"));
  EXPECT_THAT([&] { law.excitation(sine(8, 1), 0); }, refuses("frequency"));
  EXPECT_THAT([&] { law.excitation({{0, NAN}}, kFreqHz); }, refuses("not finite"));
  EXPECT_THAT([&] { law.excitation({}, kFreqHz); }, refuses("no points"));
}

class EveryLaw : public testing::TestWithParam<LossLaw> {
 protected:
  static double typical_loss(const std::vector<float>& b, double freq_hz = kFreqHz) {
    return GetParam().loss_w_m3(typical_values(GetParam()), b, freq_hz, 25);
  }
};

TEST_P(EveryLaw, IsZeroForAConstant) {
  for (const int points : {1, 2, 128}) EXPECT_EQ(typical_loss(std::vector(points, 0.2F)), 0);
}

TEST_P(EveryLaw, IsPositiveAndTheSameFromAnyStart) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t points = 2 + random() % 200;
    std::vector<float> b = with_noise(trapezoid(points, 0.1, 0.3, 0.3), 1e-5 * (1 << trial % 14), trial);
    if (trial % 2 == 0) {
      for (float& value : b) value = std::round(value * 50) / 50;  // ties and plateaus
    }
    b[0] = -0.1F;
    b[points / 2] = 0.1F;
    const double expected = typical_loss(b);
    ASSERT_GT(expected, 0);
    ASSERT_NEAR(typical_loss(rotated(b, random() % points)) / expected, 1, 1e-6) << "trial " << trial;
  }
}

TEST_P(EveryLaw, RisesWithFrequencyAndFluxDensity) {
  double before = 0;
  for (int step = 0; step < 20; ++step) {
    const double now = typical_loss(trapezoid(128, 1e-3 * (2 << step / 2), 0.2, 0.4), 1e3 * (2 << (step + 1) / 2));
    EXPECT_GT(now, before);
    before = now;
  }
}

TEST_P(EveryLaw, IsHardlyMovedByNoise) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const auto change = [&](const std::vector<float>& b, double noise) {
      return std::abs(typical_loss(with_noise(b, 0.1 * noise, seed)) / typical_loss(b) - 1);
    };
    EXPECT_LT(change(sine(1024, 0.1), 0.005), 0.02);
    EXPECT_LT(change(triangle(1024, 0.1, 0.25), 0.01), 0.06);
    EXPECT_LT(change(trapezoid(1024, 0.1, 0.25, 0.25), 0.01), 0.06);
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryLaw, testing::ValuesIn(loss_laws()), testing::PrintToStringParamName());

TEST(LossLaw, LawsWithLoopsCountRepeatedPeriodsOnce) {
  const std::vector<float> once = trapezoid(100, 0.1, 0.2, 0.4);
  std::vector<float> thrice;
  for (int i = 0; i < 3; ++i) thrice.insert(thrice.end(), once.begin(), once.end());
  for (const char* name : {"gse", "igse", "i2gse", "igcc", "bertotti"}) {
    const LossLaw& law = loss_law(name);
    const std::vector<double> values = typical_values(law);
    EXPECT_NEAR(law.loss_w_m3(values, thrice, 1e5, 25) / law.loss_w_m3(values, once, 3e5, 25), 1, 1e-5) << name;
  }
}

}  // namespace
}  // namespace fluxgrad
