#pragma once

#include <map>
#include <string>

#include "autograd/graph.h"
#include "tensor/random.h"

namespace fluxgrad {

// Fills a new parameter.
using Init = std::function<void(const Tensor&, Random)>;

Init init_constant(float value);
Init init_uniform(float bound);
// PyTorch's default for a layer's weight and bias.
Init init_for_fan_in(int64_t fan_in);

// A layer's handle to one of its tensors. It turns into a Var of the graph being recorded. It may be empty.
class Parameter {
 public:
  Parameter() = default;
  explicit Parameter(const Tensor* tensor) : tensor_(tensor) {}

  operator Var() const { return tensor_ ? Graph::current().parameter(*tensor_) : Var(); }
  const Tensor& tensor() const { return *tensor_; }

 private:
  const Tensor* tensor_ = nullptr;
};

// A model's tensors, by name. Layers declare them; allocate() then puts them all in one flat buffer, the trained ones
// first, so that an optimizer needs one kernel for the lot.
class Parameters {
 public:
  struct Entry {
    Shape shape;
    Init init;
    bool trained;
    Tensor tensor;
  };

  Parameters() = default;
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  Parameter declare(const std::string& name, Shape shape, Init init, bool trained);
  void allocate();
  // A tensor's values depend on the seed and its name alone.
  void initialize(uint64_t seed);

  const std::map<std::string, Entry>& entries() const { return entries_; }
  const Tensor& all() const { return all_; }
  const Tensor& trained() const { return trained_; }
  // The trained tensors, in the order in which they lie in trained().
  Vars trained_vars() const;

 private:
  std::map<std::string, Entry> entries_;
  std::vector<Entry*> order_;
  Tensor all_, trained_;
};

// A place in a model's tree of names: scope / "blocks" / 0 declares its tensors as "blocks.0.NAME".
class Scope {
 public:
  explicit Scope(Parameters& parameters) : parameters_(&parameters) {}

  Scope operator/(const std::string& name) const;
  Scope operator/(int64_t index) const { return *this / std::to_string(index); }

  // Such as "blocks.0".
  std::string name() const { return prefix_.substr(0, prefix_.size() - 1); }

  Parameter parameter(const std::string& name, Shape shape, Init init) const;
  // Saved with the model, but left alone by optimizers.
  Parameter fixed(const std::string& name, Shape shape) const;

 private:
  Parameters* parameters_;
  std::string prefix_;
};

}  // namespace fluxgrad
