#pragma once

#include "models/network.h"

namespace fluxgrad {

// A network that is trained on the error of ln(loss).
class Baseline : public Network {
 public:
  explicit Baseline(Settings& settings) : squared_(settings.choice("error", {"squared", "absolute"}) == "squared") {}

  Objective objective() const override { return {{{"error", 1}}}; }

 protected:
  // In training, with the error as its first term.
  Outcome outcome_of(Var log_loss, const Batch& batch, const Training* training) const;

 private:
  bool squared_;
};

}  // namespace fluxgrad
