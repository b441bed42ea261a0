#include <nlohmann/json.hpp>

#include "support/program.h"

namespace fluxgrad {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Bench : public ProgramTest {
 protected:
  static std::string quick(const std::string& arguments) { return "bench --seconds 0 --device cpu " + arguments; }
};

TEST_F(Bench, TimesAModelsKernelsAndComparesWithASavedRun) {
  const std::string command = quick("lstm --arch lstm --points 16 --batch 4 --threads 1");
  const std::string saved = output_of(command + " --json --roofline roof.svg");
  json run = json::parse(saved);
  json& kernel = run["subjects"][0]["kernels"][0];
  EXPECT_THAT(kernel["kernel"].get<std::string>(), testing::StartsWith("lstm"));
  EXPECT_EQ(kernel["bound_by"], "arithmetic");
  for (const char* key : {"median_us", "gflop_s", "gb_s", "share_of_limit", "share_of_time"})
    EXPECT_GT(kernel[key], 0) << key;
  EXPECT_GT(run["limits"]["gflop_s"], 0);
  EXPECT_THAT(file("roof.svg"), testing::AllOf(HasSubstr("<svg"), HasSubstr("the limit within 12 kB")));

  kernel["gb_s"] = 1e-6;
  write_file_atomically(folder / "saved.json", "\xEF\xBB\xBF" + run.dump(2));
  const json compared = json::parse(output_of(command + " --json --compare saved.json"));
  for (const json& now : compared["subjects"][0]["kernels"]) {
    if (now["kernel"] == kernel["kernel"]) {
      EXPECT_NEAR(now["gain"].get<double>() / now["gb_s"].get<double>(), 1e6, 1e-3);
    }
    EXPECT_GT(now["gain"], 0);
  }
}

TEST_F(Bench, EveryRungOfTheLadderGivesTheSameResult) {
  const bool has_onednn =
      std::filesystem::exists(std::filesystem::path(FLUXGRAD_PROGRAM).replace_filename("libfluxgrad_onednn.so"));
  for (const std::string op : {"gemm --sizes 5,17,9", "lstm_layer --sizes 3,5,7,9"}) {
    const json rungs = json::parse(output_of(quick(op + " --ladder --threads 2 --json")))["subjects"][0]["kernels"];
    EXPECT_EQ(rungs.size(), has_onednn ? 8 : 6);
    for (const json& rung : rungs) {
      if (rung["kernel"] == "reference") continue;
      EXPECT_LT(rung.at("error"), 1e-5) << rung;
    }
  }
}

TEST_F(Bench, NamesWhatIsWrongWithACall) {
  EXPECT_THAT(output_of("bench --list"), testing::ContainsRegex("attention +rows,length,heads,head_width"));
  expect_refusal(quick("--sizes 4,4"), 2, "--sizes needs the name of an op");
  expect_refusal(quick("lstn --ladder"), 2, "no op is named 'lstn'");
  expect_refusal(quick("matmul --sizes 4,4"), 2, "matmul takes the sizes m,n,k");
  expect_refusal(quick("matmul --sizes 1000000,1000000,1"), 2, "over 1 GB");
  expect_refusal(quick("top_k --sizes 1,4,5"), 2, "needs k from 1 to the last axis");
  expect_refusal(quick("exp --ladder"), 2, "exp is not fused");
  expect_refusal(quick("--arch igse"), 2, "fitted without steps");
  expect_refusal(quick("--set width=3"), 2, "--set needs --arch");
  expect_refusal(quick("nothing --arch mlp"), 2, "no kernel or layer has 'nothing' in its name");
  write_file_atomically(folder / "other.json", "{\"rows\": 3}");
  expect_refusal(quick("--compare other.json"), 1, "other.json: this is not the UTF-8 text that bench --json prints");
  expect_refusal(quick("--compare other.json --roofline other.json"), 2, "--roofline");
}

using Profiles = ProgramTest;

TEST_F(Profiles, NameOpsAndLayersAndChangeNoBit) {
  output_of("synth --out data.npz --rows 40 --points 16");
  const std::string train = "train data.npz --arch gru --epochs 2 --batch 12 --threads 2 --out ";
  output_of(train + "plain");
  const std::string tables = output_of(train + "profiled --profile");
  EXPECT_EQ(file("profiled"), file("plain"));
  EXPECT_FALSE(exists("plain.trace.json"));
  EXPECT_THAT(tables, testing::AllOf(testing::ContainsRegex("\nsteps +6 "), HasSubstr("The mean of 6 steps"),
                                     HasSubstr("\nmatmul "), HasSubstr("\nlayers.0 ")));

  // Perfetto drops slices that overlap on one track.
  std::map<int, std::map<double, double>> tracks;
  std::map<std::string, int> counts;
  const json trace = json::parse(file("profiled.trace.json"));
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    tracks[event["tid"]][event["ts"]] = event["dur"];
    ++counts[event["name"]];
    if (event["name"] != "gru_backward") continue;
    EXPECT_EQ(event["cat"], "backward");
    EXPECT_EQ(event["args"]["layer"], "layers.0");
  }
  EXPECT_EQ(counts["validation"], 2);
  EXPECT_EQ(counts["gru_backward"], 4 * 3);  // of four steps, in three shards
  for (const auto& [track, slices] : tracks) {
    double end = 0;
    for (const auto& [start, length] : slices) EXPECT_GE(start + 1e-6, std::exchange(end, start + length));
  }
  expect_refusal("train data.npz --arch igse --out law --profile", 2, "trains in steps");
}

}  // namespace
}  // namespace fluxgrad
