#include "cli/study/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/output.h"

namespace fluxgrad {
namespace {

using enum ResultTable::Kind;

// With each deviation in a column of its own.
ResultTable flattened(const ResultTable& table) {
  ResultTable flat{.name = table.name, .rows = std::vector<std::vector<ResultTable::Cell>>(table.rows.size())};
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const auto& [name, kind] = table.columns[column];
    flat.columns.push_back({name, kind});
    if (kind == over_seeds) flat.columns.push_back({name + "_sd", number});
    for (size_t row = 0; row < table.rows.size(); ++row) {
      flat.rows[row].push_back(table.rows[row][column]);
      if (kind == over_seeds) flat.rows[row].push_back({.value = table.rows[row][column].deviation});
    }
  }
  return flat;
}

std::string shown(const ResultTable::Column& column, const ResultTable::Cell& cell) {
  if (column.kind == text || std::isnan(cell.value)) return cell.text;
  if (column.kind == count) return fmt::format("{:.0f}", cell.value);
  if (column.name == "p" || column.name == "p_holm") return fmt::format("{:.2g}", cell.value);
  const double size = std::abs(cell.value);
  const int decimals = column.name == "r2" ? 5 : (size >= 100 ? 0 : (size >= 10 ? 1 : (size >= 0.1 ? 2 : 4)));
  const std::string value = fmt::format("{:.{}f}", cell.value, decimals);
  return std::isnan(cell.deviation) ? value : fmt::format("{} ± {:.{}f}", value, cell.deviation, decimals);
}

// In letters, with the space around each.
std::vector<size_t> column_widths(const ReportTable& table) {
  std::vector<size_t> widths;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    size_t longest = table.columns[i].size();
    for (const std::vector<std::string>& row : table.cells) longest = std::max(longest, row[i].size());
    widths.push_back(longest + 2);
  }
  return widths;
}

ReportTable without_columns(ReportTable table, size_t first, size_t end) {
  table.columns.erase(table.columns.begin() + first, table.columns.begin() + end);
  for (std::vector<std::string>& row : table.cells) row.erase(row.begin() + first, row.begin() + end);
  return table;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += " " + markdown_text(cell) + " |";
  return line + "\n";
}

}  // namespace

std::string as_csv(const ResultTable& table) {
  const ResultTable flat = flattened(table);
  std::string csv;
  const auto add = [&](size_t column, const std::string& cell) {
    csv.append(cell).push_back(column + 1 < flat.columns.size() ? ',' : '\n');
  };
  for (size_t i = 0; i < flat.columns.size(); ++i) add(i, flat.columns[i].name);
  for (const auto& row : flat.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      add(i, flat.columns[i].kind == text ? csv_text(row[i].text) : csv_number(row[i].value));
    }
  }
  return csv;
}

std::string as_json(const SettingValues& facts, const std::vector<ResultTable>& tables) {
  using Json = nlohmann::ordered_json;
  Json all(facts);
  for (const ResultTable& table : tables) {
    const ResultTable flat = flattened(table);
    Json& rows = all[table.name] = Json::array();
    for (const auto& row : flat.rows) {
      Json& object = rows.emplace_back();
      for (size_t i = 0; i < row.size(); ++i) {
        const auto& [name, kind] = flat.columns[i];
        const bool is_whole = kind == count && !std::isnan(row[i].value);
        object[name] =
            kind == text ? Json(row[i].text) : (is_whole ? Json(std::llround(row[i].value)) : Json(row[i].value));
      }
    }
  }
  return all.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

ReportTable as_shown(const ResultTable& table) {
  ReportTable result{table.title, table.caption};
  for (const ResultTable::Column& column : table.columns) result.columns.push_back(column.name);
  for (const auto& row : table.rows) {
    std::vector<std::string>& cells = result.cells.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) cells.push_back(shown(table.columns[i], row[i]));
  }
  return result;
}

std::vector<ReportTable> as_fitting_a_page(const ResultTable& table) {
  constexpr size_t kPageLetters = 150;
  const ReportTable whole = as_shown(table);
  const std::vector<size_t> widths = column_widths(whole);
  const auto width_of = [&](size_t first, size_t end) {
    return std::reduce(widths.begin() + first, widths.begin() + end);
  };
  // The figures start with a count.
  const size_t labels = std::ranges::find(table.columns, count, &ResultTable::Column::kind) - table.columns.begin();
  if (labels == widths.size() || width_of(0, widths.size()) <= kPageLetters) return {whole};
  size_t middle = labels;
  while (width_of(labels, middle) < width_of(middle, widths.size())) ++middle;
  ReportTable rest = without_columns(whole, labels, middle);
  rest.title += ", continued";
  rest.caption.clear();
  return {without_columns(whole, middle, widths.size()), rest};
}

std::string markdown_text(std::string_view text) {
  const std::string plain = printable(text);
  std::string escaped;
  for (size_t i = 0; i < plain.size(); ++i) {
    // An underscore within a word is no emphasis, and the names of columns are full of them.
    const bool opens_emphasis =
        plain[i] == '_' && (i == 0 || std::isalnum(static_cast<unsigned char>(plain[i - 1])) == 0);
    if (opens_emphasis || std::string_view("\\`*[]<>|&~$#!").find(plain[i]) != std::string_view::npos) escaped += '\\';
    escaped += plain[i];
  }
  return escaped;
}

std::string as_markdown(const ReportTable& table) {
  std::string page = fmt::format("## {}\n\n{}\n\n", table.title, table.caption) + markdown_row(table.columns) +
                     markdown_row(std::vector<std::string>(table.columns.size(), "---"));
  for (const std::vector<std::string>& row : table.cells) page += markdown_row(row);
  return page;
}

}  // namespace fluxgrad
