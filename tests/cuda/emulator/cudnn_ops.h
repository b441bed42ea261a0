#pragma once

// What the stand-ins for cuDNN's convolution and LSTM share. An option that they do not compute has no name, so that
// asking for it does not compile.
// NOLINTBEGIN(readability-identifier-naming): the names are cuDNN's

#include <cuda_runtime.h>

enum cudnnStatus_t { CUDNN_STATUS_SUCCESS, CUDNN_STATUS_BAD_PARAM };
enum cudnnTensorFormat_t { CUDNN_TENSOR_NHWC };
enum cudnnDataType_t { CUDNN_DATA_FLOAT };
enum cudnnMathType_t { CUDNN_FMA_MATH };

namespace emulator {

struct Image {
  int64_t count, channels, width;

  bool operator==(const Image&) const = default;
};

inline cudnnStatus_t cudnn_status(bool valid) { return valid ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM; }

template <class T>
cudnnStatus_t create(T** made) {
  *made = new T{};
  return cudnn_status(!is_capturing());
}

}  // namespace emulator

using cudnnHandle_t = cudaStream_t*;
using cudnnTensorDescriptor_t = emulator::Image*;

constexpr auto cudnnCreate = emulator::create<cudaStream_t>;
constexpr auto cudnnCreateTensorDescriptor = emulator::create<emulator::Image>;

inline const char* cudnnGetErrorString(cudnnStatus_t /*status*/) { return "CUDNN_STATUS_BAD_PARAM"; }

inline cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  *handle = stream;
  return CUDNN_STATUS_SUCCESS;
}

inline cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t /*format*/,
                                                cudnnDataType_t /*type*/, int n, int c, int h, int w) {
  *tensor = {n, c, w};
  return emulator::cudnn_status(h == 1);
}

// Only dense tensors of three axes, as an LSTM's states must be.
inline cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t /*type*/, int rank,
                                                const int sizes[], const int strides[]) {
  if (rank != 3) return CUDNN_STATUS_BAD_PARAM;
  *tensor = {sizes[0], sizes[1], sizes[2]};
  return emulator::cudnn_status(strides[0] == sizes[1] * sizes[2] && strides[1] == sizes[2] && strides[2] == 1);
}

// NOLINTEND(readability-identifier-naming)
