#pragma once

// Stands in for cuDNN's convolution, for images one pixel high: channels last, filters as [outputs, taps, inputs], no
// padding, sizes that must agree, and a workspace that must be as large as it said.
// NOLINTBEGIN(readability-identifier-naming): the names are cuDNN's

#include <cudnn_ops.h>

#include <algorithm>

enum cudnnConvolutionMode_t { CUDNN_CROSS_CORRELATION };
enum cudnnDeterminism_t { CUDNN_NON_DETERMINISTIC, CUDNN_DETERMINISTIC };

namespace emulator {

struct Sliding {
  int64_t dilation;
};
struct Algorithm {
  int algo;
  cudnnStatus_t status;
  cudnnDeterminism_t determinism;
};

constexpr int kGoodAlgorithm = 2;
constexpr size_t kCudnnWorkspaceBytes = 1001;

struct Correlation {
  Image x, filter, y;
  int64_t dilation;

  bool is_consistent() const {
    return x.count == y.count && x.channels == filter.channels && y.channels == filter.count &&
           y.width == x.width - (filter.width - 1) * dilation;
  }

  // The first two on the list are of no use, as may happen.
  cudnnStatus_t list_algorithms(int* count, Algorithm* list) const {
    list[0] = {0, CUDNN_STATUS_SUCCESS, CUDNN_NON_DETERMINISTIC};
    list[1] = {1, CUDNN_STATUS_BAD_PARAM, CUDNN_DETERMINISTIC};
    list[2] = {kGoodAlgorithm, CUDNN_STATUS_SUCCESS, CUDNN_DETERMINISTIC};
    *count = 3;
    return cudnn_status(is_consistent());
  }

  // Zeroes `out`, then calls add(place in x, place in the filter, place in y) for every product.
  template <class Add>
  cudnnStatus_t run(cudaStream_t stream, const float* alpha, const float* beta, int algorithm, const void* workspace,
                    size_t bytes, float* out, const Image& out_sizes, Add add) const {
    const auto work = [*this, out, out_sizes, add] {
      std::fill_n(out, out_sizes.count * out_sizes.channels * out_sizes.width, 0.0F);
      for (int64_t at = 0; at < y.count * y.width * y.channels; ++at) {
        const int64_t image = at / y.channels / y.width, column = at / y.channels % y.width;
        for (int64_t i = 0; i < filter.width * filter.channels; ++i) {
          add((image * x.width + column + i / x.channels * dilation) * x.channels + i % x.channels,
              at % y.channels * filter.width * filter.channels + i, at);
        }
      }
    };
    return cudnn_status(is_consistent() && *alpha == 1 && *beta == 0 && algorithm == kGoodAlgorithm &&
                        bytes >= kCudnnWorkspaceBytes && is_on_device(workspace, bytes) &&
                        enqueue(stream, work) == cudaSuccess);
  }
};

}  // namespace emulator

using cudnnFilterDescriptor_t = emulator::Image*;
using cudnnConvolutionDescriptor_t = emulator::Sliding*;
using cudnnConvolutionFwdAlgo_t = int;
using cudnnConvolutionBwdFilterAlgo_t = int;
using cudnnConvolutionFwdAlgoPerf_t = emulator::Algorithm;
using cudnnConvolutionBwdFilterAlgoPerf_t = emulator::Algorithm;

constexpr auto cudnnCreateFilterDescriptor = emulator::create<emulator::Image>;
constexpr auto cudnnCreateConvolutionDescriptor = emulator::create<emulator::Sliding>;

inline cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                                cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetTensor4dDescriptor(filter, format, type, k, c, h, w);
}

inline cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convolution, int pad_h, int pad_w,
                                                     int stride_h, int stride_w, int dilation_h, int dilation_w,
                                                     cudnnConvolutionMode_t /*mode*/, cudnnDataType_t /*type*/) {
  convolution->dilation = dilation_w;
  return emulator::cudnn_status(pad_h == 0 && pad_w == 0 && stride_h == 1 && stride_w == 1 && dilation_h == 1);
}

inline cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t /*convolution*/,
                                                 cudnnMathType_t /*type*/) {
  return CUDNN_STATUS_SUCCESS;
}

inline cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t x,
                                                            cudnnFilterDescriptor_t filter,
                                                            cudnnConvolutionDescriptor_t convolution,
                                                            cudnnTensorDescriptor_t y, int /*room*/, int* count,
                                                            emulator::Algorithm* list) {
  return emulator::Correlation{*x, *filter, *y, convolution->dilation}.list_algorithms(count, list);
}

inline cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                                   cudnnTensorDescriptor_t y,
                                                                   cudnnConvolutionDescriptor_t convolution,
                                                                   cudnnFilterDescriptor_t filter, int room, int* count,
                                                                   emulator::Algorithm* list) {
  return cudnnGetConvolutionForwardAlgorithm_v7(handle, x, filter, convolution, y, room, count, list);
}

inline cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t x,
                                                             cudnnFilterDescriptor_t filter,
                                                             cudnnConvolutionDescriptor_t convolution,
                                                             cudnnTensorDescriptor_t y, int /*algorithm*/,
                                                             size_t* bytes) {
  *bytes = emulator::kCudnnWorkspaceBytes;
  return emulator::cudnn_status(emulator::Correlation{*x, *filter, *y, convolution->dilation}.is_consistent());
}

inline cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                                    cudnnTensorDescriptor_t y,
                                                                    cudnnConvolutionDescriptor_t convolution,
                                                                    cudnnFilterDescriptor_t filter, int algorithm,
                                                                    size_t* bytes) {
  return cudnnGetConvolutionForwardWorkspaceSize(handle, x, filter, convolution, y, algorithm, bytes);
}

inline cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const float* alpha, cudnnTensorDescriptor_t x_sizes,
                                             const float* x, cudnnFilterDescriptor_t filter_sizes, const float* filter,
                                             cudnnConvolutionDescriptor_t convolution, int algorithm, void* workspace,
                                             size_t bytes, const float* beta, cudnnTensorDescriptor_t y_sizes,
                                             float* y) {
  return emulator::Correlation{*x_sizes, *filter_sizes, *y_sizes, convolution->dilation}.run(
      *handle, alpha, beta, algorithm, workspace, bytes, y, *y_sizes,
      [=](int64_t i, int64_t j, int64_t k) { y[k] += x[i] * filter[j]; });
}

inline cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const float* alpha,
                                                    cudnnTensorDescriptor_t x_sizes, const float* x,
                                                    cudnnTensorDescriptor_t y_sizes, const float* y_grad,
                                                    cudnnConvolutionDescriptor_t convolution, int algorithm,
                                                    void* workspace, size_t bytes, const float* beta,
                                                    cudnnFilterDescriptor_t filter_sizes, float* filter_grad) {
  return emulator::Correlation{*x_sizes, *filter_sizes, *y_sizes, convolution->dilation}.run(
      *handle, alpha, beta, algorithm, workspace, bytes, filter_grad, *filter_sizes,
      [=](int64_t i, int64_t j, int64_t k) { filter_grad[j] += x[i] * y_grad[k]; });
}

// NOLINTEND(readability-identifier-naming)
