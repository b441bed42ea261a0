#pragma once

#include "autograd/ops.h"
#include "autograd/ops/rms_norm.h"
#include "autograd/table/op_table.h"

namespace fluxgrad {

inline void add_rms_norm(std::vector<OpEntry>& table) {
  const auto at = [](const Shape& sizes) {
    return OpCase{.inputs = {{sizes}},
                  .op = [](const Vars& x) { return rms_norm(x[0]); },
                  .composed = [](const Vars& x) { return x[0] / sqrt(mean(square(x[0]), -1) + kRmsNormEpsilon); }};
  };
  table.push_back({.name = "rms_norm",
                   .size_names = {"rows", "width"},
                   .usual = {256, 128},
                   .tested = {{1, 1}, {3, 15}, {3, 16}, {3, 17}, {9, 31}, {9, 33}},
                   .at = at});
}

}  // namespace fluxgrad
