// The program of new-model.md: a network of one's own, trained and used as the shipped ones are.
#include <cstdio>

#include "models/features.h"
#include "models/predictor.h"
#include "nn/layers.h"
#include "nn/losses.h"
#include "physics/shapes.h"
#include "physics/synthetic.h"
#include "train/fit.h"
#include "train/request.h"

namespace fluxgrad {
namespace {

// Steinmetz's equation, whose coefficients follow the operating point and the steepness of the waveform.
class SteinmetzNet : public Network {
 public:
  SteinmetzNet(const Scope& scope, int64_t width)
      : coefficients_(scope / "coefficients", {4, width, width, 3}, Activation::silu) {}

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const Var b_peak_t = amplitude(batch.b_t), rate = slope(batch.b_t / b_peak_t, constant(0.25));
    const Var log_freq = scaled_freq(batch.freq_hz), log_peak = scaled_peak(b_peak_t);
    const Var features = concat({log_freq, log_peak, scaled_temp(batch.temp_c), log(mean(square(rate), 1))}, 1);

    const InLayer in_law("law");
    const auto [level, alpha, beta] = split(coefficients_(features), {1, 1, 1});
    const Var log_loss = unscaled_log_loss(level) + (1.5 + alpha) * log_freq + (2.5 + beta) * log_peak;
    if (!training) return {.log_loss = log_loss};

    const InLayer in_objective("objective");
    return {.log_loss = log_loss, .terms = {mean_squared_error(log_loss, log(batch.loss_w_m3))}};
  }

  Objective objective() const override { return {.terms = {{"error", 1}}}; }
  int64_t shard_rows() const override { return 32; }

 private:
  Mlp coefficients_;
};

std::unique_ptr<Network> make_steinmetz_net(const Scope& scope, Settings& settings, Dimensions /*dimensions*/) {
  return std::make_unique<SteinmetzNet>(scope, settings.integer("width", 32, 1, 1024));
}

}  // namespace
}  // namespace fluxgrad

int main() try {
  using namespace fluxgrad;
  add_architecture({.name = "steinmetz-net",
                    .make_network = make_steinmetz_net,
                    .recipes = {{.epochs = 60, .batch = 64, .learning_rate = 1e-2, .optimizer = OptimizerKind::soap}}});

  const MaterialRows data{.name = "synthetic", .rows = synthesize(1000, 64, 0), .synthetic = true};
  const Model model = fit_model(data, fit_options({.architecture = "steinmetz-net", .settings = {"width=24"}}), {});
  const Model igse = fit_model(data, fit_options({.architecture = "igse"}), {});
  const double error = model.validation.at("p95"), igse_error = igse.validation.at("p95");
  std::printf("95%% of the rows set aside are within %.1f%%, and with iGSE %.1f%%\n", error, igse_error);

  const Rows row{.points = 1000, .b_t = triangle(1000, 0.05, 0.25), .freq_hz = {200e3}, .temp_c = {70}};
  const Prediction answer = Predictor(model).predict(row).front();
  std::printf("%.0f W/m^3, %s\n", answer.loss_w_m3, answer.status.text().c_str());
  return error < igse_error / 2 && answer.status.kind == Status::Kind::ok ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
