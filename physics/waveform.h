#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "physics/portable.h"

// A waveform is one period on an even grid, the endpoint not repeated. It has at least one sample, and all are finite.

namespace fluxgrad {

using portable::kLeastBiasAM;

// Half of peak to peak.
double peak_amplitude(std::span<const float> b);

// The RMS around the mean.
double deviation(std::span<const float> values);

// dB/dt in T/s from each sample to the next, the closing segment included.
std::vector<double> slope(std::span<const float> b, double freq_hz);

// The energy lost in one period, in J/m^3: the closed integral of H dB by the trapezoid rule. Negative if H lags B.
double loop_area(std::span<const float> b, std::span<const float> h);

// The period from its highest sample on, with that sample again at the end. It is the same for every rotation of `b`.
std::vector<double> closed_from_peak(std::span<const float> b);

using portable::ShapeMeasures;

ShapeMeasures measure_shape(std::span<const float> b);

}  // namespace fluxgrad
