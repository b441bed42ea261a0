#include "train/data/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "models/file/file_error.h"
#include "train/data/encoding.h"
#include "train/data/line_reader.h"
#include "train/data/numbers.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

// Of equals the first is taken: a comma may be a decimal mark, and a space mere padding.
constexpr std::string_view kDelimiters = ";|\t, ";

bool is_delimiter(char byte) { return std::find(kDelimiters.begin(), kDelimiters.end(), byte) != kDelimiters.end(); }

class LineSplitter {
 public:
  LineSplitter(char delimiter, char decimal_mark)
      : delimiter_(delimiter), stated_mark_(decimal_mark), likely_mark_(decimal_mark != 0 ? decimal_mark : '.') {}

  char delimiter() const { return delimiter_; }
  std::span<const Cell> cells() const { return std::span(cells_).first(count_); }

  // False if the line ends inside quotes. Stops one cell past the limit.
  [[gnu::flatten]] bool split(std::string_view line) {
    count_ = 0;
    if (!unquoted_.empty()) unquoted_.clear();
    while (!line.empty() && is_delimiter(line.back())) line.remove_suffix(1);
    while (!line.empty() && count_ <= kMaxColumns) {
      while (line[0] == ' ') line.remove_prefix(1);
      if (count_ == cells_.size()) cells_.emplace_back();
      Cell& cell = cells_[count_++];
      // Nearly every cell is a plain number, whose end parsing finds anyway.
      size_t end = parse_leading_number(line, likely_mark_, cell.number);
      if (end > 0 && (end == line.size() || line[end] == delimiter_)) {
        cell.text = line.substr(0, end);
        cell.is_number = true;
        cell.mark = stated_mark_ != 0 ? 0 : likely_mark_;
      } else {
        end = read_any_cell(line, cell);
        if (end == std::string_view::npos) return false;
      }
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    while (count_ > 0 && cells_[count_ - 1].text.empty()) --count_;
    return true;
  }

 private:
  static size_t closing_quote(std::string_view line) {
    size_t quote = line.find('"', 1);
    while (quote != std::string_view::npos && line.substr(quote).starts_with("\"\"")) quote = line.find('"', quote + 2);
    return quote;
  }

  // LTspice does not quote the comma in "V(a,b)".
  static size_t closing_bracket(std::string_view line) {
    constexpr size_t kLongestName = 128;
    const size_t bracket = line.size() > 1 && line[1] == '(' ? line.substr(0, kLongestName).find(')') : 0;
    return bracket == std::string_view::npos ? 0 : bracket;
  }

  std::string_view unquote(std::string_view text) {
    text = trim(text.substr(1, text.size() - 2));
    if (text.find('"') == std::string_view::npos) return text;
    std::string& plain = unquoted_.emplace_back();
    for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) plain += text[i];
    return plain;
  }

  // Returns where the cell ends.
  [[gnu::noinline]] size_t read_any_cell(std::string_view line, Cell& cell) {
    const size_t closed = line[0] == '"' ? closing_quote(line) : closing_bracket(line);
    if (closed == std::string_view::npos) return closed;
    const size_t end = std::min(line.find(delimiter_, closed), line.size());
    const std::string_view text = trim(line.substr(0, end));
    cell = parse_cell(line[0] == '"' && text.size() == closed + 1 ? unquote(text) : text, stated_mark_);
    if (cell.is_number && cell.mark != 0 && cell.mark != delimiter_) likely_mark_ = cell.mark;
    return end;
  }

  char delimiter_, stated_mark_, likely_mark_;
  std::vector<Cell> cells_;
  size_t count_ = 0;
  std::deque<std::string> unquoted_;
};

char find_delimiter(std::span<const std::string_view> lines, char decimal_mark, bool expects_one_column) {
  char best = kDelimiters[0];
  std::pair<int64_t, int64_t> best_score = {0, 0};
  for (const char delimiter : kDelimiters) {
    if (delimiter == decimal_mark || (delimiter == ' ' && expects_one_column)) continue;
    LineSplitter splitter(delimiter, decimal_mark);
    int64_t numbers = 0, cells = 0;
    for (const std::string_view line : lines) {
      splitter.split(line);
      cells += std::ssize(splitter.cells());
      for (const Cell& cell : splitter.cells()) {
        const bool is_padded_delimiter = cell.text.size() == 1 && is_delimiter(cell.text[0]);
        numbers += cell.is_number ? 1 : is_padded_delimiter ? -1 : 0;
      }
    }
    const bool is_one_column = cells == std::ssize(lines);
    if (expects_one_column && is_one_column && numbers > 0) return delimiter;
    if (numbers > 0 && std::pair(numbers, -cells) > best_score) {
      best = delimiter;
      best_score = {numbers, -cells};
    }
  }
  return best;
}

class CsvGrid : public Grid {
 public:
  CsvGrid(const fs::path& path, ByteSource source, const ReadOptions& options, bool expects_one_column)
      : path_(path),
        lines_(path, as_utf8(path, std::move(source), options.encoding)),
        splitter_(find_delimiter(read_ahead(), options.decimal_mark, expects_one_column), options.decimal_mark) {}

  std::span<const Cell> next_row() override {
    while (std::optional<std::string_view> line = next_line()) {
      row_line_number_ = line_number_;
      // NumPy's savetxt starts its header so.
      if (line->size() > 2 && line->starts_with("# ") && is_lower_case_letter((*line)[2] | 0x20))
        line->remove_prefix(2);
      if (!splitter_.split(*line)) split_joined(std::string(*line));
      if (std::ssize(splitter_.cells()) > kMaxColumns)
        throw error(fmt::format("has more columns than the limit of {}", kMaxColumns));
      if (!splitter_.cells().empty()) return splitter_.cells();
    }
    return {};
  }

  int64_t line_number() const override { return row_line_number_; }
  bool splits_at_commas() const override { return splitter_.delimiter() == ','; }

 private:
  // Returns the last few lines with a digit, which are below any preamble.
  std::vector<std::string_view> read_ahead() {
    constexpr size_t kMostLines = 128, kEnoughBytes = 1 << 16, kSampledLines = 4;
    std::vector<std::string_view> sample;
    for (size_t bytes = 0; ahead_.size() < kMostLines && (bytes < kEnoughBytes || ahead_.size() < kSampledLines);) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) break;
      if (line->find('\0') != std::string_view::npos) {
        throw file_error(path_, "is not UTF-8 text: if it is text, name its --encoding, such as UTF-16");
      }
      if (line->find_first_not_of(kDelimiters) == std::string_view::npos) continue;
      bytes += line->size();
      const std::string& kept = ahead_.emplace_back(lines_.line_number(), *line).second;
      if (kept.find_first_of(kDigits) != std::string::npos) sample.emplace_back(kept);
      if (sample.size() > kSampledLines) sample.erase(sample.begin());
    }
    return sample;
  }

  std::optional<std::string_view> next_line() {
    if (ahead_.empty()) {
      const std::optional<std::string_view> line = lines_.next();
      line_number_ = lines_.line_number();
      return line;
    }
    std::tie(line_number_, held_) = std::move(ahead_.front());
    ahead_.pop_front();
    return held_;
  }

  // A quoted cell may hold line breaks.
  void split_joined(std::string text) {
    constexpr int kMostLines = 64;
    for (int lines = 1; lines < kMostLines && text.size() <= LineReader::kMaxLineBytes; ++lines) {
      const std::optional<std::string_view> line = next_line();
      if (!line) break;
      text.append(" ").append(*line);
      if (line->find('"') == std::string_view::npos) continue;
      joined_ = text;
      if (splitter_.split(joined_)) return;
    }
    throw error("opens a quote that is not closed");
  }

  std::runtime_error error(std::string_view cause) const {
    return file_error(path_, fmt::format("line {} {}", row_line_number_, cause));
  }

  fs::path path_;
  LineReader lines_;
  std::deque<std::pair<int64_t, std::string>> ahead_;  // with their numbers
  LineSplitter splitter_;
  std::string held_, joined_;
  int64_t line_number_ = 0, row_line_number_ = 0;
};

}  // namespace

std::unique_ptr<Grid> open_csv(const fs::path& path, ByteSource source, const ReadOptions& options,
                               bool expects_one_column) {
  return std::make_unique<CsvGrid>(path, std::move(source), options, expects_one_column);
}

}  // namespace fluxgrad
