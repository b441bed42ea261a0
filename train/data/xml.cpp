#include "train/data/xml.h"

#include <expat.h>
#include <fmt/core.h>

#include "models/file/file_error.h"
#include "train/data/line_reader.h"

namespace fluxgrad {
namespace {

constexpr size_t kMaxNesting = 64;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::string_view XmlTag::attribute(std::string_view wanted) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == wanted) return pair[1];
  }
  return "";
}

// An exception must not pass through the parser, which is C.
template <class Action>
void XmlReader::handle(void* self, const Action& action) {
  XmlReader& reader = *static_cast<XmlReader*>(self);
  try {
    if (!reader.failure_) action(reader);
  } catch (...) {
    reader.failure_ = std::current_exception();
    XML_StopParser(reader.parser_.get(), XML_FALSE);
  }
}

XmlReader::XmlReader(std::filesystem::path path, ByteSource source)
    : path_(std::move(path)), source_(std::move(source)), parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  XML_SetUserData(parser_.get(), this);
  XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** attributes) {
    handle(self, [&](XmlReader& reader) {
      if (++reader.depth_ > kMaxNesting)
        throw file_error(reader.path_, fmt::format("is nested deeper than the limit of {}", kMaxNesting));
      reader.bytes_since_tag_ = 0;
      reader.on_start({local_name(name), attributes});
    });
  });
  XML_SetEndElementHandler(parser_.get(), [](void* self, const char* name) {
    handle(self, [&](XmlReader& reader) {
      --reader.depth_;
      reader.on_end(local_name(name));
    });
  });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    handle(self, [&](XmlReader& reader) { reader.on_text({text, static_cast<size_t>(size)}); });
  });
  XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, const char*, const char*, const char*, int) {
    handle(self,
           [](XmlReader& reader) { throw file_error(reader.path_, "has a document type, which no workbook needs"); });
  });
}

bool XmlReader::advance() {
  if (has_ended_) return false;
  const std::string block = read_up_to(source_, 1 << 16);
  has_ended_ = block.empty();
  bytes_since_tag_ += block.size();
  if (bytes_since_tag_ > LineReader::kMaxLineBytes) {
    throw file_error(
        path_, fmt::format("has a tag or a text longer than the limit of {} MiB", LineReader::kMaxLineBytes >> 20));
  }
  if (XML_Parse(parser_.get(), block.data(), block.size(), has_ended_ ? 1 : 0) == XML_STATUS_OK) return true;
  if (failure_) std::rethrow_exception(failure_);
  throw file_error(path_, fmt::format("is damaged: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
}

}  // namespace fluxgrad
