// CUDA's memory, stream and graphs on the host. It refuses what the real runtime refuses: a copy with a side in the
// wrong place, and allocating or waiting during a capture.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's

struct CUgraph_st {
  std::vector<emulator::Work> nodes;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUevent_st {
  std::chrono::steady_clock::time_point reached;
};
struct CUstream_st {
  cudaGraph_t capture = nullptr;
};

namespace {

constexpr size_t kMemoryBytes = size_t{1} << 30;

CUstream_st the_stream;
size_t bytes_in_use = 0;

// Sizes by address. Never destroyed, since statics free device memory as they go.
std::map<const char*, size_t>& allocations() {
  static auto* const kAll = new std::map<const char*, size_t>;
  return *kAll;
}

}  // namespace

namespace emulator {

bool is_capturing() { return the_stream.capture != nullptr; }

bool is_on_device(const void* memory, size_t bytes) {
  const char* start = static_cast<const char*>(memory);
  auto found = allocations().upper_bound(start);
  if (found == allocations().begin()) return false;
  --found;
  return start + bytes <= found->first + found->second;
}

// Work on the default stream would escape both the order and the capture.
cudaError_t enqueue(cudaStream_t stream, Work work) {
  if (stream != &the_stream) return cudaErrorInvalidValue;
  is_capturing() ? stream->capture->nodes.push_back(std::move(work)) : work();
  return cudaSuccess;
}

}  // namespace emulator

const char* cudaGetErrorString(cudaError_t status) {
  constexpr const char* kTexts[] = {"no error", "invalid argument", "out of memory", "invalid configuration",
                                    "not allowed during a capture"};
  return kTexts[status];
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidValue; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"the CUDA emulator", 9, 0};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = kMemoryBytes - bytes_in_use;
  *total = kMemoryBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  if (emulator::is_capturing()) return cudaErrorStreamCaptureUnsupported;
  if (bytes > kMemoryBytes - bytes_in_use || posix_memalign(memory, 256, bytes) != 0) return cudaErrorMemoryAllocation;
  allocations()[static_cast<char*>(*memory)] = bytes;
  bytes_in_use += bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  const auto freed = allocations().extract(static_cast<char*>(memory));
  if (!freed || emulator::is_capturing()) std::abort();  // nobody would see a status
  bytes_in_use -= freed.mapped();
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  if (!emulator::is_on_device(memory, bytes)) return cudaErrorInvalidValue;
  return emulator::enqueue(stream, [=] { std::memset(memory, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  const bool upward = kind == cudaMemcpyHostToDevice;
  if (emulator::is_on_device(to, bytes) != upward || emulator::is_on_device(from, bytes) == upward)
    return cudaErrorInvalidValue;
  if (emulator::is_capturing()) return cudaErrorStreamCaptureUnsupported;
  return emulator::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = &the_stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return stream->capture ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return emulator::enqueue(stream, [event] { event->reached = std::chrono::steady_clock::now(); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  *milliseconds = std::chrono::duration<float, std::milli>(end->reached - start->reached).count();
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (stream->capture) return cudaErrorStreamCaptureUnsupported;
  stream->capture = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = stream->capture;
  stream->capture = nullptr;
  return *graph ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return emulator::enqueue(stream, [executable] {
    for (const emulator::Work& node : executable->nodes) node();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming)
