#include "train/data/json_arrays.h"

#include <fmt/core.h>

#include <array>
#include <deque>
#include <istream>
#include <memory>
#include <nlohmann/json.hpp>

#include "models/file/file_error.h"
#include "train/data/column_names.h"
#include "train/data/encoding.h"
#include "train/data/line_reader.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNesting = 32;

// The parser keeps all that it reads between two values, so that much is bounded as a line is.
class SourceBuffer : public std::streambuf {
 public:
  SourceBuffer(fs::path path, ByteSource source) : path_(std::move(path)), source_(std::move(source)) {}

  void note_value() { bytes_since_value_ = 0; }

 private:
  int_type underflow() override {
    if (bytes_since_value_ > LineReader::kMaxLineBytes) {
      throw file_error(
          path_, fmt::format("has a value or a gap longer than the limit of {} MiB", LineReader::kMaxLineBytes >> 20));
    }
    const size_t size = source_(block_);
    bytes_since_value_ += size;
    setg(block_.data(), block_.data(), block_.data() + size);
    return size == 0 ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

  fs::path path_;
  ByteSource source_;
  std::array<char, 1 << 14> block_;
  size_t bytes_since_value_ = 0;
};

// The values under one key, over all objects.
struct Gathered {
  std::string name;
  std::deque<double> numbers;
  std::deque<std::string> texts;
  int64_t occurrences = 0;
  int64_t rows = 0, width = 0;  // of the lists that hold values

  int64_t size() const { return std::ssize(numbers) + std::ssize(texts); }
};

class Gatherer {
 public:
  using Json = nlohmann::json;

  Gatherer(const fs::path& path, SourceBuffer& buffer, const ReadOptions& options)
      : path_(path), buffer_(buffer), options_(options) {}

  std::deque<Gathered> finish() {
    for (const Gathered& array : arrays_) {
      if (array.occurrences != std::max<int64_t>(records_, 1)) {
        throw array_error(path_, array.name,
                          fmt::format("is given {} times, not once in each object", array.occurrences));
      }
      if (array.rows > 0 && array.size() != array.rows * array.width)
        throw array_error(path_, array.name, "mixes values and lists");
      if (!array.numbers.empty() && !array.texts.empty())
        throw array_error(path_, array.name, "mixes numbers and text, such as " + excerpt(array.texts[0]));
    }
    return std::move(arrays_);
  }

  // The parser's calls.
  bool null() { return number(NAN); }
  bool boolean(bool value) { return number(value ? 1 : 0); }
  bool number_integer(int64_t value) { return number(value); }
  bool number_unsigned(uint64_t value) { return number(value); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }
  bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool string(std::string& text) {
    if (takes_value()) current_->texts.push_back(std::move(text));
    return true;
  }

  bool key(std::string& name) {
    buffer_.note_value();
    if (open_.back().place != Place::holder) return true;
    is_under_data_ = open_.size() == 1 && lower_case(name) == "data";
    current_ = is_under_data_ ? nullptr : array_named(name);
    if (current_ != nullptr && ++current_->occurrences < records_) {
      throw array_error(path_, name, fmt::format("is missing from object {}", current_->occurrences));
    }
    return true;
  }

  bool start_object(size_t /*size*/) {
    const bool is_record = !open_.empty() && open_.back().place == Place::records;
    if (is_in_array()) throw array_error(path_, current_->name, "holds an object, not a list");
    records_ += is_record ? 1 : 0;
    return enter(is_record || is_at_top() ? Place::holder : Place::elsewhere);
  }

  bool start_array(size_t /*size*/) {
    if (is_at_top()) return enter(Place::records);
    if (!is_in_array()) return enter(Place::elsewhere);
    open_.back().has_lists = true;
    if (open_.back().place == Place::list && (records_ > 0 || open_[open_.size() - 2].place == Place::list)) {
      throw array_error(path_, current_->name, "has more than two dimensions");
    }
    return enter(Place::list);
  }

  bool end_object() {
    if (open_.back().place == Place::holder) current_ = nullptr;
    open_.pop_back();
    return true;
  }

  bool end_array() {
    const Level list = open_.back();
    open_.pop_back();
    if (list.place != Place::list || list.has_lists) return true;
    if (current_->rows++ == 0) current_->width = list.values;
    if (list.values != current_->width) {
      throw array_error(
          path_, current_->name,
          fmt::format("has {} values in row {}, but {} in row 1", list.values, current_->rows, current_->width));
    }
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    const std::string_view cause = error.what();
    const size_t start = cause.find("] ") + 2;
    throw file_error(path_, fmt::format("is not valid JSON: {}",
                                        cause.substr(start, std::min(cause.find("; last read"), size_t{200}) - start)));
  }

 private:
  enum class Place { holder, records, list, elsewhere };
  struct Level {
    Place place;
    int64_t values = 0;
    bool has_lists = false;
  };

  bool is_at_top() const { return open_.empty() || (open_.size() == 1 && is_under_data_); }
  bool is_in_array() const { return current_ != nullptr && open_.back().place != Place::elsewhere; }

  bool enter(Place place) {
    if (open_.size() == kMaxNesting)
      throw file_error(path_, fmt::format("is nested deeper than the limit of {}", kMaxNesting));
    open_.push_back({place});
    return true;
  }

  Gathered* array_named(const std::string& name) {
    constexpr size_t kMostArrays = 256;
    const auto known =
        std::find_if(arrays_.begin(), arrays_.end(), [&](const Gathered& one) { return one.name == name; });
    if (known != arrays_.end()) return &*known;
    const auto is_chosen = [&](const auto& column) { return is_called(name, column.second); };
    const std::optional<Meaning> meaning = meaning_of(name);
    const bool is_wanted = (meaning && !meaning->point && options_.needs(meaning->quantity)) || name == "synthetic" ||
                           std::any_of(options_.columns.begin(), options_.columns.end(), is_chosen);
    if (is_wanted && arrays_.size() == kMostArrays)
      throw file_error(path_, fmt::format("has more arrays than the limit of {}", kMostArrays));
    return is_wanted ? &arrays_.emplace_back(Gathered{name}) : nullptr;
  }

  bool takes_value() {
    buffer_.note_value();
    if (open_.empty() || !is_in_array()) return false;
    if (open_.back().place == Place::list && ++open_.back().values > kMaxCaptureSamples) {
      throw array_error(path_, current_->name,
                        fmt::format("has a list longer than the limit of {}", kMaxCaptureSamples));
    }
    if (++values_ > kMaxSamples)
      throw file_error(path_, fmt::format("has more values than the limit of {}", kMaxSamples));
    return true;
  }

  bool number(double value) {
    if (takes_value()) current_->numbers.push_back(value);
    return true;
  }

  const fs::path& path_;
  SourceBuffer& buffer_;
  const ReadOptions& options_;
  std::deque<Gathered> arrays_;
  Gathered* current_ = nullptr;
  std::vector<Level> open_;
  bool is_under_data_ = false;
  int64_t records_ = 0, values_ = 0;
};

// Frees the values as it gives them.
template <class T>
T take_first(std::deque<T>& values) {
  T first = std::move(values.front());
  values.pop_front();
  return first;
}

}  // namespace

ArrayFile read_json_arrays(const fs::path& path, ByteSource source, const ReadOptions& options) {
  SourceBuffer buffer(path, as_utf8(path, std::move(source), options.encoding));
  std::istream stream(&buffer);
  Gatherer gatherer(path, buffer, options);
  nlohmann::json::sax_parse(stream, &gatherer, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
  const auto arrays = std::make_shared<std::deque<Gathered>>(gatherer.finish());

  ArrayFile file{path, "JSON"};
  for (const Gathered& array : *arrays) file.names.push_back(array.name);
  file.open = [arrays](size_t index) {
    const auto held = std::make_shared<Gathered>(std::exchange((*arrays)[index], {}));
    Array array{held->rows > 1 ? std::vector{held->rows, held->width} : std::vector{held->size()}};
    if (!held->texts.empty()) {
      array.read_text = [held] { return take_first(held->texts); };
    } else {
      array.read_numbers = [held](std::span<double> numbers) {
        for (double& number : numbers) number = take_first(held->numbers);
      };
    }
    return array;
  };
  return file;
}

}  // namespace fluxgrad
