#include "models/file/byte_source.h"

#include <algorithm>
#include <cstdio>
#include <memory>

#include "models/file/file_error.h"

namespace fluxgrad {
namespace {

ByteSource open_stream(const std::filesystem::path& path, std::shared_ptr<std::FILE> file) {
  return [path, file = std::move(file)](std::span<char> buffer) {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw errno_error(path, "read");
    return size;
  };
}

}  // namespace

ByteSource open_standard_input() {
  return open_stream("standard input", {stdin, [](std::FILE*) {}});
}

ByteSource open_file(const std::filesystem::path& path) {
  std::FILE* opened = std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) throw errno_error(path, "read");
  return open_stream(path, {opened, std::fclose});
}

ByteSource open_bytes(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

std::string read_up_to(const ByteSource& source, size_t size) {
  constexpr size_t kBlockSize = 1 << 16;
  std::string bytes;
  while (bytes.size() < size) {
    const size_t start = bytes.size();
    const size_t wanted = std::min(size - start, kBlockSize);
    bytes.resize(start + wanted);
    const size_t arrived = source(std::span(bytes).subspan(start));
    bytes.resize(start + arrived);
    if (arrived < wanted) break;
  }
  return bytes;
}

}  // namespace fluxgrad
