#include <fmt/format.h>

#include "support/program.h"
#include "train/data/reading.h"
#include "train/data/xml.h"

namespace fluxgrad {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSubsetOf;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

using Cells = std::vector<std::string>;

// A report is well-formed XML too, so a strict parser can say what is markup and what is text.
struct Page {
  explicit Page(const std::filesystem::path& path) {
    const std::string whole = read_file(path), body = whole.substr(whole.find("<html"));  // the reader takes no DOCTYPE
    write_file_atomically(path.string() + ".xml", body);
    XmlReader reader(path, open_file(path.string() + ".xml"));
    std::string text, heading;
    reader.on_start = [&](const XmlTag& tag) {
      tags.emplace(tag.name);
      for (const char** attribute = tag.attributes; *attribute != nullptr; attribute += 2) {
        attributes.insert(attribute[0]);
        EXPECT_THAT(attribute[1], AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
      }
      if (tag.name == "tr") tables[heading].emplace_back();
      text.clear();
    };
    reader.on_text = [&](std::string_view piece) { text += piece; };
    reader.on_end = [&](std::string_view tag) {
      if (tag == "h3") heading = text;
      if (tag == "td" || tag == "th") tables[heading].back().push_back(text);
      texts.push_back(std::exchange(text, {}));
    };
    while (reader.advance()) {
    }
  }

  std::string text_with(std::string_view part) const {
    const auto found = std::find_if(texts.begin(), texts.end(),
                                    [&](const std::string& text) { return text.find(part) != std::string::npos; });
    return found == texts.end() ? "" : *found;
  }

  std::set<std::string> tags, attributes;
  std::vector<std::string> texts;
  std::map<std::string, std::vector<Cells>> tables;  // by title, each with its header
};

class Reports : public ProgramTest {
 protected:
  void SetUp() override { output_of("synth --out data.npz --rows 120 --points 32"); }

  Page report_of(const std::string& arguments) {
    output_of(arguments + " --report r.html");
    return Page(folder / "r.html");
  }

  // Makes the model `law`, and `known.npz`: rows that it predicts exactly, until `change` alters them.
  void write_known(const std::function<void(Rows&)>& change) {
    output_of("train --arch steinmetz --set k=3 --set alpha=1.4 --set beta=2.6 --out law");
    Dataset dataset = read_dataset(folder / "data.npz");
    const auto predicted = table("predict data.npz --model law");
    for (size_t i = 0; i < predicted.size(); ++i) dataset.rows.loss_w_m3[i] = std::stod(predicted[i].at("loss_w_m3"));
    change(dataset.rows);
    dataset.material_of_row.resize(dataset.rows.size());
    write_dataset(folder / "known.npz", dataset);
  }
};

TEST_F(Reports, EvalPrintsTheSameAndShowsItsErrorsOnOnePage) {
  const std::string eval = "eval data.npz --material N87 --force --json", json = output_of(eval);
  EXPECT_EQ(output_of(eval + " --report r.html --threads 1"), json);
  const std::string on_one_thread = file("r.html");
  const Page page = report_of(eval + " --threads 3");
  EXPECT_EQ(file("r.html"), on_one_thread);

  const Cells& errors = page.tables.at("Errors").at(1);
  EXPECT_EQ(errors[1], "120");
  EXPECT_NEAR(std::stod(errors[2]), field(json, "mape"), 0.006);
  EXPECT_NEAR(std::stod(errors[4]), field(json, "p95"), 0.006);
  EXPECT_THAT(page.texts,
              IsSupersetOf({"Predicted against measured", "±10%", "±20%", "Error against loss", "Error histogram",
                            "Cumulative error", "Error by temperature", "Error by frequency", "Error by shape"}));
  EXPECT_THAT(page.texts, Not(Contains("Training")));
  EXPECT_THAT(page.attributes, AllOf(Not(Contains("src")), Not(Contains("href"))));
}

TEST_F(Reports, PlantedErrorsAreFoundWhereTheyWerePut) {
  write_known([](Rows& rows) {
    for (int64_t i = 0; i < rows.size(); ++i) {
      rows.temp_c[i] = (i < 30 ? 90 : 25) + (i % 2 == 0 ? 0.2 : -0.2);
      if (i < 30) rows.loss_w_m3[i] /= 1.15;
    }
    rows.loss_w_m3[76] /= 1.5;
    rows.loss_w_m3[99] /= 0.4;
    rows.freq_hz[50] = rows.freq_hz[51] = 1e12;
  });
  EXPECT_EQ(run("eval known.npz --model law --report r.html").status, 3);
  const Page page(folder / "r.html");
  EXPECT_THAT(page.text_with("Refused"), AllOf(HasSubstr("on 120 synthetic rows"), HasSubstr("left out: 2.")));
  const std::vector<Cells>& worst = page.tables.at("The worst rows");
  EXPECT_THAT((Cells{worst[1][1], worst[1].back(), worst[2][1], worst[2].back(), worst[3].back()}),
              ElementsAre("100", "-60", "77", "50", "15"));
  EXPECT_THAT(page.texts, IsSupersetOf({"25 °C (88)", "90 °C (30)", "15 / 15"}));
  EXPECT_THAT(page.text_with("within 10%"), StartsWith("72.88% of the rows are within 10%, and 98.31% within 20%."));
}

TEST_F(Reports, OneRowAndWildErrorsStillDraw) {
  write_known([](Rows& rows) { rows = select_rows(rows, std::vector<int64_t>{0}); });
  EXPECT_EQ(report_of("eval known.npz --model law").tables.at("The worst rows").size(), 2U);
  write_known([](Rows& rows) { rows.loss_w_m3[3] *= 1e-12; });
  EXPECT_EQ(report_of("eval known.npz --model law").tables.at("The worst rows")[1][1], "4");

  write_known([](Rows& rows) { std::fill(rows.freq_hz.begin(), rows.freq_hz.end(), 1e12); });
  EXPECT_EQ(run("eval known.npz --model law --report none.html").status, 3);
  EXPECT_FALSE(exists("none.html"));
}

TEST_F(Reports, ThePageHardlyGrowsWithTheRows) {
  output_of("synth --out many.npz --rows 20000 --points 16");
  output_of("train data.npz --arch steinmetz --out law");
  const Page page = report_of("eval many.npz --model law --force");
  EXPECT_EQ(page.tables.at("Errors")[1][1], "20000");
  EXPECT_LT(file("r.html").size(), 200'000U);

  // Rows are numbered through all the batches.
  const Cells& worst = page.tables.at("The worst rows")[1];
  const double measured = read_dataset(folder / "many.npz").rows.loss_w_m3.at(std::stoi(worst[1]) - 1);
  EXPECT_NEAR(1e3 * std::stod(worst[6]) / measured, 1, 0.006);
}

TEST_F(Reports, TrainShowsTheRowsSetAsideAndEachTermAndChangesNoWeight) {
  const std::string train = "train data.npz --epochs 2 --batch 16" + small("ema-mamba");
  const Finished plain = run(train + " --out plain");
  const Page page = report_of(train + " --out m");
  EXPECT_EQ(file("m"), file("plain"));
  EXPECT_THAT(page.text_with("Fitted"), HasSubstr("on the 12 rows set aside"));
  const Cells& errors = page.tables.at("Errors")[1];
  EXPECT_THAT(plain.err, HasSubstr(fmt::format("on {} set aside, mean {}%, rms {}%", errors[1], errors[2], errors[3])));
  EXPECT_THAT(page.texts, IsSupersetOf({"Validation error: mean", "Term: error", "Term: local", "Term: distillation",
                                        "Term: diversity", "Slot use by operating point", "Slot similarity"}));
  EXPECT_THAT(page.text_with("Even use"), HasSubstr("20% each"));
  const Cells& worst = page.tables.at("The worst rows")[1];
  const double measured = read_dataset(folder / "data.npz").rows.loss_w_m3.at(std::stoi(worst[1]) - 1);
  EXPECT_NEAR(1e3 * std::stod(worst[6]) / measured, 1, 0.006);
}

TEST_F(Reports, TrainSaysWhenItsErrorsAreOnTrainingRows) {
  const Page all =
      report_of("train data.npz --out m --validation 0 --epochs 1 --set memory=false" + small("ema-mamba"));
  EXPECT_THAT(all.text_with("Fitted"), HasSubstr("the errors are on training rows"));
  EXPECT_EQ(all.tables.at("Errors")[1][1], "120");
  EXPECT_EQ(all.text_with("Validation error") + all.text_with("Slot"), "");

  const Page refitted = report_of("train data.npz --out m --refit --epochs 1 --material A" + small("fluxnet"));
  EXPECT_THAT(refitted.text_with("Fitted"), HasSubstr("the errors are on training rows"));
  EXPECT_EQ(refitted.tables.at("Errors on the rows set aside, before the refit")[1][1], "12");
  EXPECT_THAT(refitted.texts, Contains("A, refit"));
}

TEST_F(Reports, TrainShowsBiasedRowsWithTheErrorsThatItTold) {
  std::string rows = "Frequency,Flux_Density,DC_Bias,Duty_P,Duty_N,Temperature,Power_Loss\n";
  for (int i = 1; i <= 120; ++i) rows += fmt::format("1e5,{},{},-1,-1,25,{}\n", 0.001 * i, i % 3 * 20, 12 * i * i);
  write_file_atomically(folder / "A.csv", rows);
  const std::string train = "train A.csv --out m --epochs 1 --report r.html" + small("fluxnet");
  const auto expect_told = [&](const std::string& options, const std::string& title) {
    const std::string told = run(train + options).err;
    Page page(folder / "r.html");
    const Cells& errors = page.tables.at(title).back();
    EXPECT_EQ(errors[0], "A, biased");
    EXPECT_THAT(told, HasSubstr(fmt::format("on 8 set aside, mean {}%, rms {}%", errors[2], errors[3])));
    EXPECT_THAT(page.texts, AllOf(Contains("Error by DC bias"), Not(Contains("nan"))));
    return page;
  };
  const Page plain = expect_told("", "Errors");
  EXPECT_THAT(plain.text_with("Fitted"), AllOf(HasSubstr("Fitted to 108 rows"), HasSubstr("the 12 rows set aside")));
  EXPECT_EQ(plain.tables.at("The worst rows")[0].back(), "DC bias A/m");
  const Page refitted = expect_told(" --refit", "Errors on the rows set aside, before the refit");
  EXPECT_EQ(refitted.tables.at("Errors").back()[1], "80");
}

TEST_F(Reports, SepisPlotsAgreeWithItsDetails) {
  output_of("train data.npz --out m --epochs 3 --batch 16 --validation 0" + small("sepi-tfpnet"));
  double sines = 0, weight = 0;
  for (const auto& row : table("predict data.npz --model m --details")) {
    sines += row.at("prior_law") == "steinmetz";
    weight += std::stod(row.at("sequence_weight")) / 120;
  }
  const Page page = report_of("eval data.npz --model m");
  EXPECT_THAT(page.texts, IsSupersetOf({"Spectral entropy", "threshold, 0.01", "Fusion weights"}));
  EXPECT_NEAR(std::stod(page.text_with("under the threshold")), sines / 1.2, 0.06);
  EXPECT_THAT(page.texts, Contains(fmt::format("mean, {:.3f}", weight)));

  const Page bare =
      report_of("train data.npz --out m --epochs 1 --set fusion=false --set prior=false" + small("sepi-tfpnet"));
  EXPECT_THAT(bare.texts, AllOf(Contains("Spectral entropy"), Not(Contains("Fusion weights"))));
}

TEST_F(Reports, SeveralMaterialsAreToldApartAndTheirNamesStayText) {
  const std::string hostile = "<b x='1'>&amp;</b>", data = "<i>.npz";
  Dataset dataset = read_dataset(folder / "data.npz");
  dataset.materials = {hostile, "plain"};
  std::fill_n(dataset.material_of_row.begin(), 40, 1);
  write_dataset(folder / data, dataset);

  const Page trained = report_of("train '" + data + "' --out '<u>' --epochs 1" + small("ema-mamba"));
  const Page scored = report_of("eval '" + data + "' --model '<u>' --force");
  for (const auto& [page, rows] : {std::pair(&trained, Cells{"8", "4"}), std::pair(&scored, Cells{"80", "40"})}) {
    const std::vector<Cells>& errors = page->tables.at("Errors");
    EXPECT_THAT((Cells{errors.at(2)[0], errors[2][1], errors.at(3)[0], errors[3][1]}),
                ElementsAre(hostile, rows[0], "plain", rows[1]));
    EXPECT_THAT(page->texts, IsSupersetOf({"Inside ema-mamba for " + hostile, hostile + " (" + rows[0] + ")"}));
    EXPECT_THAT(page->text_with(data), Not(""));
    EXPECT_THAT(page->text_with("<u>"), Not(""));
    EXPECT_THAT(page->tags,
                IsSubsetOf({"html",  "head", "meta", "title", "style",  "body",       "h1",  "h3",   "p",    "div",
                            "table", "tr",   "th",   "td",    "figure", "figcaption", "svg", "rect", "path", "text"}));
  }
}

TEST_F(Reports, AModelThatSeesHIsShownBesideTheLoopIntegral) {
  output_of("train data.npz --out m --epochs 1 --use-h" + small("ema-mamba"));
  const Page page = report_of("eval data.npz --model m");
  EXPECT_EQ(page.tables.at("With no model").at(1)[0], "loop integral");
  EXPECT_THAT(page.texts, Contains("Slot use by operating point"));
}

TEST_F(Reports, SeveralModelsComeSideBySideFirstAndTheBestLeads) {
  write_known([](Rows& /*rows*/) {});
  output_of("study known.npz --arch bertotti,igse,steinmetz --out study");
  const Page page(folder / "study/report.html");
  const auto first = [&](const char* text) { return std::find(page.texts.begin(), page.texts.end(), text); };
  EXPECT_LT(first("Models side by side"), first("Errors over all the plotted rows"));
  EXPECT_LT(first("steinmetz"), first("bertotti"));
  EXPECT_THAT(page.texts,
              IsSupersetOf({"Errors over all the plotted rows", "Error by model", "Mean error (%) by temperature"}));
  EXPECT_EQ(std::count(page.texts.begin(), page.texts.end(), "Predicted against measured"), 3);
}

TEST_F(Reports, AWideTableComesInTwoAndLosesNoCell) {
  const std::string printed = output_of("study data.npz --arch steinmetz --seeds 2 --out study");
  const Page page(folder / "study/report.html");
  const std::vector<Cells>&first = page.tables.at("Summary"), &second = page.tables.at("Summary, continued");
  ASSERT_EQ(first.size(), 3U);
  for (size_t row = 0; row < first.size(); ++row) {
    EXPECT_EQ(second.at(row)[0], first[row][0]);
    EXPECT_THAT(printed, HasSubstr(fmt::format("\n| {} | {} |\n", fmt::join(first[row], " | "),
                                               fmt::join(std::span(second[row]).subspan(1), " | "))));
  }
  EXPECT_FALSE(page.tables.contains("Paired t-tests, continued"));
}

TEST_F(Reports, APathThatWouldDoHarmIsRefusedBeforeAnyWork) {
  output_of("synth --out folder --rows 20 --points 16");
  output_of("train data.npz --out old --epochs 1" + small("fluxnet"));
  std::filesystem::create_symlink("new", folder / "link");
  const std::string data = file("data.npz"), model = file("old");
  const std::set<std::string> names = names_in(folder.path());

  for (const std::string path : {"data.npz", "./new", "link", "old", "new.log.csv", "new.2.checkpoint"}) {
    expect_refusal("train data.npz --init old --out new --refit --report " + path, 2, "would overwrite");
  }
  expect_refusal("eval data.npz --model old --report old", 2, "--report old would overwrite old");
  expect_refusal("eval data.npz --model old --report ./data.npz", 2, "would overwrite data.npz");
  expect_refusal("eval folder --model old --report folder/B_Field.csv", 2, "would overwrite folder");
  expect_refusal("train data.npz --out new --report nowhere/r.html", 1, "nowhere/r.html");
  expect_refusal("eval data.npz --model old --report folder", 1, "it is a folder");
  expect_refusal("train --arch steinmetz --set k=3 --set alpha=1.4 --set beta=2.6 --out new --report r.html", 2,
                 "needs DATA");
  EXPECT_EQ(names_in(folder.path()), names);
  EXPECT_EQ(file("data.npz"), data);
  EXPECT_EQ(file("old"), model);
}

}  // namespace
}  // namespace fluxgrad
