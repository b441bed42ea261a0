#pragma once

#include <span>
#include <vector>

namespace fluxgrad {

// The waveform without the detail that its own noise explains. A clean waveform comes back unchanged, corners and
// all. Differentiation magnifies noise by the number of points, so anything built on dB/dt needs this first.
std::vector<float> denoise(std::span<const float> b);

}  // namespace fluxgrad
