#pragma once

#include "autograd/ops.h"
#include "models/network.h"

namespace fluxgrad {

// fluxnet's backbone, fitted directly: for each material a box around its rows, a power law within the box, and
// another beyond each side.
class PowerLaw {
 public:
  // The laws of some rows.
  class OfRows {
   public:
    explicit OfRows(Var table) : table_(table) {}

    // ln(loss), and the points drawn smoothly into the box. What a network adds there is constant beyond it.
    std::pair<Var, Var> operator()(Var points, Var log_steepness) const;
    // The points at these shares [rows, 3] of the box's sides.
    Var within_box(Var shares) const;
    // [rows, 2]: ln frequency and ln size, less their means over the material's rows.
    Var from_centre(Var points) const;
    // In the objective, so that a material with few rows is not drowned out.
    Var weight() const;

   private:
    Var table_;
  };

  PowerLaw(const Scope& scope, int64_t materials);

  // [materials, columns]
  Var table() const { return table_; }
  // A material that has a law already keeps it, and its box grows to hold the new rows.
  void fit(const Rows& rows) const;

 private:
  Parameter table_;
};

}  // namespace fluxgrad
