#include <numeric>

#include "autograd/ops.h"
#include "support/graphs.h"
#include "support/program.h"

#include "train/device_check.h"
#include "train/fit.h"

namespace fluxgrad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The CUDA device, watched, and able to skip one kind of kernel.
class WatchedDevice : public Device {
 public:
  std::string name() const override { return "a watched GPU"; }
  std::shared_ptr<float> allocate(int64_t count) override { return ++host_calls, cuda_.allocate(count); }
  void upload(const float* from, int64_t count, float* to) override { ++host_calls, cuda_.upload(from, count, to); }
  void download(const float* from, int64_t count, float* to) override { ++host_calls, cuda_.download(from, count, to); }
  void finish() override { ++host_calls, cuda_.finish(); }
  void launch(const std::type_info& type, const void* args) override {
    ++host_calls;
    if (std::string(type.name()).find(skipped) == std::string::npos) cuda_.launch(type, args);
  }
  std::function<void()> capture(const std::function<void()>& launches) override {
    return [this, replay = cuda_.capture(launches)] { ++replays, replay(); };
  }
  std::vector<std::chrono::nanoseconds> time(const std::vector<NamedLaunch>& launches) override {
    return cuda_.time(launches);
  }

  int host_calls = 0, replays = 0;
  std::string skipped = "no kernel";

 private:
  Device& cuda_ = open_cuda();
};

// A small network that takes steps on a few rows.
struct SmallRun {
  static constexpr int64_t kBatch = 3;

  SmallRun(const std::string& architecture, Device* device)
      : network(untrained_model(architecture,
                                architecture == "ema-mamba" ? SettingValues{{"dropout", "0.2"}} : SettingValues{})),
        data(network, 8, true),
        optimizer(network.parameters(), architecture == "fluxnet" ? OptimizerKind::soap : OptimizerKind::adamw),
        step(network, data, optimizer, {kBatch, network.network().phase(1), 0.01, 5}, {nullptr, device}) {
    data.fill(rows_for(architecture, 8), 0);
  }

  void take(int64_t steps) {
    std::vector<StepInputs> inputs(steps, first_rows_step(network.network(), kBatch, 1e-3));
    for (StepInputs& one : inputs) {
      one.step = taken++;
      for (int64_t& row : one.rows) row = (row + 3 * one.step) % 8;
    }
    step.run(inputs);
  }

  LiveNetwork network;
  BatchTensors data;
  Optimizer optimizer;
  TrainingStep step;
  int64_t taken = 0;
};

double relative_distance(std::span<const float> a, std::span<const float> b) {
  const auto squared_difference = [](double x, double y) { return (x - y) * (x - y); };
  return std::sqrt(std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), squared_difference) /
                   std::inner_product(b.begin(), b.end(), b.begin(), 0.0));
}

class CudaTraining : public testing::TestWithParam<const char*> {};

TEST_P(CudaTraining, WholeStepsMatchTheCpu) {
  SmallRun cpu(GetParam(), nullptr), gpu(GetParam(), &open_cuda());
  cpu.take(3);
  gpu.take(3);
  for (int64_t i = 0; i < 3; ++i) {
    EXPECT_LT(relative_distance(gpu.step.terms(i), cpu.step.terms(i)), 1e-4);
    EXPECT_NEAR(gpu.step.gradient_norm(i), cpu.step.gradient_norm(i), 1e-4 * cpu.step.gradient_norm(i));
  }
  EXPECT_LT(relative_distance(gpu.step.gradient(), cpu.step.gradient()), 1e-4);
  EXPECT_LT(relative_distance(gpu.optimizer.tensors()["mean"].read(), cpu.optimizer.tensors()["mean"].read()), 1e-4);
  EXPECT_LT(relative_distance(gpu.network.parameters().all().read(), cpu.network.parameters().all().read()), 1e-4);
}

INSTANTIATE_TEST_SUITE_P(, CudaTraining,
                         testing::Values("ema-mamba", "sepi-tfpnet", "fluxnet", "fluxnet-bias", "fluxnet-loop", "mlp",
                                         "lstm", "gru", "tcn", "transformer", "mamba", "pinn", "hardcore"));

TEST(CudaDevice, RidgeIsFittedAndCheckedThere) {
  const FitOptions options{.architecture = "ridge", .settings = small_settings("ridge"), .check_device = true};
  const auto mean_error = [&](Device* device) {
    return fit_model({"test", synthesize(60, 16, 0)}, options, {nullptr, device}).validation.at("mape");
  };
  WatchedDevice device;
  EXPECT_NEAR(mean_error(&device), mean_error(nullptr), 0.01);
  device.skipped = "Gather";
  EXPECT_THROW(mean_error(&device), std::runtime_error);
}

TEST(CudaDevice, AStepIsOneLaunchAndTheDataStays) {
  WatchedDevice device;
  SmallRun run("ema-mamba", &device);
  run.take(2);
  device.host_calls = device.replays = 0;
  run.take(3);
  EXPECT_EQ(device.replays, 3);
  EXPECT_EQ(device.host_calls, 3);  // once for all: the table of inputs goes up, and its cursor comes down and goes up
}

TEST(CudaDevice, AnObservedStepIsTimedKernelByKernelAndChangesNoBit) {
  SmallRun plain("gru", &open_cuda()), observed("gru", &open_cuda());
  std::map<std::string, double> seconds;
  observed.step.plan().observe([&](std::span<const KernelRun> runs) {
    for (const KernelRun& run : runs) seconds[run.node->title()] += run.seconds();
  });
  plain.take(3);
  observed.take(3);
  EXPECT_GT(seconds["gru_backward in layers.0"], 0);
  EXPECT_EQ(as_vector(observed.network.parameters().all().read()), as_vector(plain.network.parameters().all().read()));
}

TEST(CudaDevice, TensorsFollowTheWork) {
  const Tensor x({2}, {1, 2});
  Graph on_gpu(Graph::Purpose::training, &open_cuda()), on_cpu;
  for (Graph* graph : {&on_gpu, &on_cpu}) {
    const Recording recording(*graph);
    assign(variable(x), variable(x) * (graph == &on_gpu ? 2 : 3));
  }
  Plan doubling(on_gpu, {}), tripling(on_cpu, {});
  doubling.run();
  tripling.run();
  doubling.run();
  x[0] += 1;
  doubling.run();
  EXPECT_THAT(as_vector(x.read()), ElementsAre(26, 48));
}

TEST(CudaDevice, CheckingNamesTheFirstNan) {
  Graph graph(Graph::Purpose::training, &open_cuda());
  const Recording recording(graph);
  const Var y = relu(log(input({2}, {1, -1})));
  EXPECT_THAT([&] { Plan(graph, {y}, nullptr, Plan::Mode::checking).run(); },
              ThrowsMessage<std::runtime_error>(testing::StartsWith("log: ")));
  EXPECT_THAT(values_of(max(y, 0)), ElementsAre(testing::IsNan()));
}

TEST(CudaDevice, RunningOutOfMemorySaysHowMuchWasNeeded) {
  EXPECT_THAT([] { open_cuda().allocate(int64_t{1} << 38); },
              ThrowsMessage<std::runtime_error>(HasSubstr("out of memory: 1048576 MB more are needed")));
  EXPECT_NE(open_cuda().allocate(1), nullptr);
}

TEST(CudaDevice, TheFirstBatchCheckCatchesAFaultyKernel) {
  const Model model = untrained_model("ema-mamba");
  const Rows rows = synthesize(2, 32, 0);
  WatchedDevice device;
  const auto disagree = [](const char* what) {
    return ThrowsMessage<std::runtime_error>(HasSubstr(std::string("disagree on the first batch's ") + what));
  };
  device.skipped = "AdamW";
  EXPECT_THAT([&] { check_training_on_device(model, rows, {nullptr, &device}); }, disagree("new weights"));
  device.skipped = "LayerNormBackward";
  EXPECT_THAT([&] { check_training_on_device(model, rows, {nullptr, &device}); }, disagree("gradient"));
  device.skipped = "LayerNorm";
  EXPECT_THAT([&] { check_prediction_on_device(model, rows, {nullptr, &device}); }, disagree("losses"));
}

using CudaCommands = ProgramTest;

TEST_F(CudaCommands, ModelsMoveBetweenDevices) {
  output_of("synth --out data.npz --rows 6 --points 16");
  const std::string train = "train data.npz --epochs 1 --batch 2 --set balance=true" + small("ema-mamba");
  EXPECT_THAT(run(train + " --out gpu").err, testing::AllOf(HasSubstr("computing on "), HasSubstr("wrote gpu")));
  output_of(train + " --out cpu --device cpu");
  const double expected = field(output_of("eval data.npz --json --model cpu --device cpu"), "mape");
  EXPECT_NEAR(field(output_of("eval data.npz --json --model gpu --device cpu"), "mape"), expected, 1e-3 * expected);
  EXPECT_NEAR(field(output_of("eval data.npz --json --model cpu --device cuda"), "mape"), expected, 1e-4 * expected);
}

TEST(CudaDevice, CheckpointsMoveBetweenDevices) {
  const TempFolder folder;
  const FitOptions options{
      .architecture = "ema-mamba", .settings = small_settings("ema-mamba"), .recipe = {3, 2, 1e-3, 0}, .validation = 0};
  // Each leg takes up the last one's checkpoint, and trains one epoch.
  const auto leg = [&](Device* device, bool last) {
    return fit_model({"test", synthesize(2, 16, 0)}, options, {nullptr, device}, [&](Trainer& trainer) {
      if (std::filesystem::exists(folder / "checkpoint")) trainer.restore(folder / "checkpoint");
      trainer.step();
      trainer.save(folder / "checkpoint");
      EXPECT_EQ(trainer.finished(), last);
    });
  };
  leg(nullptr, false);
  leg(&open_cuda(), false);
  EXPECT_LT(relative_distance(
                leg(nullptr, true).tensors.at("fusion.0.weight").values,
                fit_model({"test", synthesize(2, 16, 0)}, options, nullptr).tensors.at("fusion.0.weight").values),
            1e-4);
}

}  // namespace
}  // namespace fluxgrad
