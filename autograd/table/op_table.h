#pragma once

#include "autograd/table/op_case.h"

namespace fluxgrad {

// An op at any sizes. Every check of every back end runs over the table of these, and `fluxgrad bench` times them.
struct OpEntry {
  std::string name;
  std::vector<std::string> size_names;
  Shape usual;                // about as a model uses it
  std::vector<Shape> tested;  // one, primes, and one either side of a vector and of a panel
  std::function<OpCase(const Shape& sizes)> at;
};

const std::vector<OpEntry>& op_table();

// Null if there is none.
const OpEntry* find_op(std::string_view name);

}  // namespace fluxgrad
