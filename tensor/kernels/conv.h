#pragma once

#include "tensor/kernels/formula.h"
#include "tensor/kernels/matrix.h"

namespace fluxgrad::kernels {

// A convolution over time that keeps the length. Tap j of step t reads x[t - lead + j dilation].
struct ConvSizes {
  int64_t sequences, length, inputs, outputs, taps, dilation, lead;
  bool circular;  // past either end lies the other end, not zeros

  constexpr int64_t span() const { return (taps - 1) * dilation; }
  constexpr int64_t depth() const { return taps * inputs; }
  constexpr int64_t padded_size() const { return (length + span()) * inputs; }
  // On the CPU, dilated taps of few channels are first copied side by side.
  constexpr bool joins_taps() const { return dilation > 1 && inputs <= kMaxLanes; }
  // On the CPU, a narrow one may be computed transposed.
  static constexpr int64_t kNarrowDepth = 128;
  constexpr bool is_narrow() const { return outputs < kMaxLanes && depth() <= kNarrowDepth; }
  // The padded sequence, and its joined taps or its transpose.
  constexpr int64_t scratch_size() const {
    return padded_size() * (is_narrow() ? 2 : 1) + (joins_taps() ? length * depth() + kMaxLanes : 0);
  }
  // The step that supplies time t, which may lie outside the sequence; -1 for zeros.
  constexpr int64_t source(int64_t t) const {
    if (t >= 0 && t < length) return t;
    return circular ? (t % length + length) % length : -1;
  }
};

template <class T>
struct Conv {
  ConvSizes sizes;
  const T* x;       // [sequences, length, inputs]
  const T* weight;  // [taps, inputs, outputs]
  const T* bias;    // optional
  Formula activation;
  T* out;             // [sequences, length, outputs]
  T* pre_activation;  // optional
  T* scratch;
};

// The gradient of x needs no kernel of its own: it is a Conv of the gradient with the taps reversed.
template <class T>
struct ConvWeightGradient {
  ConvSizes sizes;
  const T *x, *grad;
  T* weight_grad;
  T* scratch;
};

// Max pooling is a Reduce over the middle of x[windows, window, channels]. The first of equals takes the gradient.
template <class T>
struct MaxPoolBackward {
  int64_t windows, window, channels;
  const T *x, *max, *grad;
  T* x_grad;
};

void run(const Conv<float>& args);
void run(const Conv<double>& args);
void run(const ConvWeightGradient<float>& args);
void run(const ConvWeightGradient<double>& args);
void run(const MaxPoolBackward<float>& args);
void run(const MaxPoolBackward<double>& args);

}  // namespace fluxgrad::kernels
