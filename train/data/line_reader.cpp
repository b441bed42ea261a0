#include "train/data/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/file/file_error.h"

namespace fluxgrad {
namespace {

// Searching for one byte is vectorised. Short pieces keep a file that lacks one of the two from being searched far.
size_t bytes_before_line_end(std::string_view text) {
  constexpr size_t kPieceBytes = 512;
  for (size_t start = 0; start < text.size(); start += kPieceBytes) {
    const std::string_view piece = text.substr(start, kPieceBytes);
    const size_t feed = piece.find('\n');
    const size_t end = std::min(feed, piece.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

}  // namespace

LineReader::LineReader(std::filesystem::path path, ByteSource source)
    : path_(std::move(path)), source_(std::move(source)) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (refill() && buffer_.starts_with(kByteOrderMark)) start_ = kByteOrderMark.size();
}

bool LineReader::refill() {
  constexpr size_t kBlockBytes = 1 << 16;
  buffer_.erase(0, std::exchange(start_, 0));
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kBlockBytes);
  buffer_.resize(kept + source_(std::span(buffer_).subspan(kept)));
  return buffer_.size() > kept;
}

std::optional<std::string_view> LineReader::next() {
  const auto has_more = [this] { return start_ < buffer_.size() || refill(); };
  if (after_carriage_return_ && has_more() && buffer_[start_] == '\n') ++start_;
  if (!has_more()) return std::nullopt;
  ++line_number_;

  size_t size = 0;
  do {
    size += bytes_before_line_end(std::string_view(buffer_).substr(start_ + size));
    if (size > kMaxLineBytes) {
      throw file_error(path_,
                       fmt::format("line {} is longer than the limit of {} MiB", line_number_, kMaxLineBytes >> 20));
    }
  } while (start_ + size == buffer_.size() && refill());

  const std::string_view line = std::string_view(buffer_).substr(start_, size);
  after_carriage_return_ = buffer_[start_ + size] == '\r';
  start_ = std::min(start_ + size + 1, buffer_.size());
  return line;
}

}  // namespace fluxgrad
