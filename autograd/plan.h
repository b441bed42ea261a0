#pragma once

#include <chrono>

#include "autograd/schedule.h"
#include "tensor/cpu/thread_pool.h"

namespace fluxgrad {

// When and where one kernel ran.
struct KernelRun {
  using Clock = std::chrono::steady_clock;

  const Node* node;
  int thread = 0;
  Clock::time_point start, end;

  double seconds() const { return std::chrono::duration<double>(end - start).count(); }
};

// A graph turned into lists of kernel calls over planned arenas, on the graph's device. A run allocates nothing, and
// gives the same bits on any number of threads. The graph and the pool must outlive the plan.
class Plan {
 public:
  // Checking gives every buffer an allocation of its own, keeps to one thread, and throws at the first op whose result
  // holds a NaN.
  enum class Mode { fast, checking };

  // Computes `outputs`, and makes every change to a variable that the graph records.
  Plan(const Graph& graph, const Vars& outputs, ThreadPool* pool = nullptr, Mode mode = Mode::fast);

  // On a device it does not wait for the work, and from the second run on the whole of it is one launch.
  void run();

  // One of the outputs, as of the last run. The first two need it dense, and allocate nothing.
  std::span<const float> values(Var output) const;
  float item(Var output) const { return values(output).front(); }
  Tensor copy(Var output) const;

  // From now on each run is timed, and ends by showing the observer its kernels, always in the same order. On a device
  // they are then launched one by one. Results stay the same.
  using Observer = std::function<void(std::span<const KernelRun>)>;
  void observe(Observer observer) { observer_ = std::move(observer); }

  int64_t arena_bytes() const;

 private:
  struct Step {
    const Node* node;
    std::vector<float*> pointers;                         // inputs, then outputs
    std::vector<std::pair<size_t, int64_t>> from_thread;  // pointers to set, as offsets into the thread's arena
    size_t index = 0;                                     // in the order of the schedule
  };
  using Task = std::vector<Step>;
  using Stage = std::vector<Task>;

  float* new_arena(int64_t size);
  float* address(const Tensor& tensor) const { return device_ ? tensor.on(*device_) : tensor.data(); }
  Step bind(const Node& node);
  // The tensor that holds a leaf or an output, and where in it the buffer starts. Empty for any other buffer.
  std::pair<Tensor, int64_t> holder(const Buffer* buffer) const;
  const float* output_start(Var output) const;
  void run_stages();
  void run_timed_on_device();
  void run_step(Step& step, int thread) const;
  void check(const Node& node) const;

  Device* device_;
  ThreadPool* pool_;
  Mode mode_;
  MemoryMap memory_;
  std::vector<std::shared_ptr<float>> arenas_;
  float* shared_arena_;
  std::vector<float*> thread_arenas_;
  std::vector<Tensor> blocks_;
  std::map<const Buffer*, Tensor> variables_, changed_;
  std::vector<Stage> stages_;
  bool has_run_ = false;
  std::function<void()> replay_;
  Observer observer_;
  std::vector<KernelRun> runs_;
};

// Plans and runs the current graph once, for a look at one value.
Tensor evaluate(Var x);

}  // namespace fluxgrad
