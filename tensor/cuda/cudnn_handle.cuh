#pragma once

// What all the launch code that calls cuDNN shares.

#include <cudnn.h>

#include "tensor/cuda/context.cuh"

namespace fluxgrad::kernels::cuda {

inline void check(cudnnStatus_t status, const char* call) {
  if (status != CUDNN_STATUS_SUCCESS) fail(call, cudnnGetErrorString(status));
}

inline cudnnHandle_t cudnn_handle() {
  static const cudnnHandle_t kHandle = [] {
    cudnnHandle_t created = nullptr;
    check(cudnnCreate(&created), "cudnnCreate");
    check(cudnnSetStream(created, stream()), "cudnnSetStream");
    return created;
  }();
  return kHandle;
}

inline cudnnTensorDescriptor_t new_tensor_descriptor() {
  cudnnTensorDescriptor_t tensor = nullptr;
  check(cudnnCreateTensorDescriptor(&tensor), "cudnnCreateTensorDescriptor");
  return tensor;
}

inline void* take_bytes(Workspace& workspace, size_t bytes) { return workspace.take(divide_up(bytes, sizeof(float))); }

}  // namespace fluxgrad::kernels::cuda
