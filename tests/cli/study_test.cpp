#include <csignal>
#include <thread>

#include "support/program.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class StudyCommand : public ProgramTest {
 protected:
  void SetUp() override { output_of("synth --out a.npz --rows 150 --points 16"); }

  int kept_runs(const std::string& out) const {
    if (!exists(out + "/runs")) return 0;
    return static_cast<int>(std::ranges::count_if(names_in(folder / out / "runs"),
                                                  [](const std::string& name) { return name.ends_with(".json"); }));
  }

  void await_runs(const std::string& out, int runs) const {
    for (int waits = 0; kept_runs(out) < runs && waits < 60'000; ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  // All but the times, which no two runs share.
  void expect_same_results(const std::string& first, const std::string& second) const {
    for (const char* table : {"/folds.csv", "/materials.csv", "/temperatures.csv", "/tests.csv"}) {
      EXPECT_EQ(file(first + table), file(second + table)) << table;
    }
  }

  const std::string study = "study a.npz --protocol kfold --seeds 3 --epochs 8" + small("ema-mamba");
};

TEST_F(StudyCommand, WritesEachFormatAndAgreesWithEval) {
  const std::string json = output_of("study a.npz --arch steinmetz,igse --score-every 5 --json --out s");
  EXPECT_EQ(json, file("s/results.json"));
  EXPECT_THAT(names_in(folder / "s"), testing::IsSupersetOf({"summary.csv", "tests.csv", "runs.csv", "report.html"}));
  EXPECT_THAT(file("s/results.md"), HasSubstr("| steinmetz | synthetic | held out | 30 | 1 |"));
  EXPECT_THAT(json, HasSubstr("(synthetic)"));

  std::string rows = "\n" + output_of("predict a.npz --format challenge --model s/runs/steinmetz-*.safetensors");
  const Rows truth = synthesize(150, 16, 0);
  std::istringstream losses(rows);
  double sum = 0, loss = 0;
  for (int row = 0; losses >> loss; ++row) sum += row % 5 == 0 ? std::abs(loss / truth.loss_w_m3[row] - 1) : 0;
  EXPECT_NEAR(field(json, "mape"), 100 * sum / 30, 1e-3);
}

TEST_F(StudyCommand, ResumesAfterAKillToTheSameResults) {
  output_of(study + " --out whole");
  const pid_t process = start(study + " --out cut");
  await_runs("cut", 3);
  kill(process, SIGKILL);
  ASSERT_EQ(finish(process).status, 128 + SIGKILL);
  const int left = 30 - kept_runs("cut");
  EXPECT_THAT(run(study + " --out cut").err, HasSubstr("of which " + std::to_string(left) + " are still to do"));
  expect_same_results("whole", "cut");
  EXPECT_THAT(run(study + " --out cut --lr 0.002").err, HasSubstr("30 runs, of which 15 are still to do"));
}

TEST_F(StudyCommand, ReportsAFailedRunAndGoesOn) {
  const Finished finished =
      run("study a.npz --out s --protocol grid --grid lr=1e6,1e-3 --epochs 4" + small("ema-mamba"));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("1 of 3 runs failed"));
  EXPECT_THAT(file("s/runs.csv"),
              testing::AllOf(HasSubstr("failed: training diverged"), HasSubstr("lr=1e-3,synthetic,held out,0,ok")));
  EXPECT_THAT(file("s/report.html"), HasSubstr("training diverged"));
}

TEST_F(StudyCommand, RefusesAWrongCallBeforeAnyWork) {
  expect_refusal("study a.npz --out s --arch fluxnet,ema-mamba --set slots=3", 2,
                 "fluxnet: no setting is named 'slots'");
  expect_refusal("study a.npz --out s --arch igse --set slots=3", 2, "slots");
  expect_refusal("study a.npz --out s --arch fluxnet --set bias.slots=3", 2, "fluxnet-bias: no setting is named");
  expect_refusal("study a.npz --out s --arch igse --protocol grid", 2, "--grid");
  expect_refusal("study a.npz --out s --arch igse --split kfold", 2, "--split");
  expect_refusal("study a.npz --out s --arch igse --protocol leave-material", 2, "2 materials");
  expect_refusal("study a.npz --out . --arch igse", 2, "not a study's folder");
  EXPECT_FALSE(exists("s") || exists("runs"));
}

TEST_F(StudyCommand, KeepsAMaterialsNameAsText) {
  output_of("study a.npz --arch igse --out s --material '=../<b>|x'");
  EXPECT_THAT(file("s/materials.csv"), HasSubstr(",'=../<b>|x,"));
  EXPECT_THAT(file("s/results.md"), HasSubstr(R"(| =../\<b\>\|x |)"));
  EXPECT_THAT(file("s/report.html"), testing::Not(HasSubstr("<b>|")));
  EXPECT_EQ(kept_runs("s"), 1);
}

class StudyOnRanks : public StudyCommand {
 protected:
  void SetUp() override {
    if (!fs::exists(fs::path(FLUXGRAD_PROGRAM).replace_filename("libfluxgrad_mpi.so")))
      GTEST_SKIP() << "built without MPI";
    StudyCommand::SetUp();
    output_of(study + " --out alone");
    launcher = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 3";
  }
};

TEST_F(StudyOnRanks, GivesTheResultsOfOneProcess) {
  const Finished finished = run(study + " --out shared");
  ASSERT_EQ(finished.status, 0) << finished.err;
  expect_same_results("alone", "shared");
  EXPECT_EQ(std::ranges::count(finished.err, '\n'), 32) << "each run once, between two lines of rank 0:\n"
                                                        << finished.err;
}

TEST_F(StudyOnRanks, ResumesAfterARankIsKilled) {
  const std::string plain = launcher;
  launcher += R"( sh -c 'echo $$ >rank$OMPI_COMM_WORLD_RANK; exec "$@"' sh)";
  const pid_t process = start(study + " --out cut");
  await_runs("cut", 3);
  kill(std::stoi(file("rank1")), SIGKILL);
  EXPECT_NE(finish(process).status, 0);
  EXPECT_FALSE(exists("cut/results.json"));
  const int left = 30 - kept_runs("cut");
  launcher = plain;
  EXPECT_THAT(run(study + " --out cut").err, HasSubstr("of which " + std::to_string(left) + " are still to do"));
  expect_same_results("alone", "cut");
}

}  // namespace
}  // namespace fluxgrad
