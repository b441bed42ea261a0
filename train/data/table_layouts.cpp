#include "train/data/table_layouts.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/file/file_error.h"
#include "train/data/capture_table.h"
#include "train/data/column_names.h"

namespace fluxgrad {
namespace {

using enum Quantity;

struct Column {
  Quantity quantity;
  std::vector<size_t> cells;
  Conversion conversion;
};

std::vector<Column> declare_columns(const Table& table, const Roles& roles, Batcher& batcher) {
  const std::vector<std::string>& names = table.heading().names;
  std::vector<Column> columns;
  std::vector<bool> is_read(names.size());
  for (const auto& [quantity, cells] : roles) {
    if (quantity > material) continue;
    std::string place = shown_name(names, cells.front());
    if (cells.size() > 1)
      place = fmt::format("{} columns, {} to {}", cells.size(), place, shown_name(names, cells.back()));
    columns.push_back({quantity, cells, table.conversion(quantity, cells)});
    batcher.declare(quantity, place, columns.back().conversion);
    for (const size_t cell : cells) is_read[cell] = true;
  }
  std::vector<size_t> unread;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!is_read[i]) unread.push_back(i);
  }
  if (!unread.empty()) batcher.remark("not read", shown_names(names, unread));
  batcher.require_complete();
  return columns;
}

void read_cells(Table& table, const Column& column, RawRow& row) {
  if (column.quantity == material) {
    row.material = table.text(column.cells[0]);
  } else if (is_waveform(column.quantity)) {
    std::vector<float>& points = row.waveform(column.quantity);
    points.resize(column.cells.size());
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = table.value(column.cells[i], column.quantity, column.conversion, i);
  } else {
    row[column.quantity] = table.value(column.cells[0], column.quantity, column.conversion);
  }
}

// A spreadsheet's sums would pass for one more row.
void require_no_total(const Table& table, const std::vector<size_t>& text_columns) {
  for (const size_t column : text_columns) {
    const std::string_view text = table.text(column);
    if (text.size() >= 3 && text.size() <= 7 && is_one_of(lower_case(text), "total totals sum average mean 合计")) {
      throw table.row_error(fmt::format("{} seems to sum up the other rows: remove it", excerpt(text)));
    }
  }
}

void read_period_per_row(Table& table, const Roles& roles, std::string_view format, const ReadJob& job) {
  Batcher batcher(table.path(),
                  fmt::format("{}, a {} in each row", format, roles.contains(b_peak) ? "shape" : "period"), job);
  const std::vector<Column> columns = declare_columns(table, roles, batcher);
  for (const Column& column : columns) {
    const std::string fault = fault_in_width(column.quantity, std::ssize(column.cells));
    if (!fault.empty()) throw file_error(table.path(), fmt::format("{} {}", name_of(column.quantity), fault));
  }
  std::vector<size_t> text_columns;
  for (size_t i = 0; i < table.heading().names.size(); ++i) {
    if (!table.heading().is_numeric[i]) text_columns.push_back(i);
  }
  for (RawRow row; table.next_row(); batcher.add(row)) {
    table.require_no_extra_cells();
    require_no_total(table, text_columns);
    for (const Column& column : columns) read_cells(table, column, row);
  }
  batcher.finish();
}

void read_period_down_a_column(Table& table, const Roles& roles, std::string_view format, const ReadJob& job) {
  const std::vector<bool>& is_numeric = table.heading().is_numeric;
  if (!job.options.columns.contains(flux_density) &&
      std::count(is_numeric.begin(), is_numeric.end(), true) >= kMinPoints) {
    throw file_error(table.path(),
                     "names only one of its many columns for B; choose with --column b=FIRST:LAST or b=NAME");
  }
  Batcher batcher(table.path(), fmt::format("{}, one period down a column", format), job);
  const std::vector<Column> columns = declare_columns(table, roles, batcher);
  RawRow period;
  for (RawRow row; table.next_row();) {
    table.require_no_extra_cells();
    if (table.rows() > kMaxPoints) {
      throw table.row_error(fmt::format(
          "a period has at most {} points; a capture needs a time column or --sample-interval", kMaxPoints));
    }
    for (const Column& column : columns) read_cells(table, column, row);
    if (table.rows() > 1 && (row.values != period.values || row.material != period.material)) {
      throw table.row_error(
          "is another operating point, yet B has one column; if that is a peak, add the column Duty_P");
    }
    period.values = row.values;
    period.material = row.material;
    period.b_t.push_back(row.b_t[0]);
    if (!row.h_a_m.empty()) period.h_a_m.push_back(row.h_a_m[0]);
  }
  if (table.rows() < kMinPoints) {
    throw file_error(table.path(), fmt::format("has {} points of B; a period needs {}", table.rows(), kMinPoints));
  }
  batcher.add(period);
  batcher.finish();
}

// Numbers alone can only be B, once the options give all else.
void take_all_for_b(const Table& table, Roles& roles) {
  const std::vector<bool>& is_numeric = table.heading().is_numeric;
  if (table.heading().has_names() || !roles.empty() || std::count(is_numeric.begin(), is_numeric.end(), false) > 0)
    return;
  if (!table.options().value_of(frequency)) {
    throw file_error(table.path(),
                     "has no header: name its columns with --column, give --freq and --temp if it holds only B, or "
                     "--turns and --area for a capture");
  }
  roles[flux_density].resize(is_numeric.size());
  std::iota(roles[flux_density].begin(), roles[flux_density].end(), 0);
}

}  // namespace

void read_table(Table& table, std::string_view format, const ReadJob& job) {
  table.require_numbers();
  if (is_capture(table)) return read_capture_table(table, format, job);
  Roles roles = table_roles(table.path(), table.heading().names, job.options);
  take_all_for_b(table, roles);
  const std::vector<std::string>& names = table.heading().names;
  const auto is_given = [&](Quantity quantity) { return roles.contains(quantity) || job.options.value_of(quantity); };
  if ((!is_given(frequency) || !is_given(temperature)) && !std::all_of(names.begin(), names.end(), is_utf8)) {
    throw file_error(table.path(), "has a header that is not UTF-8: name its --encoding, such as GBK or CP1252");
  }
  const auto is_one_column = [&](Quantity quantity) { return roles.contains(quantity) && roles[quantity].size() == 1; };
  if (is_one_column(flux_density) && (!roles.contains(field_strength) || is_one_column(field_strength))) {
    return read_period_down_a_column(table, roles, format, job);
  }
  read_period_per_row(table, roles, format, job);
}

bool looks_like_data(const Table& table) {
  const Heading& heading = table.heading();
  if (!table.has_numbers()) return false;
  const auto names_flux = [](const std::string& name) {
    const std::optional<Meaning> meaning = meaning_of(name);
    return meaning && (meaning->quantity == flux_density || meaning->quantity == duty_p);
  };
  return std::count(heading.is_numeric.begin(), heading.is_numeric.end(), true) >= kMinPoints ||
         std::any_of(heading.names.begin(), heading.names.end(), names_flux) ||
         (is_capture(table) && std::ssize(table.sample()) >= kMinPoints);
}

}  // namespace fluxgrad
