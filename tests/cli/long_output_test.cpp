// Results that are printed in many parts, on several threads.
#include <fmt/core.h>

#include "support/program.h"

namespace fluxgrad {
namespace {

using ThreadedOutput = ProgramTest;

TEST_F(ThreadedOutput, ALongSweepHasEachPointInItsPlace) {
  const std::string sweep = "sweep --material N87 --shape triangle --threads 3 ";
  const auto points = table(sweep + "--freq 100kHz,200kHz --b-peak 40mT,60mT --temp 30:80:51 --duty 0.3,0.6");
  ASSERT_EQ(points.size(), 408U);
  for (const int i : {1, 2, 65, 204, 255, 256, 407}) {
    const std::string point = fmt::format("--freq {} --b-peak {} --temp {} --duty {}", i % 2 ? 2e5 : 1e5,
                                          i / 2 % 2 ? "60mT" : "40mT", 30 + i / 4 % 51, i < 204 ? 0.3 : 0.6);
    EXPECT_EQ(points[i], table(sweep + point).at(0)) << point;
  }
}

TEST_F(ThreadedOutput, LoopsKeepTheOrderAndTheNumbersOfTheirRows) {
  constexpr int kRows = 2100, kPoints = 24;  // more than a batch
  output_of(fmt::format("synth --out rows.npz --rows {} --points {}", kRows, kPoints));
  output_of("predict rows.npz --material 3C95 --force --threads 3 --loop loops.csv");
  std::istringstream lines(file("loops.csv"));
  std::string line;
  std::getline(lines, line);
  int count = 0;
  for (; std::getline(lines, line); ++count) ASSERT_EQ(std::stoi(line), 1 + count / kPoints);
  EXPECT_EQ(count, kRows * kPoints);
}

}  // namespace
}  // namespace fluxgrad
