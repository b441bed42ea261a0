#include "train/data/zip_archive.h"

#include <fmt/core.h>
#include <zip.h>

#include "models/file/file_error.h"
#include "models/file/whole_file.h"

namespace fluxgrad {
namespace {

constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 31;  // of one entry

std::string describe_error(int code) {
  if (code == ZIP_ER_NOZIP) return "it is cut off, or not a zip archive";
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  return text;
}

bool add_entry(zip_t* archive, const std::string& name, const std::string& bytes) {
  constexpr uint16_t kFirstDayOf1980 = (1 << 5) | 1;
  zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  const int64_t index = zip_file_add(archive, name.c_str(), source, 0);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, kFirstDayOf1980, 0) == 0;
}

ByteSource open_entry(const std::filesystem::path& path, const std::shared_ptr<zip_t>& archive, size_t index) {
  zip_stat_t stat = {};
  const bool is_known = zip_stat_index(archive.get(), index, 0, &stat) == 0;
  const auto error = [path, name = excerpt(is_known ? stat.name : "")](std::string_view cause) {
    return file_error(path, fmt::format("cannot unpack {}: {}", name, cause));
  };
  if (stat.size > kMaxUnpackedBytes) {
    throw error(fmt::format("it is larger than the limit of {} GiB", kMaxUnpackedBytes >> 30));
  }
  zip_file_t* opened = zip_fopen_index(archive.get(), index, 0);
  if (opened == nullptr) throw error(zip_strerror(archive.get()));
  const std::shared_ptr<zip_file_t> entry(opened, [keep_open = archive](zip_file_t* file) { zip_fclose(file); });
  return [entry, error, left = stat.size](std::span<char> buffer) mutable {
    size_t filled = 0;
    while (filled < buffer.size()) {
      const int64_t size = zip_fread(entry.get(), buffer.data() + filled, buffer.size() - filled);
      if (size < 0) throw error(fmt::format("it is damaged ({})", zip_file_strerror(entry.get())));
      if (size == 0) break;
      filled += size;
    }
    if (filled > left) throw error("it is larger than the archive says");
    left -= filled;
    return filled;
  };
}

}  // namespace

FileSet open_zip_archive(const std::filesystem::path& path) {
  int code = 0;
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (opened == nullptr) throw file_error(path, "cannot read: " + describe_error(code));
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  FileSet files{.path = path, .open = [path, archive](size_t index) { return open_entry(path, archive, index); }};
  for (int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    const char* name = zip_get_name(opened, index, 0);
    files.names.emplace_back(name != nullptr ? name : "");
  }
  return files;
}

void write_zip_archive(const std::filesystem::path& path, const std::map<std::string, std::string>& entries) {
  const auto require = [&path](bool done) {
    if (!done) throw file_error(path, "cannot write: packing the archive in memory failed");
  };
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> memory(zip_source_buffer_create(nullptr, 0, 0, nullptr),
                                                                      zip_source_free);
  zip_t* archive = zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr);
  require(archive != nullptr);
  zip_source_keep(memory.get());  // the archive drops one reference when it closes
  bool packed = true;
  for (const auto& [name, bytes] : entries) packed = packed && add_entry(archive, name, bytes);
  packed = packed && zip_close(archive) == 0;
  if (!packed) zip_discard(archive);

  require(packed && zip_source_open(memory.get()) == 0);
  const std::unique_ptr<PendingFile> file = begin_file(path);
  std::string block(1 << 16, '\0');
  while (const int64_t size = zip_source_read(memory.get(), block.data(), block.size())) {
    require(size > 0);
    file->append({block.data(), static_cast<size_t>(size)});
  }
  file->commit();
}

}  // namespace fluxgrad
