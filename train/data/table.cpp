#include "train/data/table.h"

#include <fmt/core.h>

#include "models/file/file_error.h"
#include "train/data/units.h"

namespace fluxgrad {
namespace {

// Enough that the data outweighs any preamble.
std::vector<HeldRow> read_head(Grid& grid) {
  constexpr size_t kLeastRows = 4, kEnoughBytes = 1 << 20;
  std::vector<HeldRow> head;
  for (size_t bytes = 0; head.size() < 2 * kMaxPreambleRows && (bytes < kEnoughBytes || head.size() < kLeastRows);) {
    const std::span<const Cell> row = grid.next_row();
    if (row.empty()) break;
    bytes += head.emplace_back(grid.line_number(), row).texts.size() + row.size_bytes();
  }
  return head;
}

}  // namespace

Table::Table(std::filesystem::path path, std::unique_ptr<Grid> grid, const ReadOptions& options)
    : path_(std::move(path)),
      grid_(std::move(grid)),
      options_(options),
      head_(read_head(*grid_)),
      heading_(find_heading(head_, options)),
      width_(heading_.named_columns),
      next_in_head_(heading_.rows) {
  const bool is_by_position = !heading_.has_names() || options.columns.contains(Quantity::flux_density);
  if (is_by_position && !sample().empty()) width_ = std::max(heading_.names.size(), sample()[0].cells.size());
}

void Table::require_numbers() const {
  if (head_.empty()) throw file_error(path_, "is empty");
  if (has_numbers() && !sample().empty()) return;
  throw file_error(path_, "has no rows of plain numbers, without units or thousands separators: " +
                              excerpt(head_.back().cells[0].text));
}

Conversion Table::conversion(Quantity quantity, std::span<const size_t> columns) const {
  std::vector<std::string> labels;
  for (const size_t column : columns) {
    for (std::string& label : heading_.labels(column, quantity)) labels.push_back(std::move(label));
  }
  return stated_conversion(path_, quantity, labels, options_);
}

bool Table::next_row() {
  if (next_in_head_ < head_.size()) {
    line_ = head_[next_in_head_].line;
    cells_ = head_[next_in_head_++].cells;
  } else {
    cells_ = grid_->next_row();
    line_ = grid_->line_number();
  }
  if (cells_.empty()) marks_.require_unambiguous(path_, expected_mark_);
  rows_ += cells_.empty() ? 0 : 1;
  return !cells_.empty();
}

double Table::checked_value(size_t column, Quantity quantity, const Conversion& conversion, int64_t point) const {
  const Cell cell = column < cells_.size() ? cells_[column] : Cell();
  const double value = conversion(cell.number);
  std::string_view fault = cell.is_number ? options_.fault_in(quantity, value) : "is not a number";
  std::string_view remedy;
  // "048" is what becomes of "0,048" where commas both separate cells and mark decimals.
  if (grid_->splits_at_commas() && column > 0 && cell.text.size() > 1 && cell.text[0] == '0' &&
      is_all_digits(cell.text)) {
    fault = "seems to follow a decimal comma";
    remedy = "; separate the cells with semicolons";
  } else if (!cell.is_number && (parse_cell(cell.text, '.').is_number || parse_cell(cell.text, ',').is_number)) {
    remedy = "; for thousands separators give --decimal point or --decimal comma";
  }
  if (fault.empty()) return value;
  const std::string name = point >= 0 ? name_of_value(quantity, point) : std::string(name_of(quantity));
  throw row_error(fmt::format("{} {}: {}{}", name, fault, excerpt(cell.text), remedy));
}

void Table::require_no_extra_cells() const {
  if (cells_.size() <= width_) return;
  throw row_error(fmt::format("has {} cells, but the table has {} columns{}", cells_.size(), width_,
                              grid_->splits_at_commas() ? "; if commas mark decimals, give --decimal comma" : ""));
}

std::runtime_error Table::row_error(std::string_view cause) const {
  const std::string line = line_ == rows_ ? "" : fmt::format(" (line {})", line_);
  return file_error(path_, fmt::format("row {}{}: {}", rows_, line, cause));
}

}  // namespace fluxgrad
