#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "models/architectures.h"
#include "physics/synthetic.h"
#include "tensor/cpu/processor.h"
#include "train/step.h"

namespace fluxgrad {

// A model and one batch, as a timing program's arguments ask for them.
struct Benchmark {
  static constexpr const char* kUsage = "ARCH POINTS BATCH THREADS SECONDS cpu|cuda|INSTRUCTION_SET [SETTING=VALUE...]";

  explicit Benchmark(const std::vector<std::string>& args)
      : seconds(std::stod(args.at(4))),
        pool(std::stoi(args.at(3))),
        compute(&pool, open(args.at(5))),
        rows(synthesize(std::stoi(args.at(2)), std::stoi(args.at(1)), 0)),
        takes_steps(find_architecture(args.at(0)).has_epochs()),
        network(std::make_shared<LiveNetwork>(as_the_twin(args, rows.points), 0)),
        data(*network, rows.size(), true),
        optimizer(network->parameters()),
        inputs(first_rows_step(network->network(), rows.size(), 1e-4)) {
    network->network().fit_fixed(rows);
    data.fill(rows, 0);
    step.emplace(*network, data, optimizer, StepOptions{rows.size(), network->network().phase(1), 0.01, 0}, compute);
  }

  void take_step() {
    step->run({&inputs, 1});
    step->gradient_norm(0);  // waits for a device
    ++inputs.step;
  }

  static Model as_the_twin(const std::vector<std::string>& args, int64_t points) {
    Model model{.architecture = args.at(0), .points = points};
    if (model.architecture == "ema-mamba") model.settings["dropout"] = "0.1";
    for (const std::string& setting : std::span(args).subspan(6)) {
      const size_t equals = setting.find('=');
      model.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    return model;
  }

  static Device* open(const std::string& target) {
    if (target == "cuda") return &open_cuda();
    if (target != "cpu") use_instruction_set(target);
    return nullptr;
  }

  static int main(int argc, char** argv, void (*measure)(Benchmark&)) try {
    Benchmark benchmark({argv + 1, argv + argc});
    measure(benchmark);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nusage: %s %s\n", error.what(), argv[0], kUsage);
    return 2;
  }

  double seconds;
  ThreadPool pool;
  Compute compute;
  Rows rows;
  bool takes_steps;
  std::shared_ptr<LiveNetwork> network;
  BatchTensors data;
  Optimizer optimizer;
  StepInputs inputs;
  std::optional<TrainingStep> step;
};

}  // namespace fluxgrad
