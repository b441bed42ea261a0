#pragma once

#include "nn/layers.h"

namespace fluxgrad {

// What fluxnet learns from the shape of a waveform, whatever its start phase and sampling. It keeps the lowest
// harmonics, rebuilds from them a few signals at evenly spaced instants, puts each instant through a small network,
// and averages over the period.
class WaveformEncoder {
 public:
  struct Sizes {
    int64_t points, harmonics, instants, width, context;
  };

  // Of waveforms [rows, points] with no mean and a size of 1.
  struct Measures {
    Var harmonics;      // [rows, 2 harmonics]
    Var slope;          // [rows, instants]; 1 on a symmetric triangle
    Var log_steepness;  // [rows, 1]: ln of its mean square
    Var log_rates;      // [rows, 2]: ln of the fastest rise and of the fastest fall
  };

  WaveformEncoder(const Scope& scope, const Sizes& sizes);

  Measures measure(Var shape) const;
  // [rows, outputs()]. The context [rows, context] tells each instant the material and the operating point.
  Var operator()(const Measures& measures, Var context) const;
  int64_t outputs() const { return 2 * sizes_.width; }

 private:
  std::string name_;
  Sizes sizes_;
  Tensor analysis_, signals_, slope_;  // from samples to harmonics, and from those to instants
  Linear first_, shift_, second_;
};

}  // namespace fluxgrad
