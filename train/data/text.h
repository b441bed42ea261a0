#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fluxgrad {

inline constexpr std::string_view kDigits = "0123456789";

// These two run for every cell of a table.
inline bool is_padding(char byte) { return byte == ' ' || byte == '\t'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool is_lower_case_letter(char byte) { return byte >= 'a' && byte <= 'z'; }
inline bool is_all_digits(std::string_view text) { return std::all_of(text.begin(), text.end(), is_digit); }

// Nothing unless the text is a whole number, 0 or more.
std::optional<int64_t> parse_count(std::string_view text);

bool is_utf8(std::string_view text);

// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

// The pieces between any of `separators` that are not empty.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators = " ");

bool is_one_of(std::string_view word, std::string_view spaced_words);

}  // namespace fluxgrad
