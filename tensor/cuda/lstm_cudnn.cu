// One LSTM layer through cuDNN, from zero states, for the ladder. Its standard algorithm is the one that takes any
// size.
#include <array>
#include <map>
#include <vector>

#include "tensor/cuda/building_blocks.cuh"
#include "tensor/cuda/cudnn_handle.cuh"
#include "tensor/kernels/vendor_lstm.h"

namespace fluxgrad::kernels::cuda {
namespace {

constexpr int kGates = 4;

void* allocate_for_good(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  return memory;
}

cudnnRNNDescriptor_t describe_layer(const LstmLayerSizes& sizes) {
  cudnnDropoutDescriptor_t no_dropout = nullptr;
  check(cudnnCreateDropoutDescriptor(&no_dropout), "cudnnCreateDropoutDescriptor");
  check(cudnnSetDropoutDescriptor(no_dropout, cudnn_handle(), 0, nullptr, 0, 0), "cudnnSetDropoutDescriptor");
  cudnnRNNDescriptor_t layer = nullptr;
  check(cudnnCreateRNNDescriptor(&layer), "cudnnCreateRNNDescriptor");
  // The default math allows TF32. A projection as wide as the state is none. Rows come first only in a padded layout.
  check(cudnnSetRNNDescriptor_v8(layer, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_SINGLE_INP_BIAS,
                                 CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                 CUDNN_FMA_MATH, sizes.inputs, sizes.width, /*projection=*/sizes.width, /*layers=*/1,
                                 no_dropout, CUDNN_RNN_PADDED_IO_ENABLED),
        "cudnnSetRNNDescriptor_v8");
  return layer;
}

cudnnRNNDataDescriptor_t describe_sequences(const std::vector<int32_t>& lengths, int64_t channels) {
  cudnnRNNDataDescriptor_t sequences = nullptr;
  check(cudnnCreateRNNDataDescriptor(&sequences), "cudnnCreateRNNDataDescriptor");
  check(cudnnSetRNNDataDescriptor(sequences, CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED, lengths[0],
                                  std::ssize(lengths), channels, lengths.data(), nullptr),
        "cudnnSetRNNDataDescriptor");
  return sequences;
}

class Lstm {
 public:
  explicit Lstm(const LstmLayerSizes& sizes) : sizes_(sizes), layer_(describe_layer(sizes)) {
    const std::vector<int32_t> lengths(sizes.rows, sizes.length);
    x_ = describe_sequences(lengths, sizes.inputs);
    h_ = describe_sequences(lengths, sizes.width);
    const size_t lengths_bytes = lengths.size() * sizeof(int32_t);
    lengths_ = static_cast<int32_t*>(allocate_for_good(lengths_bytes));
    check(cudaMemcpyAsync(lengths_, lengths.data(), lengths_bytes, cudaMemcpyHostToDevice, stream()),
          "copying to the GPU");

    const int rows = static_cast<int>(sizes.rows), width = static_cast<int>(sizes.width);
    const int state_sizes[] = {1, rows, width}, state_strides[] = {rows * width, width, 1};
    check(cudnnSetTensorNdDescriptor(state_, CUDNN_DATA_FLOAT, 3, state_sizes, state_strides),
          "cudnnSetTensorNdDescriptor");

    check(cudnnGetRNNWeightSpaceSize(cudnn_handle(), layer_, &weight_bytes_), "cudnnGetRNNWeightSpaceSize");
    weights_ = allocate_for_good(weight_bytes_);
    weight_grads_ = allocate_for_good(weight_bytes_);
  }

  void take_weights(const LstmLayerOperands<float>& from) const {
    zero(weights_);  // there may be gaps between the parts
    for_each_part(from, weights_, [](float* ours, float* theirs, int64_t count) { copy(ours, count, theirs); });
  }

  void give_weight_grads(const LstmLayerOperands<float>& to) const {
    for_each_part(to, weight_grads_, [](float* ours, float* theirs, int64_t count) { copy(theirs, count, ours); });
  }

  // A null state or gradient of one is zeros where it is read, and unwanted where it is written.
  void run(const VendorLstm<float>& args, cudnnForwardMode_t mode) const {
    size_t room_bytes = 0, saved_bytes = 0;
    check(cudnnGetRNNTempSpaceSizes(cudnn_handle(), layer_, mode, x_, &room_bytes, &saved_bytes),
          "cudnnGetRNNTempSpaceSizes");
    Workspace workspace;
    void *room = take_bytes(workspace, room_bytes), *saved = saved_bytes ? take_bytes(workspace, saved_bytes) : nullptr;
    check(
        cudnnRNNForward(cudnn_handle(), layer_, mode, lengths_, x_, args.values.x, h_, args.h, state_, nullptr, nullptr,
                        state_, nullptr, nullptr, weight_bytes_, weights_, room_bytes, room, saved_bytes, saved),
        "cudnnRNNForward");
    if (mode == CUDNN_FWD_MODE_INFERENCE) return;

    check(cudnnRNNBackwardData_v8(cudnn_handle(), layer_, lengths_, h_, args.h, args.h_grad, x_, args.grads.x, state_,
                                  nullptr, nullptr, nullptr, state_, nullptr, nullptr, nullptr, weight_bytes_, weights_,
                                  room_bytes, room, saved_bytes, saved),
          "cudnnRNNBackwardData_v8");
    zero(weight_grads_);  // cuDNN can only add to them
    check(cudnnRNNBackwardWeights_v8(cudnn_handle(), layer_, CUDNN_WGRAD_MODE_ADD, lengths_, x_, args.values.x, state_,
                                     nullptr, h_, args.h, weight_bytes_, weight_grads_, room_bytes, room, saved_bytes,
                                     saved),
          "cudnnRNNBackwardWeights_v8");
  }

 private:
  static void copy(const float* from, int64_t count, float* to) { copy_dense(from, {1, 1, count}, {0, 0, 1}, to); }

  void zero(void* space) const { check(cudaMemsetAsync(space, 0, weight_bytes_, stream()), "cudaMemsetAsync"); }

  // Calls visit(ours, theirs, count) for each gate's two matrices and its bias. cuDNN numbers the input's matrices
  // first and then the state's, each with the gates in our order. Only the input's have a bias.
  template <class Visit>
  void for_each_part(const LstmLayerOperands<float>& ours, void* space, Visit visit) const {
    for (int id = 0; id < 2 * kGates; ++id) {
      void *matrix = nullptr, *bias = nullptr;
      check(
          cudnnGetRNNWeightParams(cudnn_handle(), layer_, 0, weight_bytes_, space, id, matrix_, &matrix, bias_, &bias),
          "cudnnGetRNNWeightParams");
      const bool of_input = id < kGates;
      const int64_t gate = id % kGates, count = sizes_.width * (of_input ? sizes_.inputs : sizes_.width);
      visit((of_input ? ours.input_weight : ours.state_weight) + gate * count, static_cast<float*>(matrix), count);
      if (of_input) visit(ours.bias + gate * sizes_.width, static_cast<float*>(bias), sizes_.width);
    }
  }

  LstmLayerSizes sizes_;
  cudnnRNNDescriptor_t layer_;
  cudnnRNNDataDescriptor_t x_ = nullptr, h_ = nullptr;
  cudnnTensorDescriptor_t state_ = new_tensor_descriptor();
  cudnnTensorDescriptor_t matrix_ = new_tensor_descriptor(), bias_ = new_tensor_descriptor();  // for cuDNN to fill
  int32_t* lengths_ = nullptr;
  size_t weight_bytes_ = 0;
  void *weights_ = nullptr, *weight_grads_ = nullptr;
};

// They last as long as the handle.
const Lstm& lstm_for(const LstmLayerSizes& sizes) {
  static auto* const kKnown = new std::map<std::array<int64_t, 4>, Lstm>;
  return kKnown->try_emplace({sizes.rows, sizes.length, sizes.inputs, sizes.width}, sizes).first->second;
}

void vendor_lstm(const VendorLstm<float>& args) {
  const Lstm& lstm = lstm_for(args.sizes);
  switch (args.step) {
    case VendorLstmStep::take_weights:
      return lstm.take_weights(args.values);
    case VendorLstmStep::forward:
      return lstm.run(args, CUDNN_FWD_MODE_INFERENCE);
    case VendorLstmStep::forward_and_backward:
      return lstm.run(args, CUDNN_FWD_MODE_TRAINING);
    case VendorLstmStep::give_weight_grads:
      return lstm.give_weight_grads(args.grads);
  }
}

FLUXGRAD_CUDA_KERNEL(VendorLstm, vendor_lstm)

}  // namespace
}  // namespace fluxgrad::kernels::cuda
