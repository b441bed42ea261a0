#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "autograd/var.h"
#include "tensor/kernels/work.h"
#include "tensor/tensor.h"

namespace fluxgrad {

// Memory that values are views of. A leaf owns its memory; for the others a plan finds room.
struct Buffer {
  int64_t size = 0;
  Tensor leaf;
  bool constant = false;
  bool optional = false;      // left out, as a null pointer, when nothing reads it
  int written_in_stage = -1;  // of a leaf: when it was last changed in place
  Buffer* host = nullptr;     // a concatenation that this buffer is placed inside, to save the copy
  int64_t host_offset = 0;
};

// What an op's kernel function gets: where each operand starts, or null for an absent one.
template <class T>
struct Call {
  std::span<T*const> inputs, outputs;
  Device* device = nullptr;

  const T* in(size_t index) const { return inputs[index]; }
  T* out(size_t index = 0) const { return outputs[index]; }
  T* scratch() const { return outputs.back(); }

  // Every kernel starts here, so this is the one place that knows about back ends.
  template <class Args>
  void launch(const Args& args) const {
    device ? device->launch(typeid(Args), &args) : run(args);
  }
};

// One generic function, held for float (the tuned kernels) and for double (the references).
class Kernel {
 public:
  Kernel() = default;
  template <class Function>
  requires std::is_invocable_v<Function, Call<float>> &&
      (!std::is_same_v<Function, Kernel>)Kernel(const Function& function)
      : tuned_(function), reference_(function) {}

  explicit operator bool() const { return tuned_ != nullptr; }
  void operator()(Call<float> call) const { tuned_(call); }
  void operator()(Call<double> call) const { reference_(call); }

 private:
  std::function<void(Call<float>)> tuned_;
  std::function<void(Call<double>)> reference_;
};

// What a gradient rule gets.
struct Backward {
  Var grad;    // of the first output
  Vars grads;  // of each output; empty where nothing depends on it
  Vars outputs;
};

// Records and returns the gradient of each input. It may leave the last ones out, or any one empty, for zero.
// It need not ask which are wanted: a plan drops what nothing reads.
using GradientRule = std::function<Vars(const Backward&)>;

// The rule of an op whose result is constant almost everywhere.
inline Vars no_gradient(const Backward& /*unused*/) { return {}; }

// Stages run in order. The tasks of one stage may run at the same time.
struct Place {
  int stage = 0, task = 0;
  bool operator==(const Place&) const = default;
};

struct Node {
  int64_t id = 0;  // the order of recording
  std::string name;
  Vars inputs, outputs;
  Kernel kernel;  // none for a view, or once the outputs are constants
  GradientRule gradient;
  Place place;
  bool writes_leaves = false;
  kernels::Work work;
  std::string_view layer;  // see InLayer; empty outside any
  bool backward = false;   // recorded by a gradient rule

  // Its name and its layer's, for people.
  std::string title() const { return layer.empty() ? name : name + " in " + std::string(layer); }
};

}  // namespace fluxgrad
