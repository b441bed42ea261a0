#include <numeric>
#include <random>

#include "physics/shapes.h"
#include "train/data/reading_test.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {
namespace {

using enum Quantity;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

const std::string points = "B0,B1,B2,B3,B4,B5,B6,B7";
const std::string wave = "0,0.05,0.1,0.05,0,-0.05,-0.1,-0.05", millitesla = "0,50,100,50,0,-50,-100,-50";
const std::string wide = points + ",freq,temp\n" + wave + ",50000,25\n";
const std::vector<float> b = {0, 0.05, 0.1, 0.05, 0, -0.05, -0.1, -0.05};

class Tables : public ReadingTest {
 protected:
  static void expect_row(const Dataset& dataset) {
    EXPECT_THAT(dataset.rows.b_t, Pointwise(FloatNear(1e-8), b));
    EXPECT_THAT(dataset.rows.freq_hz, ElementsAre(DoubleNear(50000, 1e-6)));
    EXPECT_THAT(dataset.rows.temp_c, ElementsAre(DoubleNear(25, 1e-9)));
  }

  // Sheets as names and the XML of their rows.
  std::filesystem::path save_workbook(const std::vector<std::pair<std::string, std::string>>& sheets,
                                      const std::string& shared = "") const {
    std::map<std::string, std::string> parts = {{"xl/sharedStrings.xml", "<sst>" + shared + "</sst>"}};
    std::string names, targets = R"(<Relationship Id="s" Target="sharedStrings.xml"/>)";
    for (size_t i = 0; i < sheets.size(); ++i) {
      names += fmt::format(R"(<sheet name="{}" r:id="{}"/>)", sheets[i].first, i);
      targets += fmt::format(R"(<Relationship Id="{0}" Target="/xl/{0}.xml"/>)", i);
      parts[fmt::format("xl/{}.xml", i)] = "<x:worksheet>" + sheets[i].second + "</x:worksheet>";
    }
    parts["xl/workbook.xml"] = "<workbook>" + names + "</workbook>";
    parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + targets + "</Relationships>";
    write_zip_archive(folder / "book.xlsx", parts);
    return folder / "book.xlsx";
  }

  static std::string text_row(const std::string& cells) {
    return R"(<row><c t="inlineStr"><is><t>)" + replaced(cells, ",", R"(</t></is></c><c t="str"><is><t>)") +
           "</t></is></c></row>";
  }
  static std::string number_row(const std::string& cells) {
    return "<row><c><v>" + replaced(cells, ",", "</v></c><c><v>") + "</v></c></row>";
  }
};

TEST_F(Tables, HonourNamesAndUnits) {
  const std::string text =
      "f/kHz,T (K),{0}0{1},{0}1{1},{0}2{1},{0}3{1},{0}4{1},{0}5{1},{0}6{1},{0}7{1}\n50,298.15," + millitesla;
  for (const auto& [before, after] :
       {std::pair("B", " [mT]"), {"b_", "_mT"}, {"B_mT_", ""}, {"Flux density ", " (mT)"}}) {
    expect_row(read(fmt::format(fmt::runtime(text), before, after)));
  }
  expect_row(read(points + ",f,T\nmT,mT,mT,mT,mT,mT,mT,mT,kHz,°C\n" + millitesla + ",50,25"));
  expect_row(read(",,B [mT]\nfreq,temp,0,1,2,3,4,5,6,7\n50000,25," + millitesla));
  expect_row(read("序号,温度，oC,频率，kHz,0（磁通密度B，mT）,1,2,3,4,5,6,7\n1,25,50," + millitesla));
  EXPECT_THAT(read(points + ",f,T,Pv [mW/cm3]\n" + wave + ",1,2,3").rows.loss_w_m3, ElementsAre(3000));
  expect_refusal(replaced(wide, "freq", "f [rpm]"),
                 "'f [rpm]' is not a known unit of frequency, such as Hz; state it with --unit freq=");
}

TEST_F(Tables, TakeColumnsUnitsAndValuesFromOptions) {
  expect_refusal("50," + millitesla, "has no header: name its columns with --column");
  options.columns = {{flux_density, "#2:#9"}, {frequency, "#1"}};
  options.units = {{flux_density, "mT"}, {frequency, "kHz"}};
  expect_refusal("50," + millitesla,
                 "has no temperature that is recognised; name it with --column temp=NAME, or give --temp");
  options.values = {{temperature, 25}};
  expect_row(read("A title\n50," + millitesla));
  options.columns = {{flux_density, "a:h"}, {frequency, "Takt"}};
  expect_row(read("a,b,c,d,e,f,g,h,takt [x]\n" + millitesla + ",50"));
  expect_refusal("a,b,c,d,e,f,g,h,Takt [Hz]\n" + millitesla + ",50", "'--unit freq=kHz' and 'Takt [Hz]' disagree");
  expect_refusal("a,b,c,d,e,f,g,h,Takt,temp\n" + millitesla + ",50,9", "has its own temperature: leave out --temp");
  expect_refusal(wide, "has no column 'a:h' for B; it has 'B0', 'B1'");
}

TEST_F(Tables, RefuseWhatIsAmbiguousAndNameTheOption) {
  expect_refusal(replaced(wide, "50000", "\"50,000\""),
                 "line 2: the ',' in '50,000' may mark decimals or thousands; give --decimal");
  expect_refusal(replaced(wide, "50000", "\"50,000.0\""), "for thousands separators give --decimal point");
  expect_refusal(replaced(wide, ".", ","), "has 16 cells, but the table has 10 columns");
  expect_refusal(replaced(wide, "B3", "B8"), "'B2' and 'B4' leave out a point of B; choose with --column b=FIRST:LAST");
  expect_refusal(replaced(wide, "B0", "first"), "'first' and 'B1' could both hold B");
  expect_refusal(replaced(wide, "temp", "f"),
                 "'freq' and 'f' could both hold frequency; choose with --column freq=NAME");
  expect_refusal("B [mT]\n" + millitesla, "names only one of its many columns for B");
  expect_refusal("freq,B,temp\n1,0.1,25\n2,0.1,25", "row 2 (line 3): is another operating point");
  expect_refusal("id," + replaced(wide, "\n0", "\na,0") + "Total," + wave + ",1,2",
                 "'Total' seems to sum up the other rows");
  options.decimal_mark = '.';
  expect_row(read(replaced(wide, "50000", "\"50,000\"")));
  options.decimal_mark = ',';
  expect_row(read(replaced(replaced(replaced(wide, ",", ";"), ".", ","), "50000", "50.000,0")));
}

TEST_F(Tables, NeverSkipARowWithABadCell) {
  const std::string bad = points + ",freq,temp,loss\n" + wave + ",NaN,25,\n" + wave + ",1,25,7\n" + wave + ",1,25,7\n";
  expect_refusal(bad, "N87.csv: row 1 (line 2): frequency is not a number: 'NaN'");
  options.purpose = Purpose::prediction;
  EXPECT_THAT(read(bad).rows.freq_hz, ElementsAre(testing::IsNan(), 1, 1));
  expect_refusal(replaced(bad, "NaN", "n/a"), "row 1 (line 2): frequency is not a number: 'n/a'");
}

TEST_F(Tables, DropAnEndpointThatEveryRowRepeats) {
  const std::string text = points + ",B8,f,T\n" + wave + ",0,5e4,25\n";
  expect_row(read(text));
  EXPECT_EQ(read(text + wave + ",-0.02,5e4,25").rows.points, 9);
}

TEST_F(Tables, TakeAnotherEncodingByName) {
  std::string utf16 = "\xff\xfe";
  for (const char letter : wide) utf16 += {letter, 0};
  expect_refusal(utf16, "name its --encoding");
  options.encoding = "UTF-16";
  expect_row(read(utf16));
  expect_refusal(utf16 + "1", "is not text in 'UTF-16'");
}

TEST_F(Tables, DrawTheDatabasesShapes) {
  const Rows rows = read(
                        "Frequency,Flux_Density,DC_Bias,Duty_P,Duty_N,Temperature,Power_Loss\n"
                        "5e4,0.1,0,-1,-1,25,10\n5e4,0.2,30,0.1,0.5,25,20\n")
                        .rows;
  EXPECT_THAT(sine(rows.points, 0.1), testing::ElementsAreArray(rows.b(0)));
  EXPECT_THAT(trapezoid(rows.points, 0.2, 0.1, 0.5), testing::ElementsAreArray(rows.b(1)));
  EXPECT_THAT(rows.h_dc_a_m, ElementsAre(0, 30));
  expect_refusal("f,B_peak,T,duty\n5e4,0.1,25,30", "row 1: the duty must be above 0 and below 1, not 30");
  expect_refusal("f,B_peak,T\n5e4,0.1,25", "a peak needs a shape");
}

TEST_F(Tables, TakeOnePeriodDownAColumn) {
  const std::string text = ",B [mT]\n0,0\n1,50\n2,100\n3,50\n4,0\n5,-50\n6,-100\n7,-50\n";
  expect_refusal(text, "or give --freq");
  options.values = {{frequency, 5e4}, {temperature, 25}};
  expect_row(read(text));
}

TEST_F(Tables, GetFrequencyAndLossFromTheSitesCycles) {
  write_zip_archive(folder / "3C90_cycle.zip", {{"b_cycle.csv", wave},
                                                {"h_cycle.csv", "30,25,20,15,10,15,20,25"},
                                                {"sampling_time.csv", "2.5e-6"},
                                                {"temperature.csv", "25"}});
  const Dataset dataset = read_dataset(folder / "3C90_cycle.zip");
  expect_row(dataset);
  EXPECT_THAT(dataset.materials, ElementsAre("3C90"));
  EXPECT_THAT(dataset.rows.loss_w_m3, ElementsAre(DoubleNear(2 * 50000, 0.01)));
  EXPECT_THAT(dataset.rows.h_dc_a_m, ElementsAre(20));
}

TEST_F(Tables, InAFolderAreMaterials) {
  for (const auto& [name, text] : {std::pair("B_Field", wave), {"Frequency", "5e4"}, {"Temperature", "25"}}) {
    save(fmt::format("Material A/{}.csv", name), text);
  }
  save("N30.tsv", replaced(points + ",B8,f,T\n" + wave + ",0,5e4,25", ",", "\t"));
  save("README.txt", "Measured in 2024\n");
  const Dataset dataset = read_dataset(folder.path(), options);
  EXPECT_THAT(dataset.materials, ElementsAre("Material A", "N30"));
  EXPECT_THAT(notes, HasSubstr("README.txt: is skipped"));
  save("Material B/Frequency.csv", "5e4");
  expect_refusal_of(folder.path(), "Material B: has 'Frequency.csv' but no file for B");
}

TEST_F(Tables, InAWorkbookAreMaterials) {
  const std::string header =
      replaced(text_row(points + ",freq,X"), R"(<c t="str"><is><t>X</t></is>)", R"(<c r="K1" t="s"><v>0</v>)");
  const std::string row = replaced(number_row(wave + ",5e4,25"), "<c><v>25", R"(<c r="K2"><v>25)");
  const std::string shared = "<si><r><t>te</t></r><r><t>mp</t></r><rPh><t>x</t></rPh></si>";
  const Dataset dataset = read_dataset(
      save_workbook({{"Notes", text_row("hello")}, {"A&amp;B", header + row}, {"Sheet2", header + row}}, shared));
  EXPECT_THAT(dataset.materials, ElementsAre("A&B", "book"));
  options.sheet = "a&b";
  expect_row(read_dataset(folder / "book.xlsx", options));
  expect_refusal_of(save_workbook({{"A&amp;B", header + row}}),
                    "sheet 'A&B': is damaged in line 1: a cell refers to a text");
}

TEST_F(Tables, InJsonAreArraysOrRecords) {
  const std::string fields =
      R"("B_Field": [)" + wave + R"(], "Info": {"f": [[[1]]]}, "Frequency": 5e4, "Temperature": 25)";
  expect_row(read("{" + fields + "}"));
  expect_row(read(R"({"Data": {)" + fields + "}}"));
  const Dataset records = read("[{" + fields + R"(, "Material": "A"}, {"Material": "B", )" + fields + "}]");
  EXPECT_EQ(records.rows.size(), 2);
  EXPECT_THAT(records.materials, ElementsAre("A", "B"));
  expect_refusal("[{" + fields + R"(, "Hdc": 30}, {)" + fields + "}]",
                 "array 'Hdc' is given 1 times, not once in each object");
  expect_refusal(R"({"b": [[1, 2], [3]]})", "array 'b' has 1 values in row 2, but 2 in row 1");
  expect_refusal("{" + fields + ",}", "is not valid JSON: parse error at line 1");
}

TEST_F(Tables, InMatlabFilesAreFieldsOfAStruct) {
  // An element of a version 5 file: its type, its size, and its bytes padded to eight.
  const auto element = [](uint32_t type, std::string bytes) {
    const uint32_t tag[] = {type, static_cast<uint32_t>(bytes.size())};
    bytes.resize((bytes.size() + 7) / 8 * 8);
    return std::string(reinterpret_cast<const char*>(tag), 8) + bytes;
  };
  const auto matrix = [&](char kind, char rows, char columns, const std::string& name, const std::string& content) {
    return element(14, element(6, {kind, 0, 0, 0, 0, 0, 0, 0}) + element(5, {rows, 0, 0, 0, columns, 0, 0, 0}) +
                           element(1, name) + content);
  };
  std::string columns(16, 0);
  std::iota(columns.begin(), columns.end(), 0);
  const std::string fields = std::string("\5\0\4\0\10\0\0\0", 8) +
                             element(1, std::string("B_Field\0freq\0\0\0\0temp\0\0\0\0", 24)) +
                             matrix(6, 2, 8, "", element(2, columns)) + matrix(6, 2, 1, "", element(2, "\1\2")) +
                             matrix(6, 1, 1, "", element(2, "\31"));
  const std::string bytes =
      fmt::format("{:124}", "MATLAB 5.0 MAT-file") + std::string("\0\1IM", 4) + matrix(2, 1, 1, "Data", fields);
#ifdef FLUXGRAD_MATIO_LIBRARY
  const Rows rows = read_dataset(save("N87.mat", bytes)).rows;
  EXPECT_THAT(rows.b(1), ElementsAre(1, 3, 5, 7, 9, 11, 13, 15));
  EXPECT_THAT(rows.freq_hz, ElementsAre(1, 2));
  EXPECT_THAT(rows.temp_c, ElementsAre(25, 25));
  expect_refusal_of(save("N87.mat", bytes.substr(0, bytes.size() - 8)), "is damaged");

  // The same struct with a material, as hdf5storage.savemat writes it.
  const Dataset version_7_3 = read_dataset(FLUXGRAD_TESTS_FOLDER "/train/data/version_7_3.mat");
  EXPECT_TRUE(version_7_3.rows.b_t == rows.b_t && version_7_3.rows.freq_hz == rows.freq_hz);
  EXPECT_THAT(version_7_3.materials, ElementsAre("3E6"));
#else
  expect_refusal_of(save("N87.mat", bytes), "built without matio");
#endif
}

TEST_F(Tables, HaveLimits) {
  expect_refusal(replaced(std::string(kMaxColumns + 1, '1'), "1", "1,"),
                 "line 1 has more columns than the limit of 131136");
  expect_refusal(R"({"x": )" + std::string(40, '['), "is nested deeper than the limit of 32");
  expect_refusal(R"({"x": ")" + std::string(5 << 20, 'x'), "longer than the limit of 4 MiB");
  expect_refusal_of(save_workbook({{"a", replaced(std::string(70, '.'), ".", "<a>")}}),
                    "is nested deeper than the limit of 64");
  expect_refusal_of(save_workbook({{"a", "<c r='" + std::string(5 << 20, 'x')}}), "longer than the limit of 4 MiB");
}

TEST_F(Tables, ComeInBoundedBatches) {
  std::string text = wide;
  for (int row = 1; row < 5000; ++row) text += fmt::format("{},{},25\n", wave, row);
  int64_t rows = 0, lasts = 0;
  read_batches(save("long.csv", text), options, [&](const Dataset& batch) {
    EXPECT_LE(batch.rows.size(), 2048);
    EXPECT_EQ(batch.first_row, rows);
    rows += batch.rows.size();
    lasts += batch.is_last ? 1 : 0;
    EXPECT_EQ(batch.rows.freq_hz.back(), rows - 1);
  });
  EXPECT_EQ(rows, 5000);
  EXPECT_EQ(lasts, 1);
}

// Random rows, written in a random style with the columns in any order, come back to the bit.
TEST_F(Tables, RoundTripInEveryFormatAndStyle) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto draw = [&] { return std::lognormal_distribution<double>(0, 6)(random); };
    const auto pick = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
    Rows rows{.points = 8 + 2 * static_cast<int64_t>(random() % 20)};
    std::vector<std::vector<std::string>> table = {{pick({"freq", "FREQUENCY [Hz]"}), pick({"Temp", "T (C)"}), "note"}};
    for (int i = 0; i < rows.points; ++i) table[0].push_back(fmt::format("B_t_{}", i));
    std::vector<std::string> records;
    for (int count = 1 + random() % 12; count > 0; --count) {
      table.push_back({fmt::to_string(rows.freq_hz.emplace_back(draw())),
                       fmt::to_string(rows.temp_c.emplace_back(draw() - 40)), "ok"});
      for (int i = 0; i < rows.points; ++i) {
        const double lift = i == 0 ? 1e15 : 0;  // so that the last point never passes for a repeat of the first
        table.back().push_back(fmt::to_string(double{rows.b_t.emplace_back(lift + draw() - 1)}));
      }
      records.push_back(fmt::format(R"({{"freq": {}, "temp": {}, "b": [{}]}})", table.back()[0], table.back()[1],
                                    fmt::join(table.back().begin() + 3, table.back().end(), ",")));
    }
    const std::string delimiter = pick({",", ";", "\t", " ; ", "\",\""}), quote = delimiter[0] == '"' ? "\"" : "";
    const std::string mark = delimiter == "," ? "." : pick({".", ","}), ending = pick({"\n", "\r\n", "\r", "\n\n"});
    std::string text = pick({"", "\xef\xbb\xbf"}) + pick({"", "Core 7, run 2" + ending}), sheet;
    for (std::vector<std::string>& row : table) {
      std::shuffle(row.begin(), row.end(), std::mt19937(seed));
      const std::string line = fmt::to_string(fmt::join(row, ","));
      text += fmt::format("{0}{1}{0}{2}", quote, replaced(replaced(line, ",", delimiter), ".", mark), ending);
      sheet += sheet.empty() ? text_row(line) : number_row(line);
    }
    const std::string json = fmt::format("[{}]", fmt::join(records, ","));
    for (const Rows& back : {read(text).rows, read(json).rows, read_dataset(save_workbook({{"a", sheet}})).rows}) {
      EXPECT_TRUE(back.b_t == rows.b_t && back.freq_hz == rows.freq_hz && back.temp_c == rows.temp_c);
    }
  }
}

}  // namespace
}  // namespace fluxgrad
