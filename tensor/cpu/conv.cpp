// Convolution as a matrix product, and bound as that is. With channels last, the taps of a step lie side by side in
// the padded sequence, so its overlapping rows are the left matrix as they stand. Dilated taps take a product each,
// unless those would be too shallow to pay for their passes over the result. Where the outputs are too few to fill the
// vectors, the product is transposed, so that lanes lie along time, or for the weight's gradient along the taps.
#include "tensor/kernels/conv.h"

#include "tensor/kernels/gemm.h"
#include "tensor/kernels/map.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/conv.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

void pad(const ConvSizes& sizes, const float* x, float* padded) {
  std::copy_n(x, sizes.length * sizes.inputs, padded + sizes.lead * sizes.inputs);
  for (int64_t i = 0; i < sizes.span(); ++i) {
    const int64_t row = i < sizes.lead ? i : i + sizes.length, source = sizes.source(row - sizes.lead);
    if (source < 0) {
      std::fill_n(padded + row * sizes.inputs, sizes.inputs, 0.0F);
    } else {
      std::copy_n(x + source * sizes.inputs, sizes.inputs, padded + row * sizes.inputs);
    }
  }
}

int64_t taps_per_product(const ConvSizes& sizes) { return sizes.dilation == 1 || sizes.joins_taps() ? sizes.taps : 1; }

// The left matrix of a sequence's first product.
Matrix<const float> lay_out(const ConvSizes& sizes, const float* x, float* scratch) {
  pad(sizes, x, scratch);
  if (!sizes.joins_taps()) return {scratch, sizes.inputs};
  const int64_t inputs = sizes.inputs, taps = sizes.taps, length = sizes.length, stride = sizes.dilation * inputs;
  float* const joined = scratch + sizes.padded_size();
  float* to = joined;
  for (int64_t t = 0; t < length; ++t) {
    for (int64_t tap = 0; tap < taps; ++tap, to += inputs) {
      // Whole vectors: the next tap overwrites what spills over, and the scratch has room for the last.
      for (int64_t i = 0; i < inputs; i += kLanes) store(load(scratch + t * inputs + tap * stride + i), to + i);
    }
  }
  return {joined, taps * inputs};
}

// Whether a quarter of the lanes or more would be idle across the outputs.
bool wastes_lanes(const ConvSizes& sizes) {
  return sizes.is_narrow() && 4 * sizes.outputs <= 3 * round_up(sizes.outputs, kLanes);
}

// sums[outputs, steps] = weight^T [outputs, depth] times the taps of some steps, from channels [inputs, padded length].
void convolve_steps(const Conv<float>& args, Matrix<const float> channels, int64_t steps, Matrix<float> sums) {
  const ConvSizes sizes = args.sizes;
  const int64_t lanes = round_up(steps, kLanes);
  HWY_ALIGN float panel[ConvSizes::kNarrowDepth * kPanelWidth];
  float* to = panel;
  for (int64_t tap = 0; tap < sizes.taps; ++tap) {
    for (int64_t i = 0; i < sizes.inputs; ++i, to += lanes) {
      const float* from = channels.row(i) + tap * sizes.dilation;
      FLUXGRAD_UNROLL for (int64_t t = 0; t < kPanelWidth; t += kLanes) {
        if (t < steps) store(load(from + t, steps - t), to + t);
      }
    }
  }
  for (int64_t o = 0; o < sizes.outputs; ++o) std::fill_n(sums.row(o), kPanelWidth, args.bias ? args.bias[o] : 0);
  multiply_panel({.depth = sizes.depth(),
                  .columns = lanes,
                  .a = {args.weight, 1, sizes.outputs},
                  .b = panel,
                  .addend = sums,
                  .out = sums},
                 0, sizes.outputs);
}

void conv_along_time(const Conv<float>& args) {
  const ConvSizes& sizes = args.sizes;
  const int64_t padded_length = sizes.length + sizes.span(), rows = sizes.sequences * sizes.length;
  const Matrix<float> channels{args.scratch + sizes.padded_size(), padded_length};
  const Matrix<float> sums{args.pre_activation ? args.pre_activation : args.out, sizes.outputs};
  HWY_ALIGN float block[kMaxLanes * kPanelWidth];
  for (int64_t row = 0; row < rows; row += sizes.length) {
    pad(sizes, args.x + row * sizes.inputs, args.scratch);
    transposed_copy({args.scratch, sizes.inputs}, padded_length, sizes.inputs, channels);
    for (int64_t t = 0; t < sizes.length; t += kPanelWidth) {
      const int64_t steps = std::min(kPanelWidth, sizes.length - t);
      convolve_steps(args, channels.from(0, t), steps, {block, kPanelWidth});
      transposed_copy({block, kPanelWidth}, sizes.outputs, steps, sums.from(row + t, 0));
    }
  }
  if (args.activation != Formula::copy || args.pre_activation) {
    run(map_block<float>(args.activation, rows, sizes.outputs, sums, {args.out, sizes.outputs}));
  }
}

void conv(const Conv<float>& args) {
  const ConvSizes& sizes = args.sizes;
  if (wastes_lanes(sizes) && sizes.length >= kLanes) return conv_along_time(args);
  const int64_t taps = taps_per_product(sizes);
  for (int64_t row = 0; row < sizes.sequences * sizes.length; row += sizes.length) {
    const Matrix<const float> steps = lay_out(sizes, args.x + row * sizes.inputs, args.scratch);
    const Matrix<float> out{args.out + row * sizes.outputs, sizes.outputs};
    for (int64_t tap = 0; tap < sizes.taps; tap += taps) {
      const bool last = tap + taps == sizes.taps;
      run(Gemm<float>{
          .m = sizes.length,
          .n = sizes.outputs,
          .k = taps * sizes.inputs,
          .a = steps.from(tap * sizes.dilation, 0),
          .b = {args.weight + tap * sizes.inputs * sizes.outputs, sizes.outputs},
          .bias = tap == 0 ? args.bias : nullptr,
          .addend = tap == 0 ? Matrix<float>{} : out,
          .activation = last ? args.activation : Formula::copy,
          .out = out,
          .pre_activation = last && args.pre_activation ? args.pre_activation + row * sizes.outputs : nullptr});
    }
  }
}

void weight_gradient_along_taps(const ConvWeightGradient<float>& args) {
  const ConvSizes& sizes = args.sizes;
  HWY_ALIGN float block[kMaxLanes * ConvSizes::kNarrowDepth];
  const Matrix<float> sums{block, ConvSizes::kNarrowDepth};
  for (int64_t row = 0; row < sizes.sequences * sizes.length; row += sizes.length) {
    run(Gemm<float>{.m = sizes.outputs,
                    .n = sizes.depth(),
                    .k = sizes.length,
                    .a = {args.grad + row * sizes.outputs, 1, sizes.outputs},
                    .b = lay_out(sizes, args.x + row * sizes.inputs, args.scratch),
                    .addend = row == 0 ? Matrix<float>{} : sums,
                    .out = sums});
  }
  transposed_copy(sums, sizes.outputs, sizes.depth(), {args.weight_grad, sizes.outputs});
}

void conv_weight_gradient(const ConvWeightGradient<float>& args) {
  const ConvSizes& sizes = args.sizes;
  const int64_t taps = taps_per_product(sizes);
  if (wastes_lanes(sizes) && taps == sizes.taps && sizes.depth() > sizes.outputs)
    return weight_gradient_along_taps(args);
  for (int64_t row = 0; row < sizes.sequences * sizes.length; row += sizes.length) {
    const Matrix<const float> steps = lay_out(sizes, args.x + row * sizes.inputs, args.scratch);
    for (int64_t tap = 0; tap < sizes.taps; tap += taps) {
      const Matrix<float> out{args.weight_grad + tap * sizes.inputs * sizes.outputs, sizes.outputs};
      run(Gemm<float>{.m = taps * sizes.inputs,
                      .n = sizes.outputs,
                      .k = sizes.length,
                      .a = steps.from(tap * sizes.dilation, 0).transposed(),
                      .b = {args.grad + row * sizes.outputs, sizes.outputs},
                      .addend = row == 0 ? Matrix<float>{} : out,
                      .out = out});
    }
  }
}

void max_pool_backward(const MaxPoolBackward<float>& args) {
  for (int64_t window = 0; window < args.windows; ++window) {
    for (int64_t c = 0; c < args.channels; c += kLanes) {
      const int64_t count = args.channels - c;
      const Vec max = load(args.max + window * args.channels + c, count);
      Vec grad = load(args.grad + window * args.channels + c, count);
      for (int64_t row = window * args.window; row < (window + 1) * args.window; ++row) {
        const Mask won = load(args.x + row * args.channels + c, count) == max;
        store(select(won, grad, 0), args.x_grad + row * args.channels + c, count);
        grad = select(won, 0, grad);
      }
    }
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Conv, conv)
FLUXGRAD_DISPATCH(ConvWeightGradient, conv_weight_gradient)
FLUXGRAD_DISPATCH(MaxPoolBackward, max_pool_backward)
}  // namespace fluxgrad::kernels
#endif
