#include "autograd/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "tensor/cpu/processor.h"

namespace fluxgrad {

Plan::Plan(const Graph& graph, const Vars& outputs, ThreadPool* pool, Mode mode)
    : device_(graph.device()), pool_(mode == Mode::fast && !device_ ? pool : nullptr), mode_(mode) {
  const std::vector<const Node*> steps = schedule(graph, outputs);
  memory_ = map_memory(steps, outputs, mode == Mode::fast);
  shared_arena_ = new_arena(memory_.shared_size);
  for (const int64_t size : memory_.block_sizes) blocks_.emplace_back(Shape{size});

  const Node* previous = nullptr;
  size_t most_tasks = 1;
  for (const Node* node : steps) {
    if (!previous || previous->place.stage != node->place.stage) stages_.emplace_back();
    if (!previous || previous->place != node->place) stages_.back().emplace_back();
    stages_.back().back().push_back(bind(*node));
    runs_.push_back({node});
    most_tasks = std::max(most_tasks, stages_.back().size());
    previous = node;
  }
  const int threads = pool_ && most_tasks > 1 ? pool_->threads() : 1;
  for (int thread = 0; thread < threads; ++thread) thread_arenas_.push_back(new_arena(memory_.thread_size));
}

float* Plan::new_arena(int64_t size) {
  if (size == 0) return nullptr;
  return arenas_.emplace_back(device_ ? device_->allocate(size) : allocate_on_host(size)).get();
}

std::pair<Tensor, int64_t> Plan::holder(const Buffer* buffer) const {
  const auto found = memory_.locations.find(buffer);
  if (found == memory_.locations.end() || found->second.home != MemoryMap::Home::block) return {buffer->leaf, 0};
  return {blocks_[found->second.block], found->second.offset};
}

Plan::Step Plan::bind(const Node& node) {
  Step step{.node = &node, .index = runs_.size()};
  for (const Vars* vars : {&node.inputs, &node.outputs}) {
    for (const Var x : *vars) {
      float*& pointer = step.pointers.emplace_back();
      if (!x) continue;
      const Buffer* buffer = x.value()->buffer;
      if (const auto [tensor, start] = holder(buffer); tensor) {
        pointer = address(tensor) + start + x.layout().offset;
        if (buffer->leaf && !buffer->constant) variables_[buffer] = tensor;
        if (device_ && vars == &node.outputs) changed_[buffer] = tensor;
      } else if (const auto found = memory_.locations.find(buffer); found != memory_.locations.end()) {
        const int64_t offset = found->second.offset + x.layout().offset;
        if (found->second.home == MemoryMap::Home::shared) {
          pointer = shared_arena_ + offset;
        } else {
          step.from_thread.emplace_back(step.pointers.size() - 1, offset);
        }
      }
    }
  }
  return step;
}

void Plan::run() {
  for (const auto& [buffer, tensor] : variables_) address(tensor);  // brings the newest values to this side
  if (device_ && observer_) {
    run_timed_on_device();
  } else if (device_ && mode_ == Mode::fast && std::exchange(has_run_, true)) {
    if (!replay_) replay_ = device_->capture([this] { run_stages(); });
    replay_();
  } else {
    run_stages();
  }
  for (const auto& [buffer, tensor] : changed_) tensor.mark_changed_on_device();
  if (observer_) observer_(runs_);
}

void Plan::run_stages() {
  for (Stage& stage : stages_) {
    run_tasks(pool_, std::ssize(stage), [&](int64_t task, int thread) {
      const FlushDenormals flush;
      auto last = observer_ ? KernelRun::Clock::now() : KernelRun::Clock::time_point();
      for (Step& step : stage[task]) {
        run_step(step, thread);
        if (observer_) {
          const auto start = std::exchange(last, KernelRun::Clock::now());
          runs_[step.index] = {step.node, thread, start, last};
        }
        if (mode_ == Mode::checking) check(*step.node);
      }
    });
  }
}

void Plan::run_timed_on_device() {
  std::vector<NamedLaunch> launches;
  for (Stage& stage : stages_) {
    for (Task& task : stage) {
      for (Step& step : task) launches.push_back({step.node->title(), [this, &step] { run_step(step, 0); }});
    }
  }
  auto last = KernelRun::Clock::now();
  const std::vector<std::chrono::nanoseconds> times = device_->time(launches);
  for (size_t i = 0; i < runs_.size(); ++i) {
    runs_[i].start = last;
    runs_[i].end = last += times[i];
  }
}

void Plan::run_step(Step& step, int thread) const {
  for (const auto& [index, offset] : step.from_thread) step.pointers[index] = thread_arenas_[thread] + offset;
  const std::span<float* const> pointers = step.pointers;
  const size_t inputs = step.node->inputs.size();
  step.node->kernel(Call<float>{pointers.first(inputs), pointers.subspan(inputs), device_});
}

void Plan::check(const Node& node) const {
  for (const Var output : node.outputs) {
    const Tensor tensor = holder(output.value()->buffer).first;
    if (!tensor) continue;
    if (device_) tensor.mark_changed_on_device();
    const Tensor result = copy(output);
    if (std::any_of(result.values().begin(), result.values().end(), [](float x) { return std::isnan(x); })) {
      throw std::runtime_error(fmt::format("{}: node {} is the first with a NaN in its result {}", node.name, node.id,
                                           to_string(output.shape())));
    }
  }
}

const float* Plan::output_start(Var output) const {
  const auto [tensor, start] = holder(output.value()->buffer);
  if (!tensor) throw std::invalid_argument("plan: the value is not among the outputs");
  return tensor.read().data() + start;
}

std::span<const float> Plan::values(Var output) const {
  if (!output.layout().is_dense()) throw std::invalid_argument("plan: values() needs a contiguous output");
  return {output_start(output) + output.layout().offset, static_cast<size_t>(output.size())};
}

Tensor Plan::copy(Var output) const {
  const float* start = output_start(output);
  Tensor result(output.shape());
  for (int64_t i = 0; i < result.size(); ++i) result[i] = start[output.layout().position(i)];
  return result;
}

int64_t Plan::arena_bytes() const {
  int64_t floats = memory_.shared_size + std::ssize(thread_arenas_) * memory_.thread_size;
  for (const int64_t size : memory_.block_sizes) floats += size;
  return floats * int64_t{sizeof(float)};
}

Tensor evaluate(Var x) {
  Plan plan(Graph::current(), {x});
  plan.run();
  return plan.copy(x);
}

}  // namespace fluxgrad
