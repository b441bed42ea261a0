#include "train/data/column_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "models/file/file_error.h"
#include "train/data/text.h"
#include "train/data/vocabulary.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestName = 256;

// Removes the first run of digits.
std::optional<int64_t> take_number(std::string& text) {
  const size_t start = std::min(text.find_first_of(kDigits), text.size());
  const size_t size = std::min(text.find_first_not_of(kDigits, start), text.size()) - start;
  const std::optional<int64_t> number = parse_count(std::string_view(text).substr(start, size));
  text.erase(start, size);
  return number;
}

bool is_name_and_unit(const Vocabulary& vocabulary, std::string_view text) {
  return std::any_of(vocabulary.names.begin(), vocabulary.names.end(), [&](std::string_view name) {
    if (!text.starts_with(name)) return false;
    const std::string_view unit = text.substr(name.size());
    return unit.empty() || vocabulary.find_unit(unit.starts_with("in") ? unit.substr(2) : unit) != nullptr;
  });
}

std::optional<size_t> find_column(std::span<const std::string> names, std::string_view wanted) {
  const auto exact = std::find(names.begin(), names.end(), wanted);
  if (exact != names.end()) return exact - names.begin();
  if (const auto number = wanted.starts_with('#') ? parse_count(wanted.substr(1)) : std::nullopt) {
    return *number >= 1 && *number <= std::ssize(names) ? std::optional<size_t>(*number - 1) : std::nullopt;
  }
  const auto like = std::find_if(names.begin(), names.end(), [&](auto& name) { return is_called(name, wanted); });
  return like != names.end() ? std::optional<size_t>(like - names.begin()) : std::nullopt;
}

std::vector<size_t> columns_from_to(size_t first, size_t last) {
  std::vector<size_t> columns(std::max(first, last) - std::min(first, last) + 1);
  std::iota(columns.begin(), columns.end(), std::min(first, last));
  if (first > last) std::reverse(columns.begin(), columns.end());
  return columns;
}

std::vector<size_t> chosen_columns(const fs::path& path, std::span<const std::string> names, Quantity quantity,
                                   std::string_view wanted) {
  if (const std::optional<size_t> column = find_column(names, wanted)) {
    if (!names[*column].empty() && std::count(names.begin(), names.end(), wanted) > 1 && quantity != Quantity::time) {
      throw file_error(
          path, fmt::format("has several columns {}: give the one's number, as #{}", excerpt(wanted), *column + 1));
    }
    return {*column};
  }
  if (const size_t colon = wanted.find(':'); is_waveform(quantity) && colon != std::string_view::npos) {
    const auto first = find_column(names, wanted.substr(0, colon)), last = find_column(names, wanted.substr(colon + 1));
    if (first && last) return columns_from_to(*first, *last);
  }
  throw file_error(path,
                   fmt::format("has no column {} for {}; it has {}", excerpt(wanted), name_of(quantity),
                               names.empty() ? "none" : shown_names(names, columns_from_to(0, names.size() - 1))));
}

// A bare number goes on with the waveform before it, as in "0 (B),1,2", or else is a point of B.
std::vector<std::optional<Meaning>> meanings_in_table(std::span<const std::string> names) {
  std::vector<std::optional<Meaning>> meanings;
  Quantity waveform = Quantity::flux_density;
  bool has_duty = false, has_points = false;
  for (const std::string& name : names) {
    const std::optional<int64_t> number = parse_count(trim(std::string_view(name).substr(0, name.find_first_of("[("))));
    const std::optional<Meaning> meaning = number ? Meaning{waveform, number} : meaning_of(name);
    if (meaning && meaning->point) waveform = meaning->quantity;
    has_duty |= meaning && meaning->quantity == Quantity::duty_p;
    has_points |= meaning && meaning->point && waveform == Quantity::flux_density;
    meanings.push_back(meaning);
  }
  // MagNet's database calls the peak "Flux_Density".
  for (size_t i = 0; i < names.size(); ++i) {
    if (!meanings[i] || meanings[i]->quantity != Quantity::flux_density || meanings[i]->point) continue;
    if (has_points || (has_duty && squeeze(names[i]).starts_with("fluxdensity")))
      meanings[i]->quantity = Quantity::b_peak;
  }
  return meanings;
}

// Only a waveform has several columns, and their points must follow one another.
void put_in_order(const fs::path& path, std::span<const std::string> names,
                  const std::vector<std::optional<Meaning>>& meanings, std::vector<size_t>& columns) {
  const Quantity quantity = meanings[columns[0]]->quantity;
  const auto doubt = [&](size_t one, size_t other, std::string_view relation) {
    return file_error(path, fmt::format("{} and {} {} {}; choose with --column {}={}", shown_name(names, one),
                                        shown_name(names, other), relation, name_of(quantity), key_of(quantity),
                                        meanings[columns.back()]->point ? "FIRST:LAST" : "NAME"));
  };
  const auto point_of = [&](size_t column) { return meanings[column]->point.value_or(-2); };
  std::stable_sort(columns.begin(), columns.end(), [&](size_t a, size_t b) { return point_of(a) < point_of(b); });
  for (size_t i = 1; i < columns.size(); ++i) {
    const int64_t point = point_of(columns[i - 1]), next = point_of(columns[i]);
    if (next - 1 != point)
      throw doubt(columns[i - 1], columns[i], point >= 0 && point != next ? "leave out a point of" : "could both hold");
  }
  // With one point short of a round number, the unknown column at that end is likely to be it.
  if ((columns.size() + 1) % 8 != 0 && (columns.size() + 1) % 100 != 0) return;
  const bool lacks_first = point_of(columns[0]) == 1;
  const size_t end = lacks_first ? columns.front() : columns.back(), beside = lacks_first ? end - 1 : end + 1;
  if (beside < names.size() && !meanings[beside]) throw doubt(beside, end, "could both hold");
}

}  // namespace

std::optional<Meaning> meaning_of(std::string_view name) {
  if (name.size() > kLongestName) return std::nullopt;
  const size_t open = std::min(name.find_first_of("[("), name.size());
  const std::string outside = squeeze(name.substr(0, open));
  std::string inside = squeeze(name.substr(open)), without_number = outside;
  std::optional<int64_t> point = take_number(without_number);
  if (!point && inside.find_first_of(kDigits) == 0) point = take_number(inside);

  std::optional<Meaning> found;
  for (int index = 0; index < kQuantityCount; ++index) {
    const auto quantity = static_cast<Quantity>(index);
    const Vocabulary& vocabulary = vocabulary_of(quantity);
    const bool is_numbered = is_waveform(quantity) && is_name_and_unit(vocabulary, without_number);
    if (!is_numbered && !is_name_and_unit(vocabulary, outside)) continue;
    // The unit tells "t [ms]" from "T [C]".
    if (!found || vocabulary.find_unit(inside)) found = {quantity, is_numbered ? point : std::nullopt};
  }
  // Better to ask about a bias than to drop it.
  if (!found && (outside.starts_with("hdc") || outside.starts_with("dcbias"))) return Meaning{Quantity::dc_bias};
  return found;
}

bool is_called(std::string_view name, std::string_view wanted) {
  const std::string lower = lower_case(name);
  const size_t unit = std::min({lower.find('['), lower.find('('), lower.find(" /")});
  const std::string sought = lower_case(trim(wanted));
  const bool names_a_node = unit == 1 && lower[1] == '(';
  return !sought.empty() &&
         (lower == sought || (!names_a_node && trim(std::string_view(lower).substr(0, unit)) == sought));
}

Roles chosen_roles(const fs::path& path, std::span<const std::string> names, const ReadOptions& options) {
  Roles roles;
  for (const auto& [quantity, wanted] : options.columns)
    roles[quantity] = chosen_columns(path, names, quantity, wanted);
  return roles;
}

Roles table_roles(const fs::path& path, std::span<const std::string> names, const ReadOptions& options) {
  Roles roles = chosen_roles(path, names, options);
  std::vector<std::optional<Meaning>> meanings = meanings_in_table(names);
  for (const auto& [quantity, columns] : roles) {
    for (const size_t column : columns) meanings[column].reset();
  }
  for (size_t column = 0; column < names.size(); ++column) {
    if (!meanings[column]) continue;
    const Quantity quantity = meanings[column]->quantity;
    if (!options.columns.contains(quantity)) roles[quantity].push_back(column);
  }
  if (roles.contains(Quantity::flux_density)) {
    for (const Quantity shape : {Quantity::b_peak, Quantity::duty_p, Quantity::duty_n}) roles.erase(shape);
  }
  if (roles.contains(Quantity::frequency)) roles.erase(Quantity::sampling_time);
  std::erase_if(roles, [&](const auto& role) { return !options.needs(role.first); });

  for (auto& [quantity, columns] : roles) {
    if (!options.columns.contains(quantity) && quantity <= Quantity::material)
      put_in_order(path, names, meanings, columns);
  }
  return roles;
}

std::string shown_name(std::span<const std::string> names, size_t column) {
  return names[column].empty() ? fmt::format("#{}", column + 1) : excerpt(names[column]);
}

std::string shown_names(std::span<const std::string> names, std::span<const size_t> columns) {
  constexpr size_t kMost = 8;
  std::string text;
  for (const size_t column : columns.first(std::min(kMost, columns.size()))) {
    text += (text.empty() ? "" : ", ") + shown_name(names, column);
  }
  return columns.size() > kMost ? fmt::format("{} and {} more", text, columns.size() - kMost) : text;
}

}  // namespace fluxgrad
