#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "physics/fit_law.h"
#include "physics/least_squares.h"
#include "physics/shapes.h"
#include "physics/spectral_prior.h"
#include "physics/support.h"
#include "physics/synthetic.h"

namespace fluxgrad {
namespace {

using testing::_;
using testing::DoubleNear;
using testing::ElementsAre;

const std::vector<double> kTruth = {0.8, 1.62, 2.35, 1, 0.011, 6e-5};

// The rows with the losses that the law gives them, times noise.
Rows obeying(const LossLaw& law, const std::vector<double>& values, Rows rows, double noise = 0) {
  std::mt19937 random(4);
  std::normal_distribution<double> normal;
  for (int64_t row = 0; row < rows.size(); ++row) {
    const double exact = law.loss_w_m3(values, rows.b(row), rows.freq_hz[row], rows.temp_c[row]);
    rows.loss_w_m3[row] = exact * std::exp(noise * normal(random));
  }
  return rows;
}

double rms_log_error(const LossLaw& law, const std::vector<double>& values, const Rows& rows) {
  const Rows predicted = obeying(law, values, rows);
  double sum = 0;
  for (int64_t row = 0; row < rows.size(); ++row)
    sum += std::pow(std::log(predicted.loss_w_m3[row] / rows.loss_w_m3[row]), 2);
  return std::sqrt(sum / rows.size());
}

TEST(LeastSquares, FollowsACurvedValleyAndStopsAtABound) {
  const Residuals rosenbrock = [](std::span<const double> x) {
    return std::vector{10 * (x[1] - x[0] * x[0]), 1 - x[0]};
  };
  std::vector<Unknown> unknowns = {{-1.2, 0, 1}, {1, 0, 1}};
  EXPECT_NEAR(minimise_squares(rosenbrock, unknowns, 0), 0, 1e-6);
  EXPECT_NEAR(unknowns[1].value, 1, 1e-5);

  unknowns = {{-1.2, 0, 1, -2, 0.5}, {1, 0, 1}};
  minimise_squares(rosenbrock, unknowns, 0);
  EXPECT_EQ(unknowns[0].value, 0.5);
  EXPECT_NEAR(unknowns[1].value, 0.25, 1e-4);
}

TEST(FitLaw, RecoversKnownCoefficientsFromNoisyLosses) {
  const Rows rows = synthesize(1500, 32, 1);
  for (const char* name : {"steinmetz", "mse", "gse", "igse"}) {
    const LossLaw& law = loss_law(name);
    EXPECT_THAT(fit_law(law, obeying(law, kTruth, rows, 0.03)),
                ElementsAre(DoubleNear(0.8, 0.05), DoubleNear(1.62, 0.005), DoubleNear(2.35, 0.005), 1,
                            DoubleNear(0.011, 4e-4), DoubleNear(6e-5, 4e-6)))
        << name;
  }
}

TEST(FitLaw, KeepsGivenCoefficients) {
  const LossLaw& law = loss_law("igse");
  const Rows rows = obeying(law, kTruth, synthesize(50, 32, 1));
  EXPECT_THAT(fit_law(law, rows, {{"alpha", 1.62}, {"ct0", 2}}),
              ElementsAre(DoubleNear(0.4, 1e-4), 1.62, DoubleNear(2.35, 1e-4), 2, DoubleNear(0.022, 1e-5), _));
  const NamedValues all = {{"k", 3}, {"alpha", 1.2}, {"beta", 2}, {"ct1", 0}, {"ct2", 0}};
  EXPECT_THAT(fit_law(law, rows, all), ElementsAre(3, 1.2, 2, 1, 0, 0));
  EXPECT_THAT(fit_law(law, Rows(), all), ElementsAre(3, 1.2, 2, 1, 0, 0));
}

TEST(FitLaw, LeavesAloneWhatTheRowsCannotTell) {
  const LossLaw& law = loss_law("steinmetz");
  Rows rows = synthesize(200, 32, 2);
  for (int64_t row = 0; row < rows.size(); ++row) {
    rows.freq_hz[row] = 1e5 + row % 7;
    rows.temp_c[row] = 25 + 0.3 * (row % 3);
  }
  EXPECT_THAT(fit_law(law, obeying(law, kTruth, rows, 0.02)),
              ElementsAre(_, DoubleNear(1.45, 0.02), DoubleNear(2.35, 0.01), 1, 0, 0));
  for (int64_t row = 0; row < rows.size(); ++row) rows.temp_c[row] = row % 2 == 0 ? 25 : 90;
  EXPECT_THAT(fit_law(law, obeying(law, kTruth, rows, 0.02)), ElementsAre(_, _, _, 1, testing::Gt(0.003), 0));
}

TEST(FitLaw, NamesTheRowThatItCannotUse) {
  const LossLaw& law = loss_law("igse");
  Rows rows = synthesize(3, 8, 1);
  const auto fit = [&] { fit_law(law, rows); };
  EXPECT_THAT([&] { fit_law(law, rows, {{"k", 0}}); }, refuses("the loss is 0"));
  rows.temp_c[2] = NAN;
  EXPECT_THAT(fit, refuses("row 3: its temperature"));
  rows.loss_w_m3[1] = 0;
  EXPECT_THAT(fit, refuses("row 2: its loss"));
  std::fill_n(rows.b_t.begin(), 8, 0.1F);
  EXPECT_THAT(fit, refuses("row 1: its B is constant"));
  rows.loss_w_m3.clear();
  EXPECT_THAT(fit, refuses("no measured losses"));
}

TEST(FitLaw, BertottiFindsTheSyntheticFerritesPhysics) {
  Rows rows = synthesize(3000, 128, 3);
  std::vector<int64_t> cool;
  for (int64_t row = 0; row < rows.size(); ++row) {
    if (rows.temp_c[row] < 28) cool.push_back(row);
  }
  rows = select_rows(rows, cool);
  const LossLaw& law = loss_law("bertotti");
  const std::vector<double> values = fit_law(law, rows);
  EXPECT_LT(rms_log_error(law, values, rows), 0.03);
  EXPECT_NEAR(values[1], 2.6, 0.1);
  EXPECT_NEAR(values[2], 7e-6 * 19.74, 3e-5);  // a sine's mean (dB/dt)^2 is 2 pi^2 (f Bp)^2
}

class FitEveryLaw : public testing::TestWithParam<LossLaw> {
 protected:
  // Each a little way from where a fit starts.
  static std::vector<double> unusual_values() {
    std::vector<double> values = typical_values(GetParam());
    for (size_t i = 0; i < values.size() - 3; ++i) values[i] *= i % 2 == 0 ? 0.9 : 1.1;
    std::copy(kTruth.end() - 3, kTruth.end(), values.end() - 3);
    return values;
  }
};

TEST_P(FitEveryLaw, PredictsUnseenRowsFromNoisyOnes) {
  const LossLaw& law = GetParam();
  const std::vector<double> values = fit_law(law, obeying(law, unusual_values(), synthesize(600, 32, 5), 0.02));
  EXPECT_LT(rms_log_error(law, values, obeying(law, unusual_values(), synthesize(100, 32, 6))), 0.005);
}

TEST_P(FitEveryLaw, CopesWithAFewSinesAtOneFrequency) {
  const LossLaw& law = GetParam();
  Rows rows;
  rows.points = 32;
  for (const double b_peak_t : {0.05, 0.1, 0.2, 0.25}) {
    for (const float value : sine(32, b_peak_t)) rows.b_t.push_back(value);
    rows.freq_hz.push_back(1e5);
    rows.temp_c.push_back(100);
    rows.loss_w_m3.push_back(4e7 * std::pow(b_peak_t, 2.7));
    const std::vector<double> values = fit_law(law, rows);
    NamedValues named;
    for (size_t i = 0; i < values.size(); ++i) named[std::string(law.coefficients()[i].name)] = values[i];
    EXPECT_EQ(law.complete(named), values);
    EXPECT_LT(rms_log_error(law, values, rows), 0.01);
    const double doubled = law.loss_w_m3(values, rows.b(0), 2e5, 100) / rows.loss_w_m3[0];
    EXPECT_THAT(doubled, DoubleNear(3, 1));
  }
}

INSTANTIATE_TEST_SUITE_P(, FitEveryLaw, testing::ValuesIn(loss_laws()), testing::PrintToStringParamName());

TEST(SpectralPrior, IsSteinmetzForASineAndOtherwiseIgseOfTheMajorLoop) {
  const PriorCoefficients prior = {std::numbers::ln2, 1.5, 2.5};
  // Too coarse for iGSE to come near Steinmetz's value.
  EXPECT_NEAR(log_prior(prior, sine(4, 0.1), 1e5), std::log(2 * std::pow(1e5, 1.5) * std::pow(0.1, 2.5)), 1e-5);
  const double mean_rate = (std::pow(6e4, 1.5) + std::pow(2e4, 1.5) + std::pow(4e4, 1.5) + std::pow(8e4, 1.5)) / 4;
  EXPECT_NEAR(log_prior(prior, {{-0.1F, 0.05F, 0, 0.1F}}, 1e5), std::log(2 * 0.0570557 * mean_rate * 0.2), 1e-5);
}

TEST(SpectralPrior, FitMinimisesTheLogError) {
  Rows rows = synthesize(500, 64, 7);
  rows.b_t = with_noise(rows.b_t, 2e-4, 1);
  const auto error = [&](const PriorCoefficients& prior) {
    double sum = 0;
    for (int64_t row = 0; row < rows.size(); ++row) {
      sum += std::pow(log_prior(prior, rows.b(row), rows.freq_hz[row]) - std::log(rows.loss_w_m3[row]), 2);
    }
    return sum;
  };
  const PriorCoefficients best = fit_prior(rows);
  for (size_t i = 0; i < best.size(); ++i) {
    for (const double nudge : {-1e-3, 1e-3}) {
      PriorCoefficients other = best;
      other[i] += nudge;
      EXPECT_GT(error(other), error(best));
    }
  }
}

}  // namespace
}  // namespace fluxgrad
