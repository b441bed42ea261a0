#include "cli/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace fluxgrad {

std::string aligned_table(const std::vector<TableLine>& lines, std::string_view sides) {
  std::vector<size_t> widths(sides.size());
  for (size_t row = 1; row < lines.size(); ++row) {
    for (size_t i = 0; i < lines[row].size(); ++i) widths[i] = std::max(widths[i], lines[row][i].size());
  }
  std::string text;
  for (const TableLine& line : lines) {
    std::string cells;
    for (size_t i = 0; i < line.size(); ++i) {
      if (widths[i] == 0) continue;
      cells += fmt::format(fmt::runtime(sides[i] == '<' ? "{:<{}}  " : "{:>{}}  "), line[i],
                           std::max(widths[i], lines[0][i].size()));
    }
    text += cells.substr(0, cells.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace fluxgrad
