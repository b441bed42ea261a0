#include "train/data/sheet.h"

#include <fmt/core.h>

#include <deque>
#include <utility>

#include "models/file/file_error.h"
#include "train/data/line_reader.h"
#include "train/data/numbers.h"
#include "train/data/text.h"
#include "train/data/xml.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSheetColumns = 1 << 14;  // Excel's own
constexpr size_t kMaxSharedBytes = 256 << 20;

// Gathers a value, or the runs of a text without their phonetic guides.
class TextGatherer {
 public:
  void start(std::string_view tag) {
    is_phonetic_ |= tag == "rPh";
    is_open_ = (tag == "v" || tag == "t") && !is_phonetic_;
  }
  void end(std::string_view tag) {
    is_phonetic_ &= tag != "rPh";
    is_open_ = false;
  }
  void add(const fs::path& path, std::string_view piece) {
    if (is_open_) text_ += piece;
    if (text_.size() > LineReader::kMaxLineBytes) throw file_error(path, "has a text longer than any cell holds");
  }
  std::string take() { return std::exchange(text_, {}); }

 private:
  std::string text_;
  bool is_open_ = false, is_phonetic_ = false;
};

class SheetGrid : public Grid {
 public:
  SheetGrid(const fs::path& path, ByteSource source, const std::vector<std::string>& shared_texts, char decimal_mark)
      : path_(path), xml_(path, std::move(source)), shared_texts_(shared_texts), decimal_mark_(decimal_mark) {
    xml_.on_start = [this](const XmlTag& tag) { start(tag); };
    xml_.on_end = [this](std::string_view tag) { end(tag); };
    xml_.on_text = [this](std::string_view piece) { text_.add(path_, piece); };
  }

  std::span<const Cell> next_row() override {
    while (ready_.empty()) {
      if (!xml_.advance()) return {};
    }
    given_ = std::move(ready_.front());
    ready_.pop_front();
    cells_.assign(given_.cells.back().column + 1, Cell());
    for (const StoredCell& stored : given_.cells) {
      Cell& cell = cells_[stored.column];
      cell.text = trim(stored.shared != nullptr ? *stored.shared : stored.text);
      cell.is_number = stored.is_number && parse_leading_number(cell.text, '.', cell.number) == cell.text.size();
      if (!stored.is_number) cell = parse_cell(cell.text, decimal_mark_);
    }
    return cells_;
  }

  int64_t line_number() const override { return given_.line; }

 private:
  struct StoredCell {
    size_t column;
    bool is_number;
    std::string text;
    const std::string* shared = nullptr;  // in place of the text
  };
  struct StoredRow {
    int64_t line = 0;
    size_t bytes = 0;
    std::vector<StoredCell> cells;  // those that are not empty
  };

  void start(const XmlTag& tag) {
    text_.start(tag.name);
    if (tag.name == "row") {
      row_ = {.line = std::min<int64_t>(parse_count(tag.attribute("r")).value_or(row_.line + 1), INT32_MAX)};
      columns_ = 0;
    } else if (tag.name == "c") {
      size_t column = 0;  // from 1, as "A" is
      for (const char letter : tag.attribute("r").substr(0, 4)) {
        if (letter >= 'A' && letter <= 'Z') column = column * 26 + letter - 'A' + 1;
      }
      if (column == 0) column = columns_ + 1;
      if (column <= columns_ || column > kMaxSheetColumns) throw damaged("a cell is out of order or out of range");
      columns_ = column;
      type_ = tag.attribute("t");
      text_.take();
    }
  }

  void end(std::string_view tag) {
    text_.end(tag);
    if (tag == "c") store_cell();
    if (tag == "row" && !row_.cells.empty()) ready_.push_back(std::exchange(row_, {.line = row_.line}));
  }

  void store_cell() {
    StoredCell cell{columns_ - 1, type_.empty() || type_ == "n", text_.take()};
    if (columns_ == 0 || (!row_.cells.empty() && row_.cells.back().column >= cell.column))
      throw damaged("cells are nested");
    if (type_ == "b") cell.text = cell.text == "1" ? "TRUE" : "FALSE";
    if (type_ == "s" && !cell.text.empty()) {
      const int64_t index = parse_count(cell.text).value_or(INT64_MAX);
      if (index >= std::ssize(shared_texts_)) throw damaged("a cell refers to a text that is not there");
      cell.shared = &shared_texts_[index];
    }
    const std::string& text = cell.shared != nullptr ? *cell.shared : cell.text;
    row_.bytes += text.size();
    if (row_.bytes > LineReader::kMaxLineBytes) {
      throw file_error(
          path_, fmt::format("line {} is longer than the limit of {} MiB", row_.line, LineReader::kMaxLineBytes >> 20));
    }
    if (!trim(text).empty()) row_.cells.push_back(std::move(cell));
  }

  std::runtime_error damaged(std::string_view cause) const {
    return file_error(path_, fmt::format("is damaged in line {}: {}", row_.line, cause));
  }

  fs::path path_;
  XmlReader xml_;
  const std::vector<std::string>& shared_texts_;
  char decimal_mark_;

  TextGatherer text_;
  std::string type_;    // of the cell being parsed
  size_t columns_ = 0;  // up to and with that cell
  StoredRow row_, given_;
  std::deque<StoredRow> ready_;
  std::vector<Cell> cells_;
};

}  // namespace

std::vector<std::string> read_shared_texts(const fs::path& path, ByteSource source) {
  std::vector<std::string> texts;
  TextGatherer text;
  size_t bytes = 0;
  XmlReader xml(path, std::move(source));
  xml.on_start = [&](const XmlTag& tag) { text.start(tag.name); };
  xml.on_text = [&](std::string_view piece) { text.add(path, piece); };
  xml.on_end = [&](std::string_view tag) {
    text.end(tag);
    if (tag == "si") bytes += sizeof(std::string) + texts.emplace_back(text.take()).size();
    if (bytes > kMaxSharedBytes)
      throw file_error(path, fmt::format("has more text than the limit of {} MiB", kMaxSharedBytes >> 20));
  };
  while (xml.advance()) continue;
  return texts;
}

std::unique_ptr<Grid> open_sheet(const fs::path& path, ByteSource source, const std::vector<std::string>& shared_texts,
                                 char decimal_mark) {
  return std::make_unique<SheetGrid>(path, std::move(source), shared_texts, decimal_mark);
}

}  // namespace fluxgrad
