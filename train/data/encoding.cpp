#include "train/data/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <memory>

#include "models/file/file_error.h"

namespace fluxgrad {

ByteSource as_utf8(const std::filesystem::path& path, ByteSource source, const std::string& encoding) {
  if (encoding.empty()) return source;
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) throw file_error(path, "there is no encoding " + excerpt(encoding));
  const std::shared_ptr<void> converter(opened, iconv_close);
  return [=, raw = std::string(), text = std::string()](std::span<char> buffer) mutable {
    constexpr size_t kBlockBytes = 1 << 14, kMostGrowth = 4;
    for (bool has_more = true; has_more && text.size() < buffer.size();) {
      const std::string block = read_up_to(source, kBlockBytes);
      has_more = !block.empty();
      raw += block;
      std::string converted(raw.size() * kMostGrowth, 0);
      char *from = raw.data(), *to = converted.data();
      size_t left = raw.size(), room = converted.size();
      const bool stopped = iconv(converter.get(), &from, &left, &to, &room) == static_cast<size_t>(-1);
      if (stopped && (errno == EILSEQ || !has_more)) throw file_error(path, "is not text in " + excerpt(encoding));
      raw.erase(0, raw.size() - left);
      text.append(converted.data(), to);
    }
    const size_t size = text.copy(buffer.data(), buffer.size());
    text.erase(0, size);
    return size;
  };
}

}  // namespace fluxgrad
