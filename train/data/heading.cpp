#include "train/data/heading.h"

#include <algorithm>
#include <map>
#include <set>

#include "train/data/column_names.h"
#include "train/data/text.h"
#include "train/data/vocabulary.h"

namespace fluxgrad {
namespace {

using Row = std::span<const Cell>;

// Which columns hold numbers in the rows that have most of the numbers.
std::vector<bool> usual_columns(const std::vector<HeldRow>& head) {
  std::map<std::vector<bool>, size_t> numbers_in;
  std::vector<bool> usual;
  for (const HeldRow& row : head) {
    std::vector<bool> columns;
    columns.reserve(row.cells.size());
    for (const Cell& cell : row.cells) columns.push_back(cell.is_number);
    while (!columns.empty() && !columns.back()) columns.pop_back();
    const size_t numbers = numbers_in[columns] += std::count(columns.begin(), columns.end(), true);
    if (numbers >= numbers_in[usual]) usual = columns;
  }
  return usual;
}

size_t numbers_among(Row row, const std::vector<bool>& columns) {
  size_t count = 0;
  for (size_t i = 0; i < std::min(row.size(), columns.size()); ++i) count += columns[i] && row[i].is_number ? 1 : 0;
  return count;
}

bool numbers_its_columns(Row row) {
  std::vector<int64_t> numbers;
  for (const Cell& cell : row) {
    if (cell.is_number) numbers.push_back(parse_count(cell.text).value_or(-1));
  }
  if (std::ssize(numbers) < kMinPoints - 1) return false;
  if (numbers.front() > numbers.back()) std::reverse(numbers.begin(), numbers.end());
  const auto is_gap = [](int64_t number, int64_t next) { return next - 1 != number; };
  return numbers[0] >= 0 && numbers[0] <= 1 &&
         std::adjacent_find(numbers.begin(), numbers.end(), is_gap) == numbers.end();
}

// How many different things the row names, above numbers.
size_t count_names(Row row, const std::vector<bool>& columns, const ReadOptions& options) {
  std::set<Quantity> named;
  for (size_t i = 0; i < std::min(row.size(), columns.size()); ++i) {
    if (!columns[i] || row[i].is_number) continue;
    if (const std::optional<Meaning> meaning = meaning_of(row[i].text)) named.insert(meaning->quantity);
    for (const auto& [quantity, wanted] : options.columns) {
      if (is_called(row[i].text, wanted)) named.insert(quantity);
    }
  }
  return named.size() + (numbers_its_columns(row) ? 1 : 0);
}

bool holds_only_units(Row row) {
  return std::all_of(row.begin(), row.end(), [](const Cell& cell) {
    const std::string spelling = squeeze(cell.text);
    for (int quantity = 0; quantity < kQuantityCount; ++quantity) {
      if (vocabulary_of(static_cast<Quantity>(quantity)).find_unit(spelling) != nullptr) return true;
    }
    return spelling.empty();
  });
}

// Names stand above most of the numbers.
bool is_title(Row row, const std::vector<bool>& columns) {
  int64_t filled = 0;
  for (size_t i = 0; i < std::min(row.size(), columns.size()); ++i)
    filled += columns[i] && !row[i].text.empty() ? 1 : 0;
  return 2 * filled <= std::count(columns.begin(), columns.end(), true);
}

size_t first_data_row(const std::vector<HeldRow>& head, const std::vector<bool>& columns, const ReadOptions& options) {
  const size_t numbers = std::count(columns.begin(), columns.end(), true);
  size_t first = 0;
  while (numbers_among(head[first].cells, columns) < numbers) ++first;
  if (numbers_its_columns(head[first].cells)) return first + 1;
  // A row with a bad cell is still a row, so that it is refused and not skipped as a title.
  while (first > 0 && numbers_among(head[first - 1].cells, columns) > 0 &&
         count_names(head[first - 1].cells, columns, options) == 0) {
    --first;
  }
  return first;
}

std::vector<std::string> texts_of(Row row, size_t count) {
  std::vector<std::string> texts(count);
  for (size_t i = 0; i < std::min(count, row.size()); ++i) texts[i] = row[i].text;
  return texts;
}

}  // namespace

HeldRow::HeldRow(int64_t line, std::span<const Cell> row) : line(line), cells(row.begin(), row.end()) {
  for (const Cell& cell : row) texts.insert(texts.end(), cell.text.begin(), cell.text.end());
  size_t start = 0;
  for (Cell& cell : cells) {
    cell.text = {texts.data() + start, cell.text.size()};
    start += cell.text.size();
  }
}

std::vector<std::string> Heading::labels(size_t column, Quantity quantity) const {
  std::vector<std::string> labels = {below[column]};
  if (!is_waveform(quantity) || names[column].size() > 1) labels.push_back(names[column]);  // column G is not in gauss
  // Anything else up there is a title that happens to start in this column.
  const std::optional<Meaning> group = meaning_of(above[column]);
  const Unit* unit = vocabulary_of(quantity).find_unit(squeeze(above[column]));
  if ((group && group->quantity == quantity) || (unit != nullptr && unit->conversion)) labels.push_back(above[column]);
  return labels;
}

Heading find_heading(const std::vector<HeldRow>& head, const ReadOptions& options) {
  Heading heading{.rows = head.size(), .is_numeric = usual_columns(head)};
  if (heading.is_numeric.empty()) return heading;
  heading.rows = first_data_row(head, heading.is_numeric, options);

  std::vector<Row> last(3);  // the rows above the data, nearest first
  size_t end = heading.rows;
  if (end > 0 && starts_a_run(head[end - 1].cells)) --end;
  for (size_t i = 0; i < std::min(last.size(), end); ++i) last[i] = head[end - 1 - i].cells;
  const auto names_in = [&](Row row) { return count_names(row, heading.is_numeric, options); };
  const bool may_be_names = names_in(last[1]) > 0 && last[1].size() >= heading.is_numeric.size();
  // Rigol's names are "X" and channels, above "Sequence" and units.
  const bool has_units = names_in(last[1]) > names_in(last[0]) || (may_be_names && holds_only_units(last[0])) ||
                         (!last[0].empty() && lower_case(last[0][0].text) == "sequence");
  if (!has_units && names_in(last[0]) == 0 && is_title(last[0], heading.is_numeric)) last.insert(last.begin(), Row());
  const Row names = last[has_units ? 1 : 0];
  const size_t count = std::max(names.size(), heading.is_numeric.size());
  heading.named_columns = names.size();
  heading.numbers_columns = numbers_its_columns(names);
  heading.names = texts_of(names, count);
  heading.above = texts_of(last[has_units ? 2 : 1], count);
  heading.below = texts_of(has_units ? last[0] : Row(), count);
  heading.is_numeric.resize(count);
  return heading;
}

bool starts_a_run(std::span<const Cell> row) { return row[0].text.starts_with("Step Information"); }

}  // namespace fluxgrad
