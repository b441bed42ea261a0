#include "train/data/cells.h"

#include <string>

#include "train/data/numbers.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

// Separators that stand before exactly three digits, from the end of the whole part back.
void remove_grouping(std::string& number, char decimal_mark) {
  const std::string_view separators[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f"};
  for (const std::string_view separator : separators) {
    std::string plain = number;
    size_t end = std::min(plain.find(decimal_mark), plain.size());
    while (end > 3 + separator.size() && is_all_digits(std::string_view(plain).substr(end - 3, 3)) &&
           std::string_view(plain).substr(0, end - 3).ends_with(separator)) {
      end -= 3 + separator.size();
      plain.erase(end, separator.size());
    }
    const size_t first = plain.find_first_of(kDigits);
    if (first < end && end - first <= 3 && plain[first] != '0') number = plain;
  }
}

}  // namespace

Cell parse_cell(std::string_view text, char decimal_mark) {
  constexpr size_t kLongestNumber = 400;  // the widest double, written out
  constexpr std::string_view kTypesetMinus = "−";
  Cell cell{text};
  if (text.empty() || text.size() > kLongestNumber) return cell;
  std::string plain(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  if (plain.starts_with(kTypesetMinus)) plain.replace(0, kTypesetMinus.size(), "-");
  if (decimal_mark != 0) remove_grouping(plain, decimal_mark);
  const size_t comma = plain.find(',');
  if (decimal_mark == 0) cell.mark = comma != std::string::npos && comma > 0 && comma + 1 < plain.size() ? ',' : '.';
  const size_t size = parse_leading_number(plain, decimal_mark != 0 ? decimal_mark : cell.mark, cell.number);
  cell.is_number = size > 0 && size == plain.size();
  return cell;
}

bool may_group_thousands(std::string_view number, size_t mark) {
  if (number.size() != mark + 4 || !is_all_digits(number.substr(mark + 1))) return false;
  const size_t first = std::find_if(number.begin(), number.end(), is_digit) - number.begin();
  return first < mark && mark - first <= 3 && number[first] != '0';
}

}  // namespace fluxgrad
