#pragma once

#include "nn/layers.h"

// What fluxnet has in common with its networks for the bias and the loop.

namespace fluxgrad {

// Each row's own row of a table of materials.
inline Var of_rows(Var table, Var material, int64_t rows) {
  return material ? gather(table, 0, squeeze(material, 1)) : broadcast_to(table, {rows, table.size(1)});
}

// An error in ln(loss) counts as its square below half a percent, and as its size above.
inline Var rounded_size(Var error) { return sqrt(square(error) + 0.005 * 0.005); }

struct GatedBlock {
  GatedBlock(const Scope& scope, int64_t width)
      : name(scope.name()),
        value(scope / "value", width, width),
        gate(scope / "gate", width, width),
        out(scope / "out", width, width) {}

  Var operator()(Var x) const {
    const InLayer layer(name);
    return out.added_to(x, silu_gate(value(x), gate(x)));
  }

  std::string name;
  Linear value, gate, out;
};

}  // namespace fluxgrad
