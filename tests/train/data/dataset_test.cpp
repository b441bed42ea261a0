#include "train/data/dataset.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <limits>
#include <numeric>
#include <random>

#include "models/file/whole_file.h"
#include "support/files.h"
#include "train/data/npy.h"
#include "train/data/reading.h"
#include "train/data/zip_archive.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string array(std::string_view type, const std::vector<int64_t>& shape, const std::vector<T>& values) {
  return npy_bytes(type, shape, std::as_bytes(std::span(values)));
}

std::string column(const std::vector<double>& values) { return array("<f8", {std::ssize(values)}, values); }

std::string with_header(const std::string& header, std::string_view values = "") {
  return "\x93NUMPY" + std::string{2, 0, static_cast<char>(header.size()), 0, 0, 0} + header + std::string(values);
}

class Npz : public testing::Test {
 protected:
  using Arrays = std::map<std::string, std::string>;

  TempFolder folder;
  fs::path file = folder / "3C90.npz";
  std::vector<float> b = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

  // An empty string leaves an array out.
  Dataset read_with(Arrays arrays) const {
    arrays.insert({{"b", array("<f4", {2, 8}, b)}, {"freq", column({1e5, 2e5})}, {"temp", column({25, 50})}});
    Arrays entries;
    for (const auto& [name, bytes] : arrays) {
      if (!bytes.empty()) entries[name + ".npy"] = bytes;
    }
    write_zip_archive(file, entries);
    return read_dataset(file);
  }

  void expect_refusal(const Arrays& arrays, const std::string& message) const {
    EXPECT_THAT(refusal_of([&] { read_with(arrays); }), HasSubstr("3C90.npz: " + message));
  }
};

TEST_F(Npz, NeedsOnlyBFrequencyAndTemperature) {
  const Dataset dataset = read_with({{"notes", "never opened"}});
  EXPECT_EQ(dataset.origin.layout, "npz");
  EXPECT_EQ(dataset.rows.points, 8);
  EXPECT_EQ(dataset.rows.b_t, b);
  EXPECT_THAT(dataset.rows.freq_hz, ElementsAre(1e5, 2e5));
  EXPECT_THAT(dataset.materials, ElementsAre("3C90"));
  EXPECT_FALSE(dataset.rows.has_h() || dataset.rows.has_loss() || dataset.synthetic);
}

TEST_F(Npz, TakesAnyNumberTypeOrderAndColumnShape) {
  const std::vector<double> by_column = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
  const Dataset dataset =
      read_with({{"H", with_header("{'descr': '<f8', 'fortran_order': True, 'shape': (2, 8)}", bytes_of(by_column))},
                 {"freq", array<uint8_t>(">i4", {2, 1}, {0, 1, 0, 0, 0, 0, 1, 0})},
                 {"temp", array<int8_t>("|i1", {}, {-40})},
                 {"loss", array<uint64_t>("<u8", {1, 2}, {3, 4})},
                 {"h_dc", column({0, -14.9})}});
  EXPECT_EQ(dataset.rows.h_a_m, b);
  EXPECT_THAT(dataset.rows.freq_hz, ElementsAre(65536, 256));
  EXPECT_THAT(dataset.rows.temp_c, ElementsAre(-40, -40));
  EXPECT_THAT(dataset.rows.loss_w_m3, ElementsAre(3, 4));
  EXPECT_THAT(dataset.rows.h_dc_a_m, ElementsAre(0, -14.9));
}

TEST_F(Npz, RowsMayStraddleTheBlocksThatAreReadAhead) {
  for (const int64_t points : {333, 20000}) {
    const int64_t rows = 60000 / points;
    std::vector<float> values(rows * points);
    std::iota(values.begin(), values.end(), 0.0F);
    std::string swapped = bytes_of(values);
    for (auto value = swapped.begin(); value != swapped.end(); value += 4) std::reverse(value, value + 4);
    const Rows read = read_with({{"b", npy_bytes(">f4", {rows, points}, std::as_bytes(std::span(swapped)))},
                                 {"freq", column({1e5})},
                                 {"temp", column({25})}})
                          .rows;
    EXPECT_EQ(read.b_t, values);
  }
}

TEST_F(Npz, TakesOneWaveformWithScalars) {
  const std::string scalar = array<double>("<f8", {}, {70});
  const Rows rows =
      read_with({{"b", array("<f4", {16}, b)}, {"freq", scalar}, {"temp", scalar}, {"loss", scalar}}).rows;
  EXPECT_EQ(rows.points, 16);
  EXPECT_THAT(rows.loss_w_m3, ElementsAre(70));
}

TEST_F(Npz, TakesMaterialsForEachRowOrForAll) {
  const Dataset each = read_with({{"material", array<char32_t>("<U2", {2}, {U'µ', U'7', U'A', 0})}});
  EXPECT_THAT(each.materials, ElementsAre("µ7", "A"));
  EXPECT_THAT(each.material_of_row, ElementsAre(0, 1));
  const Dataset all = read_with({{"material", array<char>("|S3", {}, {'7', '7', 0})}});
  EXPECT_THAT(all.materials, ElementsAre("77"));
  EXPECT_THAT(all.material_of_row, ElementsAre(0, 0));
  expect_refusal({{"material", array<char>("|S1", {3}, {'a', 'b', 'c'})}},
                 "array 'material' has shape (3), but 'b' has 2 rows");
  expect_refusal({{"material", array<char>("|S1", {2}, {'a', 0})}}, "row 2: the material's name is empty");
  expect_refusal({{"material", array<char>("|S1", {}, {'\xff'})}}, "row 1: the material's name is not UTF-8");
  expect_refusal({{"material", array<int32_t>("<U1", {}, {-1})}}, "array 'material' is not Unicode");
  EXPECT_THAT(read_with({{"material", column({77, 78})}}).materials, ElementsAre("77", "78"));
}

TEST_F(Npz, NamesTheRowOfABadValue) {
  std::vector<double> wide(16, 0.1);
  wide[10] = 1e300;
  expect_refusal({{"b", array("<f8", {2, 8}, wide)}}, "row 2: B at point 3 is infinite or beyond the range of float32");
  expect_refusal({{"temp", column({std::numeric_limits<double>::quiet_NaN(), 0})}},
                 "row 1: temperature is not a number");
  expect_refusal({{"loss", column({1, 0})}}, "row 2: loss is not positive");
}

TEST_F(Npz, RefusesShapesThatDoNotFit) {
  expect_refusal({{"temp", ""}},
                 "has no temperature that is recognised; name it with --column temp=NAME, or give --temp");
  expect_refusal({{"B", column({1})}}, "'B' and 'b' could both hold B");
  expect_refusal({{"freq", column({1, 2, 3})}}, "array 'freq' has shape (3), but 'b' has 2 rows");
  expect_refusal({{"loss", column({1})}}, "array 'loss' has shape (1), but 'b' has 2 rows");
  expect_refusal({{"h", array("<f4", {16}, b)}}, "array 'h' has shape (16), but 'b' has 2 rows of 8");
  expect_refusal({{"b", array("<f4", {4, 4}, b)}}, "array 'b' has 4 points in a row");
  expect_refusal({{"b", array<float>("<f4", {0, 8}, {})}}, "array 'b' has no rows");
  expect_refusal({{"b", array("<f4", {2, 8, 1}, b)}}, "array 'b' has 3 dimensions");
}

TEST_F(Npz, RefusesForeignAndHostileArrays) {
  expect_refusal({{"b", array("|O", {2}, b)}}, "array 'b' holds pickled Python objects");
  expect_refusal({{"b", with_header("{'descr': [('x', '<f4')]}")}}, "array 'b' has named fields");
  expect_refusal({{"b", array("<c8", {2, 8}, b)}}, "array 'b' has type 'c8'");
  expect_refusal({{"b", "text"}}, "array 'b' is not in NumPy's format");
  expect_refusal({{"b", array("<f4", {-2, 8}, b)}}, "array 'b' has a damaged header");
  expect_refusal({{"b", array("<f4", {2, 9}, b)}}, "array 'b' is cut off");
  expect_refusal({{"b", array("<u2", {2, 8}, b)}}, "array 'b' is longer than its header says");
  expect_refusal({{"b", array("<f4", {1 << 24, int64_t{1} << 40}, b)}}, "array 'b' has more values than the limit");
}

TEST_F(Npz, RefusesADamagedArchive) {
  read_with({});
  std::string bytes = read_file(file);
  write_file_atomically(file, bytes.substr(0, bytes.size() / 2));
  EXPECT_THAT(refusal_of([&] { read_dataset(file); }), HasSubstr("it is cut off, or not a zip archive"));
  bytes[bytes.find(bytes_of(b))] ^= 1;
  write_file_atomically(file, bytes);
  EXPECT_THAT(refusal_of([&] { read_dataset(file); }), HasSubstr("cannot unpack 'b.npy': it is damaged"));
}

TEST(ReadDataset, RefusesOtherPaths) {
  const TempFolder folder;
  EXPECT_THAT(refusal_of([&] { read_dataset(folder / "x.csv"); }), HasSubstr("x.csv: cannot read: No such file"));
  write_file_atomically(folder / "x.xls", "1\n");
  EXPECT_THAT(refusal_of([&] { read_dataset(folder / "x.xls"); }), HasSubstr("x.xls: is not a layout"));
  EXPECT_THAT(refusal_of([&] { read_dataset(folder.path()); }), HasSubstr("holds no data"));
}

// The seed also decides whether there is H, a loss and a second material.
Dataset random_dataset(unsigned seed) {
  std::mt19937 random(seed);
  const auto draw = [&] { return std::lognormal_distribution<double>(0, 8)(random); };
  Dataset dataset;
  dataset.synthetic = true;
  dataset.materials = {"N87, \"µ\"", "77"};
  dataset.materials.resize(seed % 3 == 0 ? 2 : 1);
  Rows& rows = dataset.rows;
  rows.points = 8 + random() % 300;
  for (int row = 2 + random() % 40; row > 0; --row) {
    for (int point = 0; point < rows.points; ++point) {
      rows.b_t.push_back(draw() - 1);
      if (seed % 2 == 0) rows.h_a_m.push_back(1 - draw());
    }
    dataset.material_of_row.push_back(rows.size() % dataset.materials.size());
    rows.freq_hz.push_back(draw());
    rows.temp_c.push_back(draw() - 40);
    if (seed % 4 < 2) rows.loss_w_m3.push_back(draw());
  }
  return dataset;
}

auto content_of(const Dataset& dataset) {
  const Rows& rows = dataset.rows;
  return std::tuple(rows.points, rows.b_t, rows.h_a_m, rows.freq_hz, rows.temp_c, rows.loss_w_m3, dataset.materials,
                    dataset.material_of_row, dataset.synthetic);
}

class WriteDataset : public testing::TestWithParam<const char*> {
 protected:
  TempFolder folder;
  fs::path path = folder / GetParam();

  void expect_to_find(const Dataset& dataset) const {
    EXPECT_TRUE(content_of(read_dataset(path)) == content_of(dataset));
  }

  // For a child process.
  void write_to_a_full_disk() const {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit small = {400, 400};
    setrlimit(RLIMIT_FSIZE, &small);
    fmt::print(stderr, "{}", refusal_of([&] { write_dataset(path, random_dataset(2)); }));
    _exit(0);
  }
};

INSTANTIATE_TEST_SUITE_P(Layouts, WriteDataset, testing::Values("folder", "file.npz"));

TEST_P(WriteDataset, ReplacesSyntheticDataAndReadsBackTheSameBits) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    write_dataset(path, random_dataset(seed));
    expect_to_find(random_dataset(seed));
  }
}

TEST_P(WriteDataset, KeepsTheBias) {
  for (const unsigned seed : {1, 2}) {  // without H, and with it
    Dataset dataset = random_dataset(seed);
    for (int64_t row = 0; row < dataset.rows.size(); ++row) dataset.rows.h_dc_a_m.push_back(10.5 * row);
    write_dataset(path, dataset);
    EXPECT_EQ(read_dataset(path).rows.h_dc_a_m, dataset.rows.h_dc_a_m);
  }
}

TEST_P(WriteDataset, NeverOverwritesMeasurements) {
  Dataset measured = random_dataset(0);
  measured.synthetic = false;
  write_dataset(path, random_dataset(1));
  write_dataset(path, measured);
  EXPECT_THAT(refusal_of([&] { write_dataset(path, random_dataset(1)); }), HasSubstr("not labelled synthetic"));
  expect_to_find(measured);
}

TEST_P(WriteDataset, LeavesNoPartialOutput) {
  Dataset bad = random_dataset(0);
  bad.rows.loss_w_m3[1] = 0;
  EXPECT_THAT(refusal_of([&] { write_dataset(path, bad); }), HasSubstr("row 2: loss is not positive"));
  EXPECT_EXIT(write_to_a_full_disk(), testing::ExitedWithCode(0), "File too large");
  EXPECT_THAT(names_in(folder.path()), IsEmpty());

  write_dataset(path, random_dataset(1));
  EXPECT_EXIT(write_to_a_full_disk(), testing::ExitedWithCode(0), "File too large");
  expect_to_find(random_dataset(1));
}

TEST(WriteChallengeFolder, KeepsOtherFiles) {
  const TempFolder folder;
  write_file_atomically(folder / "notes.txt", "mine");
  write_dataset(folder.path(), random_dataset(3));
  EXPECT_THAT(names_in(folder.path()), ElementsAre("B_Field.csv", "Frequency.csv", "Material_names.txt",
                                                   "SYNTHETIC.txt", "Temperature.csv", "notes.txt"));
}

TEST(MeasuredData, FoldersEqualTheirArchives) {
  if (!measured_data()) GTEST_SKIP() << "FLUXGRAD_DATA is not set";
  for (const auto& [folder, archive] : {std::pair("T37_csv", "magnet/T37.npz"),
                                        {"files/tables/challenge_training", "files/tables/clean.npz"},
                                        {"files/tables/challenge_validation", "files/tables/clean.npz"}}) {
    SCOPED_TRACE(folder);
    const Rows text = read_dataset(*measured_data() / folder).rows;
    const Rows binary = read_dataset(*measured_data() / archive).rows;
    EXPECT_EQ(text.points, 128);
    EXPECT_THAT(text.b_t, Pointwise(FloatNear(1e-7), binary.b_t));
    EXPECT_EQ(text.freq_hz, binary.freq_hz);
    EXPECT_EQ(text.temp_c, binary.temp_c);
    EXPECT_THAT(text.loss_w_m3, Pointwise(DoubleNear(0.01), binary.loss_w_m3));
  }
}

}  // namespace
}  // namespace fluxgrad
