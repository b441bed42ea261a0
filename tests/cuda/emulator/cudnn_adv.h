#pragma once

// Stands in for cuDNN's LSTM: one layer, from zero states, over whole sequences. It refuses descriptors that disagree,
// a padded layout that was not enabled, arrays that are off the device or too small, and backward calls out of order.
// NOLINTBEGIN(readability-identifier-naming): the names are cuDNN's

#include <cudnn_lstm_arithmetic.h>
#include <cudnn_ops.h>

#include <cstring>
#include <utility>

enum cudnnRNNAlgo_t { CUDNN_RNN_ALGO_STANDARD };
enum cudnnRNNMode_t { CUDNN_LSTM };
enum cudnnRNNBiasMode_t { CUDNN_RNN_SINGLE_INP_BIAS };
enum cudnnDirectionMode_t { CUDNN_UNIDIRECTIONAL };
enum cudnnRNNInputMode_t { CUDNN_LINEAR_INPUT };
enum cudnnRNNDataLayout_t { CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED };
enum cudnnForwardMode_t { CUDNN_FWD_MODE_INFERENCE, CUDNN_FWD_MODE_TRAINING };
enum cudnnWgradMode_t { CUDNN_WGRAD_MODE_ADD };  // cuDNN's RNNs refuse the other
constexpr uint32_t CUDNN_RNN_PADDED_IO_ENABLED = 1;

namespace emulator {

struct Dropout {
  bool is_set;
};

struct Sequences {
  int64_t rows, length, channels;

  bool operator==(const Sequences&) const = default;
  bool fit_in(const void* values) const { return is_on_device(values, rows * length * channels * sizeof(float)); }
};

struct Space {
  size_t bytes;
  const void* start;

  bool holds(size_t needed) const { return bytes >= needed && (needed == 0 || is_on_device(start, bytes)); }
};

// The arguments that the three passes share.
struct RnnCall {
  const int32_t* lengths;
  Sequences x, y;
  Image state;
  Space weights, work, reserve;
};

struct Rnn {
  LstmLayer layer;
  bool takes_padding;
  const Dropout* dropout;  // kept, as cuDNN keeps it, or it would count as a leak
  // The reserve space that is ready for each backward call.
  const void *for_data, *for_weights;

  LstmPass pass_over(const Sequences& x) const { return {layer, x.rows, x.length}; }
  bool takes(const Sequences& x) const { return takes_padding && x.channels == layer.inputs; }

  // Inference keeps its tape in the work space. The odd sizes catch a caller that rounds down.
  size_t work_bytes(cudnnForwardMode_t mode, const Sequences& x) const {
    return mode == CUDNN_FWD_MODE_INFERENCE ? pass_over(x).tape_bytes() + 1 : 1025;
  }
  size_t reserve_bytes(cudnnForwardMode_t mode, const Sequences& x) const {
    return mode == CUDNN_FWD_MODE_INFERENCE ? 0 : pass_over(x).tape_bytes() + 1;
  }

  bool takes(cudnnForwardMode_t mode, const RnnCall& call) const {
    const Sequences& x = call.x;
    return takes(x) && call.y == Sequences{x.rows, x.length, layer.width} &&
           call.state == Image{1, x.rows, layer.width} && is_on_device(call.lengths, x.rows * sizeof(int32_t)) &&
           std::count(call.lengths, call.lengths + x.rows, x.length) == x.rows &&
           call.weights.holds(layer.weight_bytes()) && call.work.holds(work_bytes(mode, x)) &&
           call.reserve.holds(reserve_bytes(mode, x));
  }
};

inline const float* floats(const void* values) { return static_cast<const float*>(values); }
inline float* floats(void* values) { return static_cast<float*>(values); }

}  // namespace emulator

using cudnnDropoutDescriptor_t = emulator::Dropout*;
using cudnnRNNDescriptor_t = emulator::Rnn*;
using cudnnRNNDataDescriptor_t = emulator::Sequences*;

constexpr auto cudnnCreateDropoutDescriptor = emulator::create<emulator::Dropout>;
constexpr auto cudnnCreateRNNDescriptor = emulator::create<emulator::Rnn>;
constexpr auto cudnnCreateRNNDataDescriptor = emulator::create<emulator::Sequences>;

inline cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t dropout, cudnnHandle_t handle, float rate,
                                               void* /*states*/, size_t /*bytes*/, unsigned long long /*seed*/) {
  dropout->is_set = true;
  return emulator::cudnn_status(handle && rate == 0);
}

inline cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t rnn, cudnnRNNAlgo_t /*algorithm*/,
                                              cudnnRNNMode_t /*cell*/, cudnnRNNBiasMode_t /*bias*/,
                                              cudnnDirectionMode_t /*direction*/, cudnnRNNInputMode_t /*input*/,
                                              cudnnDataType_t /*type*/, cudnnDataType_t /*precision*/,
                                              cudnnMathType_t /*math*/, int32_t inputs, int32_t width,
                                              int32_t projection, int32_t layers, cudnnDropoutDescriptor_t dropout,
                                              uint32_t flags) {
  *rnn = {{inputs, width}, flags == CUDNN_RNN_PADDED_IO_ENABLED, dropout, nullptr, nullptr};
  return emulator::cudnn_status(inputs > 0 && width > 0 && projection == width && layers == 1 &&
                                (!dropout || dropout->is_set) && flags <= CUDNN_RNN_PADDED_IO_ENABLED);
}

inline cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t sequences, cudnnDataType_t /*type*/,
                                               cudnnRNNDataLayout_t /*layout*/, int length, int rows, int channels,
                                               const int lengths[], void* /*padding*/) {
  *sequences = {rows, length, channels};
  return emulator::cudnn_status(length > 0 && rows > 0 && channels > 0 && !emulator::is_on_device(lengths, 1) &&
                                std::count(lengths, lengths + rows, length) == rows);
}

inline cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn, size_t* bytes) {
  *bytes = rnn->layer.weight_bytes();
  return emulator::cudnn_status(*bytes > 0);
}

inline cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn,
                                               cudnnForwardMode_t mode, cudnnRNNDataDescriptor_t x, size_t* work_bytes,
                                               size_t* reserve_bytes) {
  *work_bytes = rnn->work_bytes(mode, *x);
  *reserve_bytes = rnn->reserve_bytes(mode, *x);
  return emulator::cudnn_status(rnn->takes(*x));
}

inline cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t /*handle*/, cudnnRNNDescriptor_t rnn, int32_t layer_index,
                                             size_t bytes, const void* weights, int32_t id,
                                             cudnnTensorDescriptor_t matrix_sizes, void** matrix,
                                             cudnnTensorDescriptor_t bias_sizes, void** bias) {
  using emulator::LstmLayer;
  const LstmLayer& layer = rnn->layer;
  if (layer_index != 0 || id < 0 || id >= LstmLayer::kMatrices ||
      !emulator::Space{bytes, weights}.holds(layer.weight_bytes())) {
    return CUDNN_STATUS_BAD_PARAM;
  }
  auto* start = const_cast<float*>(emulator::floats(weights));
  const bool of_input = id < LstmLayer::gates;
  *matrix_sizes = {1, layer.width, of_input ? layer.inputs : layer.width};
  *matrix = start + layer.matrix_at(id);
  *bias_sizes = of_input ? emulator::Image{1, layer.width, 1} : emulator::Image{};
  *bias = of_input ? start + layer.bias_at(id) : nullptr;
  return CUDNN_STATUS_SUCCESS;
}

// States and their gradients are typed so that only null will do.
inline cudnnStatus_t cudnnRNNForward(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, cudnnForwardMode_t mode,
                                     const int32_t lengths[], cudnnRNNDataDescriptor_t x_sizes, const void* x,
                                     cudnnRNNDataDescriptor_t y_sizes, void* y, cudnnTensorDescriptor_t h_sizes,
                                     std::nullptr_t /*first_h*/, std::nullptr_t /*last_h*/,
                                     cudnnTensorDescriptor_t c_sizes, std::nullptr_t /*first_c*/,
                                     std::nullptr_t /*last_c*/, size_t weight_bytes, const void* weights,
                                     size_t work_bytes, void* work, size_t reserve_bytes, void* reserve) {
  using namespace emulator;
  const RnnCall call{
      lengths, *x_sizes, *y_sizes, *h_sizes, {weight_bytes, weights}, {work_bytes, work}, {reserve_bytes, reserve}};
  const bool trains = mode == CUDNN_FWD_MODE_TRAINING;
  rnn->for_data = trains ? reserve : nullptr;
  rnn->for_weights = nullptr;
  const auto run = [=, pass = rnn->pass_over(call.x)] {
    std::memset(work, 0xff, work_bytes);  // so that a caller cannot keep anything there
    pass.forward(floats(x), floats(weights), floats(trains ? reserve : work), floats(y));
  };
  return cudnn_status(rnn->takes(mode, call) && *c_sizes == call.state && call.x.fit_in(x) && call.y.fit_in(y) &&
                      enqueue(*handle, run) == cudaSuccess);
}

inline cudnnStatus_t cudnnRNNBackwardData_v8(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, const int32_t lengths[],
                                             cudnnRNNDataDescriptor_t y_sizes, const void* y, const void* y_grad,
                                             cudnnRNNDataDescriptor_t x_sizes, void* x_grad,
                                             cudnnTensorDescriptor_t h_sizes, std::nullptr_t /*first_h*/,
                                             std::nullptr_t /*last_h_grad*/, std::nullptr_t /*first_h_grad*/,
                                             cudnnTensorDescriptor_t c_sizes, std::nullptr_t /*first_c*/,
                                             std::nullptr_t /*last_c_grad*/, std::nullptr_t /*first_c_grad*/,
                                             size_t weight_bytes, const void* weights, size_t work_bytes, void* work,
                                             size_t reserve_bytes, void* reserve) {
  using namespace emulator;
  const RnnCall call{
      lengths, *x_sizes, *y_sizes, *h_sizes, {weight_bytes, weights}, {work_bytes, work}, {reserve_bytes, reserve}};
  const bool in_order = std::exchange(rnn->for_data, nullptr) == reserve;
  rnn->for_weights = reserve;
  const auto run = [=, pass = rnn->pass_over(call.x)] {
    pass.backward_data(floats(y_grad), floats(weights), floats(reserve), floats(x_grad));
  };
  return cudnn_status(in_order && rnn->takes(CUDNN_FWD_MODE_TRAINING, call) && *c_sizes == call.state &&
                      call.y.fit_in(y) && call.y.fit_in(y_grad) && call.x.fit_in(x_grad) &&
                      enqueue(*handle, run) == cudaSuccess);
}

inline cudnnStatus_t cudnnRNNBackwardWeights_v8(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn,
                                                cudnnWgradMode_t /*mode*/, const int32_t lengths[],
                                                cudnnRNNDataDescriptor_t x_sizes, const void* x,
                                                cudnnTensorDescriptor_t h_sizes, std::nullptr_t /*first_h*/,
                                                cudnnRNNDataDescriptor_t y_sizes, const void* y, size_t weight_bytes,
                                                void* weight_grads, size_t work_bytes, void* work, size_t reserve_bytes,
                                                void* reserve) {
  using namespace emulator;
  const RnnCall call{lengths,
                     *x_sizes,
                     *y_sizes,
                     *h_sizes,
                     {weight_bytes, weight_grads},
                     {work_bytes, work},
                     {reserve_bytes, reserve}};
  const auto run = [=, pass = rnn->pass_over(call.x)] {
    pass.backward_weights(floats(x), floats(y), floats(reserve), floats(weight_grads));
  };
  return cudnn_status(rnn->for_weights == reserve && rnn->takes(CUDNN_FWD_MODE_TRAINING, call) && call.x.fit_in(x) &&
                      call.y.fit_in(y) && enqueue(*handle, run) == cudaSuccess);
}

// NOLINTEND(readability-identifier-naming)
