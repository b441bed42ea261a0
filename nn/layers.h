#pragma once

#include "autograd/ops.h"
#include "nn/parameters.h"

// The basic layers. Their tensors have the names, shapes and first values of PyTorch's. Each labels what it records
// with the name of its scope.

namespace fluxgrad {

struct Linear {
  enum class Bias { with, without };

  Linear(const Scope& scope, int64_t inputs, int64_t outputs, Bias has_bias = Bias::with);
  Linear(const Scope& scope, int64_t inputs, int64_t outputs, const Init& init, Bias has_bias = Bias::with);
  Var operator()(Var x, Activation activation = Activation::none) const;
  // residual + (*this)(x), in one kernel.
  Var added_to(Var residual, Var x) const;

  std::string name;
  Parameter weight, bias;
};

struct LayerNorm {
  LayerNorm(const Scope& scope, int64_t width);
  Var operator()(Var x, Var residual = {}) const;

  std::string name;
  Parameter gain, bias;
};

// Linear layers through `widths`, with the activation between them. They are numbered 0, 2, 4, as in an nn.Sequential.
class Mlp {
 public:
  Mlp(const Scope& scope, const std::vector<int64_t>& widths, Activation activation);
  Var operator()(Var x) const;

 private:
  std::vector<Linear> layers_;
  Activation activation_;
};

class Conv1d {
 public:
  Conv1d(const Scope& scope, int64_t inputs, int64_t outputs, int64_t taps, ConvOptions options = {});
  Var operator()(Var x) const;

 private:
  std::string name_;
  Parameter weight_, bias_;
  ConvOptions options_;
};

// A learned vector for each of `entries` even steps from `low` to `high`. Between them it interpolates, so that the
// result is continuous in x [rows, 1]; beyond them it holds the end's.
class Codebook {
 public:
  Codebook(const Scope& scope, int64_t entries, int64_t width, double low, double high);
  Var operator()(Var x) const;

 private:
  std::string name_;
  Parameter codes_;
  int64_t entries_;
  double low_, high_;
};

// [count]: 0, 1, 2 and so on.
Var arange(int64_t count);

}  // namespace fluxgrad
