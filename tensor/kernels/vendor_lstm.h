#pragma once

#include <cstdint>

namespace fluxgrad::kernels {

// The op table's lstm_layer from a device's vendor, for the ladder. No op uses it, and the CPU has none.
// The vendor keeps weights and their gradients in a layout of its own, one set for each of the sizes. Moving them is a
// step apart, so that it is not timed: a user of that library would leave them there.
enum class VendorLstmStep { take_weights, forward, forward_and_backward, give_weight_grads };

struct LstmLayerSizes {
  int64_t rows, length, inputs, width;
};

// The gates are in the order of recurrent.h.
template <class T>
struct LstmLayerOperands {
  T* x;             // [rows, length, inputs]
  T* input_weight;  // [4 width, inputs]
  T* state_weight;  // [4 width, width]
  T* bias;          // [4 width]
};

template <class T>
struct VendorLstm {
  VendorLstmStep step;
  LstmLayerSizes sizes;
  LstmLayerOperands<T> values, grads;
  T* h;  // [rows, length, width]
  const T* h_grad;
};

}  // namespace fluxgrad::kernels
