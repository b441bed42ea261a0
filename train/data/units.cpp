#include "train/data/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "models/file/file_error.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

// As in "B = 100 mT", where the unit belongs to that number and not to the file's.
bool quotes_a_number(std::string_view cell) {
  const std::vector<std::string_view> words = split_words(cell, " =:*/\"");
  return words.size() > 1 && std::any_of(words.begin(), words.end(), [](auto word) { return is_all_digits(word); });
}

// As in SPICE's "V(out)" and "I(L1)", whose brackets hold no unit.
bool names_a_node(Quantity quantity, std::string_view label) {
  return (quantity == Quantity::voltage || quantity == Quantity::current) &&
         is_one_of(lower_case(label.substr(0, 2)), "v( i(") && !is_one_of(label.substr(1), "(mV) (kV) (mA)");
}

class LabelReader {
 public:
  LabelReader(const std::filesystem::path& path, Quantity quantity, bool is_settled)
      : path_(path), quantity_(quantity), vocabulary_(vocabulary_of(quantity)), is_settled_(is_settled) {}

  // The conversion that one cell of a header or title states, if any.
  std::optional<Conversion> conversion_of(std::string_view cell) const {
    const Unit* unit = unit_of(cell);
    if (unit != nullptr && !unit->conversion) doubt_unknown_unit(cell);
    return unit != nullptr ? unit->conversion : std::nullopt;
  }

 private:
  const Unit* unit_of(std::string_view cell) const {
    if (const Unit* unit = bracketed_unit(cell)) return unit;
    if (!quotes_a_number(cell)) {
      if (const Unit* unit = vocabulary_.find_unit(after_names(squeeze(cell)))) return unit;
      if (const Unit* unit = suffixed_unit(cell)) return unit;
    }
    for (const std::string_view word : split_words(cell, " _=:()[]")) {
      if (is_another_unit(squeeze(word))) {
        doubt(fmt::format("{} may or may not give the unit of {}", excerpt(cell), name_of(quantity_)));
      }
    }
    return nullptr;
  }

  void doubt(std::string_view cause) const {
    if (is_settled_) return;
    throw file_error(path_, fmt::format("{}; state it with --unit {}=UNIT", cause, key_of(quantity_)));
  }

  void doubt_unknown_unit(std::string_view cell) const {
    doubt(fmt::format("the unit in {} is not a known unit of {}, such as {}", excerpt(cell), name_of(quantity_),
                      vocabulary_.base_unit()));
  }

  // What is left of "b12mt" or "frequencyinkhz" without the quantity's name and a point's number.
  std::string_view after_names(std::string_view label) const {
    for (const std::string_view name : vocabulary_.names) {
      if (label.starts_with(name) && vocabulary_.find_unit(label.substr(name.size()))) return label.substr(name.size());
      if (label == name && !vocabulary_.find_unit(label)) return "";
    }
    while (!label.empty() && vocabulary_.find_unit(label) == nullptr) {
      const auto word = std::find_if(vocabulary_.words.begin(), vocabulary_.words.end(),
                                     [&](std::string_view one) { return label.starts_with(one); });
      const size_t size = word != vocabulary_.words.end() ? word->size() : label.find_first_not_of(kDigits);
      if (size == 0) break;
      label.remove_prefix(std::min(size, label.size()));
    }
    return label;
  }

  // Round brackets in a title may hold any remark; all others hold a unit or a point's number.
  const Unit* bracketed_unit(std::string_view cell) const {
    const size_t open = cell.find_last_of("[(");
    if (open == std::string_view::npos) return nullptr;
    const std::string inside = squeeze(cell.substr(open + 1, cell.find_first_of("])", open) - open - 1));
    if (const Unit* unit = vocabulary_.find_unit(inside)) return unit;
    if (is_all_digits(inside)) return nullptr;
    const std::string_view rest = inside.find_first_of(kDigits) == 0 ? inside : after_names(inside);
    if (const Unit* unit = vocabulary_.find_unit(rest)) return unit;
    const bool is_remark = cell[open] == '(' && !after_names(squeeze(cell.substr(0, open))).empty();
    if (!is_remark && !rest.empty()) doubt_unknown_unit(cell);
    return nullptr;
  }

  // As in "vsec_mV", "B_mT_12" and "V_L / mV", but not in a sentence.
  const Unit* suffixed_unit(std::string_view cell) const {
    if (cell.find(' ') != cell.find(" / ")) return nullptr;
    const std::vector<std::string_view> words = split_words(cell, " _/");
    for (size_t i = 1; i < words.size(); ++i) {
      const bool is_last = i + 1 == words.size() || (i + 2 == words.size() && is_all_digits(words.back()));
      if (is_last && words[i].size() > 1) return vocabulary_.find_unit(squeeze(words[i]));
    }
    return nullptr;
  }

  bool is_another_unit(std::string_view word) const {
    const std::string_view rest = after_names(word);
    const auto matches = [&](std::string_view spelling) {
      return (rest == spelling && word.size() > 1) || (spelling.size() >= 3 && word.ends_with(spelling));
    };
    return std::any_of(vocabulary_.units.begin(), vocabulary_.units.end(), [&](const Unit& unit) {
      return unit.conversion != Conversion() && std::any_of(unit.spellings.begin(), unit.spellings.end(), matches);
    });
  }

  const std::filesystem::path& path_;
  Quantity quantity_;
  const Vocabulary& vocabulary_;
  bool is_settled_;  // by an option
};

}  // namespace

Conversion stated_conversion(const std::filesystem::path& path, Quantity quantity, std::span<const std::string> labels,
                             const ReadOptions& options) {
  constexpr size_t kLongestLabel = 256;  // anything longer is prose
  if (vocabulary_of(quantity).units.empty()) return {};
  std::optional<Conversion> stated;
  std::string stated_by;
  if (options.units.contains(quantity)) {
    stated_by = fmt::format("--unit {}={}", key_of(quantity), options.units.at(quantity));
    const Unit* unit = vocabulary_of(quantity).find_unit(squeeze(options.units.at(quantity)));
    stated = unit != nullptr ? unit->conversion : std::nullopt;
    if (!stated)
      throw file_error(path, fmt::format("{} is not a known unit of {}", excerpt(stated_by), name_of(quantity)));
  }
  const LabelReader reader(path, quantity, stated.has_value());
  for (const std::string& label : labels) {
    if (names_a_node(quantity, label)) continue;
    for (const std::string_view cell : split_words(label, ",;\t|")) {
      const std::optional<Conversion> conversion = reader.conversion_of(trim(cell.substr(0, kLongestLabel)));
      if (!conversion) continue;
      if (stated && stated != conversion) {
        throw file_error(path, fmt::format("the units in {} and {} disagree", excerpt(stated_by), excerpt(cell)));
      }
      stated = conversion;
      stated_by = cell;
    }
  }
  return stated.value_or(Conversion());
}

}  // namespace fluxgrad
