#include <fmt/core.h>

#include "physics/shapes.h"
#include "support/program.h"

namespace fluxgrad {
namespace {

using testing::HasSubstr;

class BiasAndLoop : public ProgramTest {
 protected:
  double loss(const std::string& arguments) { return std::stod(table("predict " + arguments).at(0).at("loss_w_m3")); }

  // One row of B and H, as a wide table.
  void save_with_mean_h(double mean_a_m) const {
    std::string header = "freq,temp", row = "100000,50";
    const std::vector<float> b = sine(64, 0.05);
    for (size_t i = 0; i < b.size(); ++i) header += fmt::format(",B_{}", i), row += fmt::format(",{}", b[i]);
    for (size_t i = 0; i < b.size(); ++i)
      header += fmt::format(",H_{}", i), row += fmt::format(",{}", 300 * b[i] + mean_a_m);
    write_file_atomically(folder / "row.csv", header + "\n" + row + "\n");
  }

  const std::string point = " --shape sine --freq 100kHz --b-peak 50mT --temp 50";
};

TEST_F(BiasAndLoop, AnOptionAColumnTheMeanOfHAndASweepAgree) {
  const double biased = loss("--material N27 --h-dc 30" + point);
  EXPECT_GT(biased, 1.2 * loss("--material N27" + point));
  write_file_atomically(folder / "N27.csv",
                        "Frequency,Flux_Density,DC_Bias,Duty_P,Duty_N,Temperature\n1e5,0.05,30,-1,-1,50\n");
  EXPECT_NEAR(loss("N27.csv") / biased, 1, 1e-3);
  save_with_mean_h(30);
  EXPECT_NEAR(loss("row.csv --material N27") / biased, 1, 1e-2);
  auto swept = table("sweep --material N27 --h-dc 0:45:4" + point).at(2);
  EXPECT_EQ(swept["h_dc_a_m"], "30");
  EXPECT_EQ(std::stod(swept["loss_w_m3"]), biased);
}

TEST_F(BiasAndLoop, AProbesOffsetIsNoBiasButATrueOneIsRefusedWhereThereIsNoData) {
  save_with_mean_h(4.7);
  EXPECT_EQ(table("predict row.csv --material N87").at(0)["status"], "ok");
  save_with_mean_h(12);
  const Finished refused = run("predict row.csv --material N87");
  EXPECT_EQ(refused.status, 3);
  EXPECT_THAT(refused.out, HasSubstr("(it has for 3F4 77 78 N27 N30 N49)"));
}

TEST_F(BiasAndLoop, ACapturesMeanCurrentIsItsBias) {
  std::string text = "time,v,i\n";
  for (int i = 0; i <= 2000; ++i) {
    const double phase = i * portable::kPi / 200;  // 100 kHz; the voltage gives 50 mT in 10 turns on 50 mm2
    text +=
        fmt::format("{},{},{}\n", i * 2.5e-8, 5 * portable::kPi * std::cos(phase), 0.15 + 0.05 * std::sin(phase + 0.2));
  }
  write_file_atomically(folder / "scope.csv", text);
  const std::string core = " --voltage v --current i --turns 10 --area 50mm2 --path-length 50mm --temp 50";
  EXPECT_NEAR(loss("scope.csv --material N27" + core) / loss("--material N27 --h-dc 30" + point), 1, 1e-2);
}

TEST_F(BiasAndLoop, TheWrittenLoopHasTheAreaOfTheLoss) {
  const double predicted = loss("--material 3C95 --loop loop.csv" + point);
  std::istringstream lines(file("loop.csv"));
  std::string line;
  std::getline(lines, line);
  EXPECT_EQ(line, "row,time_s,b_t,h_a_m");
  std::vector<float> b, h;
  double row = 0, time_s = 0;
  for (char comma = 0; lines >> row >> comma >> time_s >> comma;)
    lines >> b.emplace_back() >> comma >> h.emplace_back();
  EXPECT_NEAR(time_s, 1e-5, 1e-8);
  EXPECT_NEAR(1e5 * loop_area(b, h) / predicted, 1, 1e-3);
  output_of("predict --material 3C95 --loop loop.svg" + point);
  EXPECT_THAT(file("loop.svg"), HasSubstr(">H (A/m)<"));
}

TEST_F(BiasAndLoop, ALoopThatCannotBeHadWritesNothing) {
  expect_refusal("predict --material N87 --loop loop.csv" + point, 1, "(it has for 3C92 3C95 3F4 79 ML95S)");
  expect_refusal("predict --material 79 --loop loop.csv --out loop.csv" + point, 2, "would overwrite");
  output_of("synth --out rows.npz --rows 30");
  expect_refusal("predict rows.npz --material 3C95 --loop loop.svg", 2, "at most 20 loops");
  EXPECT_FALSE(exists("loop.csv") || exists("loop.svg"));
}

TEST_F(BiasAndLoop, LoopDataTeachesTheLoopAlone) {
  output_of("synth --out coarse.npz --rows 40 --points 24");
  std::string rows = "Frequency,Flux_Density,DC_Bias,Duty_P,Duty_N,Temperature,Power_Loss\n";
  for (int i = 1; i <= 60; ++i) rows += fmt::format("1e5,{},{},-1,-1,25,{}\n", 0.002 * i, i % 3 * 20, 50 * i * i);
  write_file_atomically(folder / "rows.csv", rows);
  const std::string train =
      "train rows.csv --loop-data coarse.npz --epochs 1 --out m --report r.html" + small("fluxnet");
  expect_refusal(train, 1, "which DATA lacks");
  output_of(train + " --material A");
  EXPECT_THAT(output_of("materials --model m"), testing::ContainsRegex("A +18 .* 0 to 40 .* 24 points"));
  EXPECT_THAT(output_of("study rows.csv --epochs 1 --out s" + small("fluxnet")), HasSubstr("| fluxnet | 12 |"));
  expect_refusal("study rows.csv --arch igse --out s", 2, "DC bias");
}

TEST_F(BiasAndLoop, InitSaysWhatItDoesNotCarryOver) {
  output_of("synth --out rows.npz --rows 20");
  const auto told = [&](const std::string& options) {
    const Finished finished = run("train rows.npz --init builtin --epochs 1 --out m " + options);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.err;
  };
  const auto bias = HasSubstr("--init had a DC bias for '3F4'"), loop = HasSubstr("--init had a B-H loop for '3F4'");
  EXPECT_THAT(told("--material 3F4 --set loop=false"), testing::AllOf(bias, loop));
  EXPECT_THAT(told("--material 3F4"), testing::AllOf(bias, testing::Not(loop)));
  EXPECT_THAT(told("--material new --set loop=false"), testing::Not(HasSubstr("--init")));
}

}  // namespace
}  // namespace fluxgrad
