#include "models/waveform_encoder.h"

#include <complex>
#include <numbers>

#include "models/fluxnet_parts.h"

namespace fluxgrad {
namespace {

using Complex = std::complex<double>;
// A filter's gain at an angular frequency, in radians per period.
using Response = std::function<Complex(double)>;

constexpr double kPi = std::numbers::pi;
// In periods. A slope that lags tells an instant what came before it, as relaxation in the core would.
constexpr double kLags[] = {0.01, 0.025, 0.06, 0.15};

Complex slope_response(double omega) { return {0, omega / 4}; }

std::vector<Response> signal_responses() {
  std::vector<Response> responses{[](double /*omega*/) { return 1.0; }, slope_response};
  for (const double lag : kLags) {
    responses.emplace_back([lag](double omega) { return slope_response(omega) / Complex(1, omega * lag); });
  }
  return responses;
}

// [2 harmonics, instants x responses]: each harmonic's cosine and sine, filtered and sampled.
Tensor waves(int64_t harmonics, int64_t instants, const std::vector<Response>& responses, bool tapered) {
  const int64_t signals = std::ssize(responses), columns = instants * signals;
  std::vector<Complex> turns(instants);
  for (int64_t i = 0; i < instants; ++i) turns[i] = std::polar(1.0, 2 * kPi * i / instants);
  Tensor table({2 * harmonics, columns});
  for (int64_t k = 1; k <= harmonics; ++k) {
    // A sudden cut would ring.
    const double taper = tapered ? std::pow(std::cos(kPi / 2 * std::pow(k / (harmonics + 1.0), 2)), 2) : 1;
    for (int64_t signal = 0; signal < signals; ++signal) {
      const Complex gain = taper * responses[signal](2 * kPi * k);
      for (int64_t i = 0; i < instants; ++i) {
        const Complex value = gain * turns[k * i % instants];
        table[(2 * k - 2) * columns + i * signals + signal] = value.real();
        table[(2 * k - 1) * columns + i * signals + signal] = value.imag();
      }
    }
  }
  return table;
}

}  // namespace

WaveformEncoder::WaveformEncoder(const Scope& scope, const Sizes& sizes)
    : name_(scope.name()),
      sizes_(sizes),
      analysis_(waves(sizes.harmonics, sizes.points, {[&](double /*omega*/) { return 2.0 / sizes.points; }}, false)),
      signals_(waves(sizes.harmonics, sizes.instants, signal_responses(), true)),
      slope_(waves(sizes.harmonics, sizes.instants, {slope_response}, true)),
      first_(scope / "first", std::ssize(signal_responses()), sizes.width),
      shift_(scope / "shift", sizes.context, sizes.width),
      second_(scope / "second", sizes.width, sizes.width) {}

WaveformEncoder::Measures WaveformEncoder::measure(Var shape) const {
  const InLayer layer(name_ + ".measures");
  const Var harmonics = linear(shape, constant(analysis_)), slope = matmul(harmonics, constant(slope_));
  const Var rates = window_rates(shape);
  // The floors keep a waveform finite that has nothing within the band.
  return {harmonics, slope, log(multiply_add(sum_of_squares(slope, 1), 1.0 / sizes_.instants, 1e-6)),
          log(concat({max(rates, 1), -min(rates, 1)}, 1) + 1e-6)};
}

Var WaveformEncoder::operator()(const Measures& measures, Var context) const {
  const int64_t rows = context.size(0), instants = sizes_.instants;
  const InLayer in_signals(name_ + ".signals");
  const Var signals = reshape(asinh(matmul(measures.harmonics, constant(signals_))), {rows, instants, -1});
  const InLayer in_instants(name_ + ".instants");
  const Var each = second_(silu(first_(signals) + unsqueeze(shift_(context), 1)), Activation::silu);
  const InLayer in_averages(name_ + ".averages");
  // Two averages: along the path of the flux, where hysteresis loses, and over time.
  const Var travel = sqrt(multiply_add(measures.slope, measures.slope, 0.01));
  const Var weights = concat({unsqueeze(travel, 1), full({rows, 1, instants}, 1)}, 1) * (1.0 / instants);
  return reshape(matmul(weights, each), {rows, -1});
}

}  // namespace fluxgrad
