#pragma once

#include <functional>

#include "cli/report/scored_rows.h"

namespace fluxgrad {

// A way to sort rows into a few groups.
struct Grouping {
  std::string quantity, unit;
  std::vector<std::string> names;
  std::function<size_t(const ScoredRow&)> group_of;

  std::string name_with_unit(size_t group) const { return unit.empty() ? names[group] : names[group] + " " + unit; }
  std::vector<Metrics> errors_in_groups(const ScoredRows& rows) const;
};

// The same for every model, so that they can be compared.
struct Groupings {
  explicit Groupings(const std::vector<ScoredModel>& models);

  Grouping temperature, frequency, peak, bias, shape, material;

  std::vector<const Grouping*> operating_points() const { return {&temperature, &shape, &frequency, &peak}; }
  // Those, and the biases and the materials if there are several.
  std::vector<const Grouping*> all() const;
};

}  // namespace fluxgrad
