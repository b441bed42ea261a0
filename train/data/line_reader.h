#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "models/file/byte_source.h"

namespace fluxgrad {

// Streams lines that end in LF, CRLF or CR, without those endings or a UTF-8 byte-order mark.
class LineReader {
 public:
  static constexpr size_t kMaxLineBytes = 4 << 20;

  LineReader(std::filesystem::path path, ByteSource source);

  // Nothing at the end. The text is valid until the next call.
  std::optional<std::string_view> next();

  // Of the last line returned, counted from 1.
  int64_t line_number() const { return line_number_; }

 private:
  bool refill();

  std::filesystem::path path_;
  ByteSource source_;
  std::string buffer_;
  size_t start_ = 0;  // of the bytes not returned yet
  bool after_carriage_return_ = false;
  int64_t line_number_ = 0;
};

}  // namespace fluxgrad
