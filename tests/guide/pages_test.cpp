// Keeps the pages of docs/guide/ true to the code.
#include <regex>

#include "support/program.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const fs::path kRoot = FLUXGRAD_SOURCE_FOLDER, kGuide = kRoot / "docs/guide";

// The groups of each match.
std::vector<std::vector<std::string>> matches(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  std::vector<std::vector<std::string>> all;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), expression); match != std::sregex_iterator();
       ++match)
    all.emplace_back(match->begin() + 1, match->end());
  return all;
}

std::vector<std::string> pieces(const std::string& text, const std::string& separator) {
  std::vector<std::string> all;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + separator.size()) {
    end = text.find(separator, start);
    all.push_back(text.substr(start, end - start));
  }
  return all;
}

std::vector<std::string> blocks(const fs::path& page, const std::string& language) {
  std::vector<std::string> all;
  for (const std::string& piece : pieces(read_file(page), "```")) {
    if (piece.starts_with(language + "\n")) all.push_back(piece.substr(language.size() + 1));
  }
  return all;
}

std::string prose_of(const fs::path& page) {
  const std::vector<std::string> parts = pieces(read_file(page), "```");
  std::string prose;
  for (size_t i = 0; i < parts.size(); i += 2) prose += parts[i];
  return prose;
}

// Each line begins and ends with a line break.
std::string unindented(const std::string& text) { return std::regex_replace("\n" + text, std::regex("\n +"), "\n"); }

std::vector<fs::path> pages() {
  std::vector<fs::path> all;
  for (const std::string& name : names_in(kGuide)) {
    if (name.ends_with(".md")) all.push_back(kGuide / name);
  }
  return all;
}

// A block's first line names its file, and a line of "// ..." stands for lines that are left out.
TEST(GuidePages, QuoteTheCodeExactly) {
  int quotes = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& block : blocks(page, "cpp")) {
      const size_t first_break = block.find('\n');
      const std::string name = block.substr(3, first_break - 3), source = unindented(read_file(kRoot / name));
      for (const std::string& quote : pieces(block.substr(first_break + 1), "// ...\n")) {
        EXPECT_TRUE(source.find(unindented(quote)) != std::string::npos) << page << " misquotes " << name << ":\n"
                                                                         << quote;
        ++quotes;
      }
    }
  }
  EXPECT_GT(quotes, 0);
}

TEST(GuidePages, LinkToFilesThatHaveWhatTheLinksName) {
  int names = 0;
  for (const fs::path& page : pages()) {
    for (const auto& link : matches(prose_of(page), R"(\[([^\[\]]+)\]\(([^)#]+)[^)]*\))")) {
      const std::string &text = link[0], &target = link[1];
      ASSERT_TRUE(fs::exists(kGuide / target)) << page << " links to " << target;
      if (target.ends_with(".md")) continue;
      for (const auto& name : matches(text, R"(^`([\w:]+)(\(?)\)?`$)")) {
        const std::string code = std::regex_replace(read_file(kGuide / target), std::regex("//.*"), "");
        const std::regex use("\\b" + name[0] + (name[1].empty() ? "\\b" : "\\("));
        EXPECT_TRUE(std::regex_search(code, use)) << page << " names " << text << ", which is not in " << target;
        ++names;
      }
    }
  }
  EXPECT_GT(names, 0);
}

class GuideOutput : public ProgramTest {};

TEST_F(GuideOutput, IsWhatTheAutodiffProgramPrints) {
  before = "FLUXGRAD_PROGRAM=" FLUXGRAD_GUIDE_AUTODIFF " &&";
  std::string shown;
  for (const std::string& block : blocks(kGuide / "autodiff.md", "text")) shown += block;
  EXPECT_EQ(output_of(""), shown);
}

TEST_F(GuideOutput, HasTheLayersThatThePapersPagesName) {
  for (const std::string architecture : {"ema-mamba", "sepi-tfpnet"}) {
    const std::string listing = output_of("explain --arch " + architecture);
    const auto last_cells = matches(read_file(kGuide / (architecture + ".md")), R"(\| (`[^|]+`) \|\n)");
    ASSERT_FALSE(last_cells.empty());
    for (const auto& cell : last_cells) {
      for (const auto& layer : matches(cell[0], "`([^`]+)`")) EXPECT_THAT(listing, HasSubstr("\n" + layer[0] + " "));
    }
  }
}

}  // namespace
}  // namespace fluxgrad
