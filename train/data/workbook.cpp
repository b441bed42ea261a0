#include "train/data/workbook.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "models/file/file_error.h"
#include "train/data/sheet.h"
#include "train/data/table_layouts.h"
#include "train/data/xml.h"

namespace fluxgrad {
namespace {

constexpr std::string_view kWorkbookPart = "xl/workbook.xml";
constexpr size_t kMaxSheets = 1024, kMaxNameBytes = 1024;

ByteSource open_part(const FileSet& archive, std::string_view name) {
  const auto found = std::find(archive.names.begin(), archive.names.end(), name);
  if (found == archive.names.end()) throw file_error(archive.path, "is damaged: it lacks " + excerpt(name));
  return archive.open(found - archive.names.begin());
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Two attributes of every tag of a name.
Pairs list_tags(const FileSet& archive, std::string_view part, std::string_view name, std::string_view first,
                std::string_view second) {
  Pairs pairs;
  XmlReader xml(archive.path, open_part(archive, part));
  xml.on_start = [&](const XmlTag& tag) {
    if (tag.name != name) return;
    if (pairs.size() == kMaxSheets)
      throw file_error(archive.path, fmt::format("has more parts than the limit of {}", kMaxSheets));
    pairs.emplace_back(tag.attribute(first).substr(0, kMaxNameBytes), tag.attribute(second).substr(0, kMaxNameBytes));
  };
  while (xml.advance()) continue;
  return pairs;
}

// As "Sheet1", in the languages that spreadsheets most often speak.
bool is_default_name(const std::string& name) {
  return is_one_of(trim(std::string_view(lower_case(name)).substr(0, name.find_first_of(kDigits))),
                   "sheet tabelle feuil hoja foglio 工作表");
}

}  // namespace

bool is_workbook(const FileSet& archive) {
  return std::count(archive.names.begin(), archive.names.end(), kWorkbookPart) > 0;
}

void read_workbook(const FileSet& archive, const ReadJob& job) {
  const ReadOptions& options = job.options;
  std::map<std::string, std::string> part_of;
  std::vector<std::string> shared_texts;
  for (const auto& [id, target] : list_tags(archive, "xl/_rels/workbook.xml.rels", "Relationship", "Id", "Target")) {
    part_of[id] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    if (target.ends_with("sharedStrings.xml") && shared_texts.empty())
      shared_texts = read_shared_texts(archive.path, open_part(archive, part_of[id]));
  }
  const Pairs sheets = list_tags(archive, kWorkbookPart, "sheet", "name", "id");
  bool has_data = false;
  for (const auto& [name, id] : sheets) {
    if (!options.sheet.empty() && lower_case(options.sheet) != lower_case(name)) continue;
    const std::filesystem::path source = fmt::format("{}, sheet {}", archive.path.string(), excerpt(name));
    Table table(source, open_sheet(source, open_part(archive, part_of[id]), shared_texts, options.decimal_mark),
                options);
    if (sheets.size() > 1 && options.sheet.empty() && !looks_like_data(table)) {
      if (table.has_numbers()) options.note(file_error(source, "is skipped, as it has no B; --sheet reads it").what());
      continue;
    }
    has_data = true;
    read_table(table, "xlsx", {options, job.sink, is_default_name(name) ? job.material : std::string(trim(name))});
  }
  if (!has_data) {
    throw file_error(archive.path, options.sheet.empty()
                                       ? "has no sheet with B that is recognised; choose one with --sheet"
                                       : "has no sheet " + excerpt(options.sheet));
  }
}

}  // namespace fluxgrad
