// Linked in place of op_table/cases.cpp, these put the guide's op through the tests that every op has.
#include <fmt/format.h>

#include "op_table/cases.h"
#include "table_entry.h"

namespace fluxgrad {

const std::vector<NamedCase>& op_cases() {
  static const std::vector<NamedCase> kCases = [] {
    std::vector<OpEntry> table;
    add_rms_norm(table);
    std::vector<NamedCase> cases;
    for (const Shape& sizes : table.front().tested) {
      cases.push_back({table.front().at(sizes), fmt::format("rms_norm_{}", fmt::join(sizes, "_"))});
    }
    return cases;
  }();
  return kCases;
}

const std::vector<OpMisuse>& op_misuses() {
  static const std::vector<OpMisuse> kMisuses{
      {{Shape{}}, [](const Vars& x) { return rms_norm(x[0]); }, "rms_norm: needs x [..., width], but got []"}};
  return kMisuses;
}

}  // namespace fluxgrad
