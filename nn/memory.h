#pragma once

#include "nn/layers.h"

namespace fluxgrad {

struct MemorySizes {
  int64_t slots, slot_width;
  double mix;       // how much of what is read joins the input
  double momentum;  // how much of a slot survives a write
};

// A bank of unit vectors that features read by attention. Gradients train it, and write() also draws each slot toward
// the features that are most like it.
class Memory {
 public:
  Memory(const Scope& scope, int64_t width, const MemorySizes& sizes);

  Var read(Var x) const;
  // How a read of x [..., width] is shared among the slots, as [..., slots].
  Var shares(Var x) const;
  // The mean by which the cosine between two slots exceeds the threshold.
  Var diversity_loss(double threshold) const;
  // Each of features [count, width] goes to its best slot, weighted by a softmax among those that do. Other slots stay.
  void write(Var features) const;

 private:
  Var scaled_keys() const;

  std::string name_;
  MemorySizes sizes_;
  Parameter slots_;
  Linear query_, key_, value_, out_;
};

}  // namespace fluxgrad
