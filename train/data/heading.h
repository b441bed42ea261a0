#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "train/data/cells.h"
#include "train/data/read_options.h"

namespace fluxgrad {

inline constexpr size_t kMaxPreambleRows = 64;

// A row that outlives its grid's buffer. Not for copying: the cells point into `texts`.
struct HeldRow {
  int64_t line;
  std::vector<char> texts;
  std::vector<Cell> cells;

  HeldRow(int64_t line, std::span<const Cell> row);
  HeldRow(HeldRow&&) = default;
  HeldRow& operator=(HeldRow&&) = default;
};

// What stands above the numbers of a table.
struct Heading {
  size_t rows = 0;                        // title, metadata, names and units
  size_t named_columns = 0;               // up to the last name
  bool numbers_columns = false;           // the names are "0,1,2,..."
  std::vector<bool> is_numeric;           // for each column of the usual row; empty if no row has a number
  std::vector<std::string> names;         // at least as many; all empty without a header
  std::vector<std::string> above, below;  // as many as names: a group's name, and a row of units

  bool has_names() const { return named_columns > 0; }
  // What may state the column's unit.
  std::vector<std::string> labels(size_t column, Quantity quantity) const;
};

// Tells the heading from the data by the first rows of a table.
Heading find_heading(const std::vector<HeldRow>& head, const ReadOptions& options);

// LTspice's line before each run of a stepped simulation.
bool starts_a_run(std::span<const Cell> row);

}  // namespace fluxgrad
