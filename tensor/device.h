#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace fluxgrad {

struct NamedLaunch {
  std::string name;
  std::function<void()> launch;
};

// A processor with memory of its own. Its work runs in the order given, and only download() and finish() wait for it.
// It lives as long as the process, and is for one caller at a time.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;

  // Of zeros. Throws, with how much was needed, if there is no room.
  virtual std::shared_ptr<float> allocate(int64_t count) = 0;
  virtual void upload(const float* from, int64_t count, float* to) = 0;
  virtual void download(const float* from, int64_t count, float* to) = 0;
  virtual void finish() = 0;

  // `args` is one of the structs in tensor/kernels/, and its type selects the kernel. So a new op changes nothing here.
  virtual void launch(const std::type_info& type, const void* args) = 0;

  // A function that repeats the launches that `launches` makes, at far less cost. They must have run once before,
  // since a kernel may allocate on its first run.
  virtual std::function<void()> capture(const std::function<void()>& launches) = 0;

  // Makes the launches in turn, each in a range of its name for the vendor's profiler, and waits for them. Returns how
  // long the device took from the end of one to the end of the next.
  virtual std::vector<std::chrono::nanoseconds> time(const std::vector<NamedLaunch>& launches) = 0;
};

// Whether there is any sign of a GPU. It is quick where there is none.
bool has_cuda_driver();

// Loads the CUDA plug-in: the file that FLUXGRAD_CUDA_PLUGIN names, or else the one at plugin_path().
// Throws, with what is missing.
Device& open_cuda();

}  // namespace fluxgrad
