#pragma once

#include <memory>

#include "models/baselines/inputs.h"

namespace fluxgrad {

// From [rows, points, width] to the same.
using SequenceLayer = std::function<Var(Var)>;

struct SequenceBody {
  int64_t width;
  std::vector<SequenceLayer> layers;
  bool embeds = true;  // else the first layer takes the sequence_channels() as they are
  int64_t shard_rows = 4;
};

// At each instant: the waveforms, and the conditions again.
inline int64_t sequence_channels(Dimensions dimensions) {
  return BaselineInputs::waveform_count(dimensions) + BaselineInputs::kConditions;
}

// Takes the samples through the body, and the mean over the period through a head.
std::unique_ptr<Network> make_sequence_baseline(const Scope& scope, Settings& settings, Dimensions dimensions,
                                                SequenceBody body);

}  // namespace fluxgrad
