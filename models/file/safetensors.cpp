// The format: the header's size as 8 bytes, a JSON header, then the tensors' values back to back, all little-endian.
#include "models/file/safetensors.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>

#include "models/file/byte_source.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kMaxHeaderBytes = 8 << 20;
constexpr int kMaxHeaderDepth = 3;  // the header, a tensor, its shape
constexpr uint64_t kMaxValues = uint64_t{1} << 40;
constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kChecksumKey = "crc32";
// Lets a checksum be recognised when the damage is to its key.
constexpr std::string_view kChecksumPrefix = "zlib-crc32:";

std::string_view bytes_of(const auto& values) {
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

std::string checksum(const TensorFileView& file) {
  uLong crc = 0;
  // Each piece follows its size, so that no byte can move from one piece to the next unnoticed.
  const auto add = [&crc](std::string_view piece) {
    const uint64_t size = piece.size();
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(&size), sizeof(size));
    if (size > 0) crc = crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), size);  // a null pointer resets it
  };
  for (const auto& [key, value] : file.metadata) {
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : file.tensors) {
    add(name);
    add(bytes_of(tensor.shape));
    add(bytes_of(tensor.values));
  }
  return fmt::format("{}{:08x}", kChecksumPrefix, crc);
}

// Nothing if an extent is negative or the product absurd.
std::optional<uint64_t> count_values(const std::vector<int64_t>& shape) {
  uint64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > kMaxValues) return std::nullopt;
  }
  return count;
}

std::string header_for(const fs::path& path, const TensorFileView& file) {
  if (file.metadata.contains(kChecksumKey) || file.tensors.contains(kMetadataKey)) {
    throw file_error(path, fmt::format("cannot write: the names {} and {} are reserved", kChecksumKey, kMetadataKey));
  }
  json header;
  header[kMetadataKey] = file.metadata;
  header[kMetadataKey][kChecksumKey] = checksum(file);
  uint64_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    if (count_values(tensor.shape) != tensor.values.size()) {
      throw file_error(path, fmt::format("cannot write: the values of {} do not fit its shape", excerpt(name)));
    }
    const uint64_t end = offset + bytes_of(tensor.values).size();
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const json::type_error&) {
    throw file_error(path, "cannot write: a name or the metadata is not UTF-8 text");
  }
  text.resize((text.size() + 7) / 8 * 8, ' ');  // aligns the values for readers that map the file
  if (text.size() > kMaxHeaderBytes) throw file_error(path, "cannot write: the metadata is too large");
  return text;
}

std::runtime_error damaged(const fs::path& path, std::string_view cause) {
  return file_error(path, fmt::format("damaged, or not a safetensors file: {}", cause));
}

std::string read_exactly(const fs::path& path, const ByteSource& source, uint64_t size, std::string_view part) {
  std::string bytes = read_up_to(source, size);
  if (bytes.size() < size) throw file_error(path, fmt::format("the file is cut off in {}", part));
  return bytes;
}

// Measured before parsing, which would take memory for every level.
int nesting_depth(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (text[i] == '\\') ++i;
    if (in_string || i == text.size()) continue;
    if (text[i] == '[' || text[i] == '{') deepest = std::max(deepest, ++depth);
    if (text[i] == ']' || text[i] == '}') --depth;
  }
  return deepest;
}

json read_header(const fs::path& path, const ByteSource& source) {
  uint64_t size = 0;
  read_exactly(path, source, sizeof(size), "its header").copy(reinterpret_cast<char*>(&size), sizeof(size));
  if (size > kMaxHeaderBytes) {
    throw damaged(path, fmt::format("its header claims more than the limit of {} MiB", kMaxHeaderBytes >> 20));
  }
  std::string text = read_exactly(path, source, size, "its header");
  text.erase(text.find_last_not_of(' ') + 1);
  if (nesting_depth(text) > kMaxHeaderDepth) throw damaged(path, "its header is nested too deeply");
  json header = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object() || !text.ends_with('}')) throw damaged(path, "its header is not a JSON object");
  return header;
}

std::map<std::string, std::string> parse_metadata(const fs::path& path, const json& metadata) {
  const auto is_text = [](const json& value) { return value.is_string(); };
  if (!metadata.is_object() || !std::all_of(metadata.begin(), metadata.end(), is_text)) {
    throw damaged(path, "its metadata is not text");
  }
  return metadata.get<std::map<std::string, std::string>>();
}

struct Entry {
  std::string name;
  std::vector<int64_t> shape;
  uint64_t begin = 0;
  uint64_t end = 0;
};

bool has_sizes(const json& entry, const char* key) {
  const auto is_size = [](const json& value) { return value.is_number_unsigned(); };
  return entry.contains(key) && entry[key].is_array() && std::all_of(entry[key].begin(), entry[key].end(), is_size);
}

Entry parse_entry(const fs::path& path, const std::string& name, const json& fields) {
  if (!has_sizes(fields, "shape") || !has_sizes(fields, "data_offsets") || fields["data_offsets"].size() != 2 ||
      !fields.contains("dtype") || !fields["dtype"].is_string()) {
    throw damaged(path, fmt::format("tensor {} lacks a valid type, shape or offsets", excerpt(name)));
  }
  if (const auto type = fields["dtype"].get<std::string>(); type != "F32") {
    throw file_error(path, fmt::format("tensor {} has type {}; only F32 is read", excerpt(name), excerpt(type)));
  }
  Entry entry{name, fields["shape"].get<std::vector<int64_t>>(), fields["data_offsets"][0], fields["data_offsets"][1]};
  const std::optional<uint64_t> count = count_values(entry.shape);
  if (!count || entry.end < entry.begin || entry.end - entry.begin != *count * sizeof(float)) {
    throw damaged(path, fmt::format("the shape of tensor {} does not fit its offsets", excerpt(name)));
  }
  return entry;
}

std::map<std::string, StoredTensor> read_tensors(const fs::path& path, const ByteSource& source,
                                                 std::vector<Entry> entries) {
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return std::tie(a.begin, a.end) < std::tie(b.begin, b.end); });
  std::map<std::string, StoredTensor> tensors;
  uint64_t offset = 0;
  for (const Entry& entry : entries) {
    const std::string label = "tensor " + excerpt(entry.name);
    if (entry.begin != offset) throw damaged(path, label + " overlaps another or follows a gap");
    const std::string bytes = read_exactly(path, source, entry.end - entry.begin, label);
    std::vector<float> values(bytes.size() / sizeof(float));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    tensors[entry.name] = {entry.shape, std::move(values)};
    offset = entry.end;
  }
  if (!read_up_to(source, 1).empty()) throw damaged(path, "bytes follow its last tensor");
  return tensors;
}

void verify_and_strip_checksum(const fs::path& path, TensorFile& file) {
  const auto stored = file.metadata.extract(kChecksumKey);
  const auto is_checksum = [](const auto& item) { return item.second.starts_with(kChecksumPrefix); };
  if (stored ? stored.mapped() != checksum(file)
             : std::any_of(file.metadata.begin(), file.metadata.end(), is_checksum)) {
    throw file_error(path, "damaged or edited: its checksum does not match its content");
  }
}

}  // namespace

TensorFileView::TensorFileView(const TensorFile& file) : metadata(file.metadata) {
  for (const auto& [name, tensor] : file.tensors) tensors[name] = {tensor.shape, tensor.values};
}

void write_safetensors(const fs::path& path, const TensorFile& file) { write_safetensors_from(path, file); }

void write_safetensors_from(const fs::path& path, const TensorFileView& file) {
  const std::string header = header_for(path, file);
  const uint64_t header_size = header.size();
  const std::unique_ptr<PendingFile> out = begin_file(path);
  out->append({reinterpret_cast<const char*>(&header_size), sizeof(header_size)});
  out->append(header);
  for (const auto& [name, tensor] : file.tensors) out->append(bytes_of(tensor.values));
  out->commit();
}

TensorFile read_safetensors(const fs::path& path, const ByteSource& source) {
  const json header = read_header(path, source);
  TensorFile file;
  std::vector<Entry> entries;
  for (const auto& item : header.items()) {
    if (item.key() == kMetadataKey) {
      file.metadata = parse_metadata(path, item.value());
    } else {
      entries.push_back(parse_entry(path, item.key(), item.value()));
    }
  }
  file.tensors = read_tensors(path, source, std::move(entries));
  verify_and_strip_checksum(path, file);
  return file;
}

}  // namespace fluxgrad
