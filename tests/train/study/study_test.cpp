#include <gmock/gmock.h>

#include <set>

#include "models/file/whole_file.h"
#include "support/files.h"
#include "support/small_models.h"
#include "train/study/levels.h"
#include "train/study/results.h"
#include "train/study/shelf.h"

namespace fluxgrad {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

// As a rig measures: ten frequencies and three temperatures, each with some jitter.
MaterialRows measured(const std::string& name, uint64_t seed) {
  MaterialRows material{name, synthesize(120, 16, seed)};
  const Random random(seed);
  for (int64_t row = 0; row < material.rows.size(); ++row) {
    material.rows.freq_hz[row] = 5e4 * std::pow(1.12, row % 10) * (0.99 + 0.02 * random.uniform(row));
    material.rows.temp_c[row] = 24.5 + 25 * static_cast<double>(row % 3) + random.uniform(1000 + row);
  }
  return material;
}

Comparison small_comparison(const Names& architectures) {
  Comparison comparison{architectures, {.epochs = 2}};
  for (const std::string& architecture : architectures) {
    if (find_architecture(architecture).law) continue;
    for (const auto& [key, value] : small_settings(architecture)) {
      comparison.common.settings.emplace_back(architecture).append(":").append(key).append("=").append(value);
    }
  }
  return comparison;
}

Study small_study(const Comparison& comparison, const std::string& split = "holdout") {
  Study study{{measured("A", 1), measured("B", 2)}};
  study.folds = make_folds(study.materials, split, 0);
  study.variants = make_variants(comparison, 16);
  return study;
}

Names names_of(const std::vector<Variant>& variants) {
  Names names;
  for (const Variant& variant : variants) names.push_back(variant.name);
  return names;
}

TEST(Levels, JitterIsOneLevelAndAContinuumIsCutFinely) {
  const Levels rig = Levels::of_frequencies(std::vector<double>{56310, 49950, 50020, 56200, 50100, 63000});
  ASSERT_EQ(rig.size(), 3);
  EXPECT_EQ(rig.level_of(50100), 0);
  EXPECT_EQ(rig.level_of(56200), 1);
  const Levels continuum = Levels::of_temperatures(synthesize(500, 8, 0).temp_c);
  EXPECT_GT(continuum.size(), 20);
  for (int64_t level = 0; level < continuum.size(); ++level) EXPECT_LE(continuum[level].high - continuum[level].low, 3);
}

TEST(Folds, EachRowIsScoredOnceAndNeverBesideItsOwnLevel) {
  const std::vector<MaterialRows> materials{measured("A", 1)};
  for (const auto& [split, count, period] :
       {std::tuple{"kfold", 5U, 10}, {"frequency-range", 3U, 10}, {"leave-temperature", 3U, 3}}) {
    const std::vector<Fold> folds = make_folds(materials, split, 0);
    EXPECT_EQ(folds.size(), count) << split;
    std::vector<int64_t> all;
    for (const Fold& fold : folds) {
      std::set<int64_t> levels;
      for (const int64_t row : fold.scored) levels.insert(row % period);
      for (const int64_t row : fold.training) EXPECT_FALSE(levels.contains(row % period)) << split;
      EXPECT_EQ(fold.scored.size() + fold.training.size(), 120U);
      all.insert(all.end(), fold.scored.begin(), fold.scored.end());
    }
    std::ranges::sort(all);
    EXPECT_EQ(all, all_indices(120)) << split;
  }
}

TEST(Folds, ScoreEveryLimitsWhatIsScoredButNotWhatIsHeldOut) {
  const std::vector<MaterialRows> materials{measured("A", 1)};
  EXPECT_THAT(make_folds(materials, "holdout", 40).front().scored, ElementsAre(0, 40, 80));
  const Fold coldest = make_folds(materials, "leave-temperature", 20).front();
  EXPECT_THAT(coldest.scored, ElementsAre(0, 60));
  EXPECT_EQ(coldest.training.size(), 80U);
}

TEST(Folds, TooLittleDataIsRefusedWithItsCause) {
  const std::vector<MaterialRows> two_rows{{"A", select_rows(measured("A", 1).rows, std::vector<int64_t>{0, 3})}};
  for (const auto& [split, cause] : {std::pair{"kfold", "at least 5 frequencies, and 'A' has 2"},
                                     {"leave-temperature", "at least 2 temperatures"},
                                     {"holdout", "none is left to score"}}) {
    EXPECT_THAT(refusal_of([&, name = split] { make_folds(two_rows, name, 0); }), testing::HasSubstr(cause));
  }
  EXPECT_THROW(make_folds(two_rows, "leave-material", 0), UsageError);
}

TEST(Variants, AnAblationTestsEachAgainstItsOwnWholeNetwork) {
  Comparison comparison = small_comparison({"sepi-tfpnet", "ema-mamba"});
  comparison.ablation = true;
  const std::vector<Variant> variants = make_variants(comparison, 16);
  ASSERT_EQ(variants.size(), 16U);
  EXPECT_EQ(variants[1].name, "sepi-tfpnet without prior");
  EXPECT_EQ(variants[1].options.settings.at("prior"), "false");
  EXPECT_EQ(variants[6].noised, Input::temperature);
  EXPECT_EQ(variants[6].reference, 0U);
  EXPECT_EQ(variants[9].options.settings.at("top_k"), "0");
  EXPECT_EQ(variants[variants[9].reference].name, "ema-mamba");
  EXPECT_EQ(variants.back().name, "igse");
}

TEST(Variants, TheYardstickIsTheSameWhetherOrNotItIsNamed) {
  for (const Names& names : {Names{"mlp"}, Names{"mlp", "igse"}}) {
    Comparison comparison{names, {.validation = 0.3, .seed = 7}};
    const Variant yardstick = make_variants(comparison, 16).back();
    EXPECT_EQ(yardstick.name, "igse");
    EXPECT_EQ(yardstick.options.validation, 0.3);
    EXPECT_EQ(yardstick.options.seed, 7U);
  }
}

TEST(Variants, AGridIsTheProductOfItsAxes) {
  Comparison comparison = small_comparison({"ema-mamba", "igse"});
  comparison.axes = {"ema-mamba:slots=3, 4", "ema-mamba:lr=0.1,0.2"};
  const std::vector<Variant> variants = make_variants(comparison, 16);
  EXPECT_THAT(names_of(variants), ElementsAre("ema-mamba slots=3 lr=0.1", "ema-mamba slots=3 lr=0.2",
                                              "ema-mamba slots=4 lr=0.1", "ema-mamba slots=4 lr=0.2", "igse"));
  EXPECT_EQ(variants[2].options.settings.at("slots"), "4");
  EXPECT_EQ(variants[1].options.recipe.learning_rate, 0.2);
  for (const char* axis :
       {"slots=3,4", "ema-mamba:slots=3,x", "ema-mamba:slots=3,3", "gru:width=3", "epochs=0", "slots"}) {
    comparison.axes = {axis};
    EXPECT_THROW(make_variants(comparison, 16), UsageError) << axis;
  }
}

// Scaling, the fitted prior, the chosen epoch and the intervals are all in the model file.
TEST(Study, NothingOfTheScoredRowsReachesTheModel) {
  for (const std::string& split : split_names()) {
    Comparison comparison = small_comparison({"sepi-tfpnet", "fluxnet", "ema-mamba"});
    Study study = small_study(comparison, split);
    study.variants[2].noised = Input::b;
    Study spoiled = study;
    Rows& rows = spoiled.materials[0].rows;
    for (const int64_t row : study.folds[0].scored) {
      rows.loss_w_m3[row] *= 7;
      rows.freq_hz[row] *= 1.5;
      rows.temp_c[row] += 40;
      for (float& b : std::span(rows.b_t).subspan(row * rows.points, rows.points)) b *= 0.5F;
    }
    const TempFolder folder;
    for (int64_t variant = 0; variant < std::ssize(study.variants); ++variant) {
      const auto file_and_predictions = [&, run = RunId{variant, 0, 0}](const Study& one) {
        const Shelf shelf(folder / "study", one);
        const Trial trial = carry_out(one, run, {});
        shelf.claim();
        shelf.keep(run, trial);
        return std::pair{read_file(shelf.model_path(run)), trial.result.predicted_w_m3};
      };
      const auto clean = file_and_predictions(study), changed = file_and_predictions(spoiled);
      EXPECT_TRUE(clean.first == changed.first) << split << " " << study.variants[variant].name;
      EXPECT_NE(clean.second, changed.second);
    }
  }
}

TEST(Study, NoiseInPlaceOfAnInputLeavesNoTraceOfIt) {
  Study study = small_study({{"steinmetz"}});
  study.variants[0].noised = Input::temperature;
  Study other = study;
  for (const int64_t row : study.folds[0].scored) other.materials[0].rows.temp_c[row] = 90;
  const std::vector<double> predicted = carry_out(study, {0, 0, 0}, {}).result.predicted_w_m3;
  EXPECT_EQ(predicted.size(), 24U);
  EXPECT_EQ(predicted, carry_out(other, {0, 0, 0}, {}).result.predicted_w_m3);
}

TEST(Study, AnInputThatNothingCanDoWithoutIsAResultAndNoFailure) {
  Comparison comparison = small_comparison({"ema-mamba"});
  comparison.ablation = true;
  comparison.common.epochs = 60;
  Study study = small_study(comparison);
  Rows& rows = study.materials[0].rows;
  std::ranges::fill(rows.freq_hz, 1e5);
  std::ranges::fill(rows.temp_c, 25);
  const int64_t variant = std::ranges::find(study.variants, Input::b, &Variant::noised) - study.variants.begin();
  EXPECT_EQ(carry_out(study, {variant, 0, 0}, {}).result.failure, "");
}

TEST(Shelf, AnyChangeMakesAnotherRun) {
  const TempFolder folder;
  const Study study = small_study(small_comparison({"ema-mamba"}));
  const RunId run{0, 0, 0};
  const Shelf shelf(folder / "study", study);
  shelf.claim();
  EXPECT_FALSE(shelf.is_finished(run));
  shelf.keep(run, carry_out(study, run, {}));
  EXPECT_TRUE(shelf.is_finished(run));

  const std::vector<std::function<void(Study&)>> changes{
      [](Study& s) { s.variants[0].options.settings["slots"] = "6"; },
      [](Study& s) { s.variants[0].options.recipe.epochs = 3; },
      [](Study& s) { s.variants[0].options.recipe.learning_rate *= 1.0001; },
      [](Study& s) { s.variants[0].options.validation = 0.2; },
      [](Study& s) { s.variants[0].options.seed = 1; },
      [](Study& s) { s.variants[0].options.points = 32; },
      [](Study& s) { s.variants[0].options.use_h = true; },
      [](Study& s) { s.variants[0].noised = Input::b; },
      [](Study& s) { s.materials[0].rows.loss_w_m3[s.folds[0].training[5]] += 1; },
      [](Study& s) { s.materials[0].rows.b_t[s.folds[0].scored[5] * 16] += 1e-4F; }};
  for (size_t i = 0; i < changes.size(); ++i) {
    Study changed = study;
    changes[i](changed);
    EXPECT_FALSE(Shelf(folder / "study", changed).is_finished(run)) << i;
  }
  std::filesystem::resize_file(shelf.model_path(run), 100);
  EXPECT_FALSE(shelf.is_finished(run));
}

// Predictions that are off by a known share, so that every figure can be worked out by hand.
class Results : public testing::Test {
 protected:
  Results() {
    study.seeds = 2;
    for (int64_t index = 0; index < study.size(); ++index) {
      const auto [variant, fold, seed] = study.run(index);
      const Rows& rows = study.material_of(study.run(index)).rows;
      for (const int64_t row : study.folds[fold].scored) {
        const double percent = variant == 1 ? 0.2 * rows.temp_c[row] : static_cast<double>(1 + 2 * seed);
        results.resize(index + 1);
        results[index].predicted_w_m3.push_back(rows.loss_w_m3[row] * (1 + percent / 100));
      }
    }
  }

  ResultTable::Cell cell(const std::string& name, size_t row, const std::string& column) const {
    const std::vector<ResultTable> tables = tabulate(study, results, Names(results.size()));
    const ResultTable& table = *std::ranges::find(tables, name, &ResultTable::name);
    EXPECT_EQ(table.rows.at(row).size(), table.columns.size());
    return table.rows[row].at(std::ranges::find(table.columns, column, &ResultTable::Column::name) -
                              table.columns.begin());
  }

  Study study = small_study({{"steinmetz"}}, "kfold");
  std::vector<RunResult> results;
};

TEST_F(Results, AreThoseWorkedOutByHand) {
  EXPECT_NEAR(cell("summary", 0, "p95").value, 2, 1e-9);
  EXPECT_NEAR(cell("summary", 0, "p95").deviation, std::sqrt(2), 1e-9);
  EXPECT_EQ(cell("summary", 0, "rows").value, 240);
  EXPECT_NEAR(cell("summary", 0, "gain_over_igse").value, 80, 0.1);
  EXPECT_NEAR(cell("summary", 1, "slope_per_c").value, 0.2, 1e-9);
  EXPECT_NEAR(cell("temperatures", 5, "temp_c").value, 75, 0.1);
  EXPECT_NEAR(cell("temperatures", 5, "mape").value, 15, 0.05);
  EXPECT_EQ(cell("folds", 2, "rows").value, 24);
  EXPECT_EQ(cell("tests", 0, "pairs").value, 20);
  EXPECT_NEAR(cell("tests", 0, "difference").value, 8, 0.02);
}

TEST_F(Results, AFailedRunIsShownAndItsSeedIsNotAveragedIn) {
  results[study.index_of({0, 7, 1})] = {.failure = "it diverged"};
  EXPECT_EQ(cell("summary", 0, "failed_runs").value, 1);
  EXPECT_EQ(cell("summary", 0, "seeds").value, 1);
  EXPECT_NEAR(cell("summary", 0, "mape").value, 1, 1e-9);
  EXPECT_EQ(cell("materials", 0, "seeds").value, 2);
  EXPECT_EQ(cell("tests", 0, "pairs").value, 19);
  EXPECT_EQ(cell("runs", study.index_of({0, 7, 1}), "status").text, "failed: it diverged");
}

}  // namespace
}  // namespace fluxgrad
