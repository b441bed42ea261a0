#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fluxgrad {

using TableLine = std::vector<std::string>;

// Columns two spaces apart. `sides` has a < or a > for each, for the side that its cells keep to. A column with nothing
// under its heading is left out.
std::string aligned_table(const std::vector<TableLine>& lines, std::string_view sides);

}  // namespace fluxgrad
