#pragma once

#include "autograd/table/op_case.h"

namespace fluxgrad {

struct NamedCase : OpCase {
  std::string name;
};

// A call that must be refused, and the whole message.
struct OpMisuse {
  std::vector<Shape> inputs;
  OpCase::Function op;
  std::string message;
};

// The op table at its tested sizes, and the ways in which operands can be views and broadcasts.
const std::vector<NamedCase>& op_cases();
const std::vector<OpMisuse>& op_misuses();

}  // namespace fluxgrad
