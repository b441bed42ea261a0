// The Device that the plug-in gives the program: memory, the one stream, CUDA Graphs, timing, and the table of kernels.
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <map>
#include <stdexcept>
#include <vector>

#include "tensor/cuda/context.cuh"
#include "tensor/device.h"

namespace fluxgrad::kernels::cuda {
namespace {

std::map<std::string, Launcher, std::less<>>& launchers() {
  static std::map<std::string, Launcher, std::less<>> table;
  return table;
}

// FLUXGRAD_GPU counts around, so that MPI's ranks may outnumber the GPUs.
int chosen_gpu() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "finding a GPU");
  if (count == 0) fail("finding a GPU", "there is none");
  const char* wanted = std::getenv("FLUXGRAD_GPU");
  return wanted ? static_cast<int>(std::strtoul(wanted, nullptr, 10) % count) : 0;
}

class CudaDevice : public Device {
 public:
  CudaDevice() {
    const int gpu = chosen_gpu();
    check(cudaSetDevice(gpu), "cudaSetDevice");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu), "finding a GPU");
    name_ = properties.name;
    if (10 * properties.major + properties.minor < 75) fail("finding a GPU", name_ + " is older than sm_75");
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  }

  std::string name() const override { return name_; }
  cudaStream_t stream() const { return stream_; }

  std::shared_ptr<float> allocate(int64_t count) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, count * sizeof(float));
    if (status == cudaErrorMemoryAllocation) out_of_memory(count * sizeof(float));
    check(status, "cudaMalloc");
    // A failure to free has nowhere to go, and the next call reports what caused it.
    std::shared_ptr<float> owner(static_cast<float*>(memory),
                                 [](float* values) { static_cast<void>(cudaFree(values)); });
    check(cudaMemsetAsync(memory, 0, count * sizeof(float), stream_), "cudaMemsetAsync");
    return owner;
  }

  // Pageable memory is staged before the call returns, so the caller may change it at once.
  void upload(const float* from, int64_t count, float* to) override {
    check(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyHostToDevice, stream_), "copying to the GPU");
  }

  void download(const float* from, int64_t count, float* to) override {
    check(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDeviceToHost, stream_), "copying from the GPU");
    finish();
  }

  void finish() override { check(cudaStreamSynchronize(stream_), "waiting for the GPU"); }

  void launch(const std::type_info& type, const void* args) override {
    const auto found = launchers().find(type.name());
    if (found == launchers().end()) fail(type.name(), "the plug-in has no such kernel; rebuild it");
    found->second(args);
  }

  std::function<void()> capture(const std::function<void()>& launches) override {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
    std::exception_ptr error;
    try {
      launches();
    } catch (...) {
      error = std::current_exception();  // the stream must leave capture either way
    }
    cudaGraph_t recorded = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_, &recorded);
    const std::shared_ptr<CUgraph_st> graph(recorded,
                                            [](cudaGraph_t old) { static_cast<void>(old && cudaGraphDestroy(old)); });
    if (error) std::rethrow_exception(error);
    check(status, "cudaStreamEndCapture");

    cudaGraphExec_t instantiated = nullptr;
    check(cudaGraphInstantiate(&instantiated, graph.get(), 0), "cudaGraphInstantiate");
    const std::shared_ptr<CUgraphExec_st> executable(instantiated, cudaGraphExecDestroy);
    return [this, executable] { check(cudaGraphLaunch(executable.get(), stream_), "cudaGraphLaunch"); };
  }

  std::vector<std::chrono::nanoseconds> time(const std::vector<NamedLaunch>& launches) override {
    while (events_.size() <= launches.size()) check(cudaEventCreate(&events_.emplace_back()), "cudaEventCreate");
    check(cudaEventRecord(events_[0], stream_), "cudaEventRecord");
    for (size_t i = 0; i < launches.size(); ++i) {
      nvtxRangePushA(launches[i].name.c_str());
      launches[i].launch();
      nvtxRangePop();
      check(cudaEventRecord(events_[i + 1], stream_), "cudaEventRecord");
    }
    finish();
    std::vector<std::chrono::nanoseconds> times;
    for (size_t i = 0; i < launches.size(); ++i) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[i], events_[i + 1]), "cudaEventElapsedTime");
      times.emplace_back(static_cast<int64_t>(1e6 * milliseconds));
    }
    return times;
  }

 private:
  [[noreturn]] static void out_of_memory(size_t bytes) {
    static_cast<void>(cudaGetLastError());  // or the next launch would report it again
    size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    const auto megabytes = [](size_t size) { return std::to_string(divide_up(size, 1 << 20)) + " MB"; };
    throw std::runtime_error("the GPU is out of memory: " + megabytes(bytes) + " more are needed, and " +
                             megabytes(free) + " of " + megabytes(total) +
                             " are free; try a smaller --batch, or --device cpu");
  }

  std::string name_;
  cudaStream_t stream_ = nullptr;
  std::vector<cudaEvent_t> events_;
};

// Never destroyed: tensors may outlive any static, and the runtime may be gone before either.
CudaDevice& device() {
  static auto* const kDevice = new CudaDevice;
  return *kDevice;
}

// For each piece that can be out at once, an allocation of every size asked for, rounded up to a power of two.
// Captured graphs hold their addresses, so none is ever freed.
struct Pieces {
  std::vector<std::map<int64_t, std::shared_ptr<float>>> by_place;
  size_t out = 0;
};

Pieces& pieces() {
  static auto* const kPieces = new Pieces;
  return *kPieces;
}

}  // namespace

cudaStream_t stream() { return device().stream(); }

void fail(const char* call, const std::string& why) {
  throw std::runtime_error(std::string("CUDA failed at ") + call + ": " + why);
}

void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) fail(call, cudaGetErrorString(status));
}

Workspace::Workspace() : first_piece_(pieces().out) {}
Workspace::~Workspace() { pieces().out = first_piece_; }

float* Workspace::take(int64_t count) {
  Pieces& all = pieces();
  if (all.out == all.by_place.size()) all.by_place.emplace_back();
  int64_t size = 1;
  while (size < count) size *= 2;
  std::shared_ptr<float>& piece = all.by_place[all.out++][size];
  if (!piece) piece = device().allocate(size);
  return piece.get();
}

bool register_kernel(const std::type_info& type, Launcher launcher) {
  return launchers().emplace(type.name(), launcher).second;
}

}  // namespace fluxgrad::kernels::cuda

extern "C" __attribute__((visibility("default"))) fluxgrad::Device* fluxgrad_open_cuda() {
  return &fluxgrad::kernels::cuda::device();
}
