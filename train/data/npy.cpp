// The format: a magic string, a version, the header's size, a Python dictionary as text, then the values.
#include "train/data/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "models/file/file_error.h"
#include "train/data/quantity.h"
#include "train/data/text.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 1 << 16, kLeastBlockBytes = 1 << 16;
constexpr int64_t kMaxTextLength = 1024;

template <class Stored>
void load(const char* bytes, std::span<double> numbers) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    Stored value;
    std::memcpy(&value, bytes + i * sizeof(value), sizeof(value));
    numbers[i] = static_cast<double>(value);
  }
}

using Loader = void (*)(const char*, std::span<double>);

Loader loader_for(std::string_view type) {
  static const std::map<std::string_view, Loader> loaders = {
      {"f4", load<float>},    {"f8", load<double>},   {"i1", load<int8_t>},  {"i2", load<int16_t>},
      {"i4", load<int32_t>},  {"i8", load<int64_t>},  {"u1", load<uint8_t>}, {"u2", load<uint16_t>},
      {"u4", load<uint32_t>}, {"u8", load<uint64_t>}, {"b1", load<uint8_t>}};
  const auto found = loaders.find(type);
  return found != loaders.end() ? found->second : nullptr;
}

// The header from the value of `key` on; empty without that key.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

class NpyArray {
 public:
  NpyArray(fs::path path, std::string_view name, ByteSource source);

  const std::vector<int64_t>& shape() const { return shape_; }
  int64_t size() const { return size_; }
  bool holds_text() const { return type_.starts_with('U') || type_.starts_with('S'); }
  bool is_transposed() const { return is_column_major_ && shape_.size() == 2; }

  // The next ones, in the order stored.
  void read_numbers(std::span<double> numbers);
  std::string read_text();

 private:
  void parse_header(std::string_view header);
  std::string_view read_items(size_t count, size_t item_bytes, size_t word_bytes);
  std::runtime_error error(std::string_view cause) const { return array_error(path_, name_, cause); }

  fs::path path_;
  std::string name_;
  ByteSource source_;
  std::string type_;  // NumPy's, without the byte order: "f4", "U12"
  Loader load_ = nullptr;
  bool is_big_endian_ = false;
  bool is_column_major_ = false;
  std::vector<int64_t> shape_;
  int64_t size_ = 1, done_ = 0;
  std::string block_;  // read ahead, since a call into the archive costs as much as a thousand numbers
  size_t block_used_ = 0;
};

NpyArray::NpyArray(fs::path path, std::string_view name, ByteSource source)
    : path_(std::move(path)), name_(name), source_(std::move(source)) {
  const std::string start = read_up_to(source_, kMagic.size() + 2);
  if (!start.starts_with(kMagic)) throw error("is not in NumPy's format");
  uint32_t header_size = 0;
  const size_t size_bytes = start[kMagic.size()] == 1 ? 2 : 4;  // by version
  read_up_to(source_, size_bytes).copy(reinterpret_cast<char*>(&header_size), size_bytes);
  if (header_size > kMaxHeaderBytes) throw error("has a damaged header");
  parse_header(read_up_to(source_, header_size));
}

void NpyArray::parse_header(std::string_view header) {
  const std::string_view type = value_of(header, "'descr'");
  const std::string_view order = value_of(header, "'fortran_order'");
  const std::string_view shape = value_of(header, "'shape'");
  if (type.starts_with('[')) throw error("has named fields: save each as an array of its own");
  if (type.starts_with("'|O")) {
    throw error("holds pickled Python objects, which are not read: save it with .astype(float) or .astype(str)");
  }
  is_column_major_ = order.starts_with("True");
  if (type.size() < 4 || !shape.starts_with('(') || !(is_column_major_ || order.starts_with("False"))) {
    throw error("has a damaged header");
  }
  is_big_endian_ = type[1] == '>';
  type_ = type.substr(2, type.find('\'', 2) - 2);
  load_ = loader_for(type_);
  for (const std::string_view word : split_words(shape.substr(0, shape.find(')')), "(, L")) {
    const std::optional<int64_t> extent = parse_count(word);
    if (!extent) throw error("has a damaged header");
    if (*extent > kMaxSamples || size_ * *extent > kMaxSamples) {
      throw error(fmt::format("has more values than the limit of {}", kMaxSamples));
    }
    shape_.push_back(*extent);
    size_ *= *extent;
  }
}

// Little-endian, and valid until the next call.
std::string_view NpyArray::read_items(size_t count, size_t item_bytes, size_t word_bytes) {
  const size_t size = count * item_bytes;
  if (const size_t held = block_.size() - block_used_; held < size) {
    block_.erase(0, std::exchange(block_used_, 0));
    block_.resize(std::max(size, kLeastBlockBytes));
    block_.resize(held + source_(std::span(block_).subspan(held)));
    if (block_.size() < size) throw error("is cut off");
  }
  char* items = &block_[std::exchange(block_used_, block_used_ + size)];
  for (size_t i = 0; is_big_endian_ && i < size; i += word_bytes) std::reverse(items + i, items + i + word_bytes);
  done_ += count;
  if (done_ == size_ && (block_used_ < block_.size() || !read_up_to(source_, 1).empty()))
    throw error("is longer than its header says");
  return {items, size};
}

void NpyArray::read_numbers(std::span<double> numbers) {
  if (load_ == nullptr) throw error(fmt::format("has type {}, not float32, float64 or integer", excerpt(type_)));
  const size_t item_bytes = type_[1] - '0';
  load_(read_items(numbers.size(), item_bytes, item_bytes).data(), numbers);  // NOLINT(*-data-usage): not text
}

std::string NpyArray::read_text() {
  const int64_t length = parse_count(type_.substr(1)).value_or(0);
  if (length == 0 || length > kMaxTextLength) {
    throw error(fmt::format("has type {}, not text of up to {} characters", excerpt(type_), kMaxTextLength));
  }
  const size_t word_bytes = type_[0] == 'U' ? sizeof(char32_t) : 1;
  std::string text(read_items(1, length * word_bytes, word_bytes));
  if (type_[0] == 'U') {
    std::u32string wide(length, 0);
    std::memcpy(wide.data(), text.data(), text.size());
    try {
      text = fs::path(wide).string();  // the one Unicode conversion of the standard library that is not deprecated
    } catch (const fs::filesystem_error&) {
      throw error("is not Unicode text");
    }
  }
  return text.substr(0, text.find_last_not_of('\0') + 1);
}

// Memory grows with the values that arrive, not with those that the header claims.
Array read_transposed(NpyArray& array) {
  constexpr int64_t kBlockSize = 1 << 13;
  const auto values = std::make_shared<std::deque<double>>();
  for (std::vector<double> block; std::ssize(*values) < array.size();) {
    block.resize(std::min(kBlockSize, array.size() - std::ssize(*values)));
    array.read_numbers(block);
    values->insert(values->end(), block.begin(), block.end());
  }
  return column_major_array(array.shape(), [values](int64_t index) { return (*values)[index]; });
}

}  // namespace

Array open_npy(const fs::path& path, std::string_view name, ByteSource source) {
  const auto array = std::make_shared<NpyArray>(path, name, std::move(source));
  if (array->holds_text()) return {.shape = array->shape(), .read_text = [array] { return array->read_text(); }};
  if (array->is_transposed()) return read_transposed(*array);
  return {array->shape(), [array](std::span<double> numbers) { array->read_numbers(numbers); }};
}

std::string npy_bytes(std::string_view type, const std::vector<int64_t>& shape, std::span<const std::byte> values) {
  constexpr char kHeaderSize = 118;  // starts the values at byte 128
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  std::string bytes = std::string(kMagic) + std::string{1, 0, kHeaderSize, 0};
  bytes += fmt::format("{:{}}\n", header, kHeaderSize - 1);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size());
  return bytes;
}

std::string npy_bytes(std::span<const std::string_view> texts) {
  size_t length = 1;  // in bytes, which is at least that in characters
  for (const std::string_view text : texts) length = std::max(length, text.size());
  std::u32string items(texts.size() * length, 0);
  for (size_t i = 0; i < texts.size(); ++i) fs::path(texts[i]).u32string().copy(&items[i * length], length);
  return npy_bytes(fmt::format("<U{}", length), {std::ssize(texts)}, std::as_bytes(std::span(items)));
}

}  // namespace fluxgrad
