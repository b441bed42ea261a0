// Attention a block at a time, with a running softmax. Heads are narrower than a vector, so lanes lie across queries:
// a block of scores is [keys, queries], fits the first-level cache, and is itself the panel of the next product.
// Bound by the multiply-add units.
#include "tensor/kernels/attention.h"

#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/math-inl.h"
#include "tensor/cpu/panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kQueries = kPanelWidth, kKeys = 48;

// Hands out consecutive pieces of the scratch space.
struct Scratch {
  float* next;
  float* take(int64_t count) { return std::exchange(next, next + round_up(count, kMaxLanes)); }
};

// Copies x[rows, columns] times `scale`.
void copy_scaled(Matrix<const float> x, int64_t rows, int64_t columns, float scale, Matrix<float> out) {
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; j += kLanes)
      store(load(x.row(i) + j, columns - j) * scale, out.row(i) + j, columns - j);
  }
}

// The keys and values of one head, gathered so that they are dense. The keys carry the softmax's scale, in base 2.
struct Head {
  int64_t length, width;
  Matrix<float> k, v;

  Head(const AttentionInputs<float>& in, int64_t row, int64_t column, Scratch& scratch)
      : length(in.length),
        width(in.head_width),
        k{scratch.take(length * width), width},
        v{scratch.take(length * width), width} {
    copy_scaled(in.k.from(row, column), length, width, kLog2E / std::sqrt(static_cast<float>(width)), k);
    copy_scaled(in.v.from(row, column), length, width, 1, v);
  }
};

// Turns a block of scores into unnormalised shares, and moves what earlier keys gave onto the new maximum.
void advance_softmax(Matrix<float> scores, int64_t keys, float* max, float* sum, Matrix<float> result, int64_t width) {
  for (int64_t i = 0; i < scores.row_stride; i += kLanes) {
    Vec even = load(max + i), odd = even;
    for (int64_t j = 0; j < keys; j += 2) {
      even = fast_max(even, load(scores.row(j) + i));
      odd = fast_max(odd, load(scores.row(std::min(j + 1, keys - 1)) + i));
    }
    const Vec new_max = fast_max(even, odd), fade = exp2(load(max + i) - new_max);
    Vec total = load(sum + i) * fade;
    for (int64_t j = 0; j < keys; ++j) {
      const Vec share = exp2(load(scores.row(j) + i) - new_max);
      store(share, scores.row(j) + i);
      total = total + share;
    }
    store(new_max, max + i);
    store(total, sum + i);
    for (int64_t d = 0; d < width; ++d) store(load(result.row(d) + i) * fade, result.row(d) + i);
  }
}

void attend(const Head& head, Matrix<const float> q, int64_t queries, Matrix<float> out, float* log2_sum,
            Scratch scratch) {
  const int64_t lanes = round_up(queries, kLanes), width = head.width;
  HWY_ALIGN float block[kKeys * kQueries], max[kQueries], sum[kQueries] = {};
  float* q_panel = scratch.take(width * lanes);
  const Matrix<float> scores{block, lanes}, result{scratch.take(width * lanes), lanes};
  pack_panel(q.transposed(), width, queries, q_panel);
  std::fill_n(max, kQueries, -kInfinity);
  std::fill_n(result.data, width * lanes, 0.0F);

  for (int64_t key = 0; key < head.length; key += kKeys) {
    const int64_t keys = std::min(kKeys, head.length - key);
    multiply_panel({.depth = width, .columns = lanes, .a = head.k.from(key, 0), .b = q_panel, .out = scores}, 0, keys);
    advance_softmax(scores, keys, max, sum, result, width);
    multiply_panel({.depth = keys,
                    .columns = lanes,
                    .a = head.v.from(key, 0).transposed(),
                    .b = block,
                    .addend = result,
                    .out = result},
                   0, width);
  }

  for (int64_t i = 0; i < lanes; i += kLanes) {
    const Vec scale = 1 / load(sum + i);
    for (int64_t d = 0; d < width; ++d) store(load(result.row(d) + i) * scale, result.row(d) + i);
    if (log2_sum) store(fma(log(load(sum + i)), kLog2E, load(max + i)), log2_sum + i, queries - i);
  }
  transposed_copy(result, width, queries, out);
}

void attention(const Attention<float>& args) {
  const AttentionInputs<float>& in = args.in;
  const Matrix<float> out{args.out, in.heads * in.head_width};
  for (int64_t index = 0; index < in.sequences * in.heads; ++index) {
    const int64_t row = index / in.heads * in.length, column = index % in.heads * in.head_width;
    Scratch scratch{args.scratch};
    const Head head(in, row, column, scratch);
    for (int64_t i = 0; i < in.length; i += kQueries) {
      attend(head, in.q.from(row + i, column), std::min(kQueries, in.length - i), out.from(row + i, column),
             args.log2_sum ? args.log2_sum + index * in.length + i : nullptr, scratch);
    }
  }
}

// One block of queries in the backward pass.
struct QueryBlock {
  int64_t queries;
  Matrix<const float> q, grad, out;
  const float* log2_sum;
  Matrix<float> q_grad;
};

// sums[keys, width] += block[keys, queries] x[queries, width], for an x that pack_panels() has laid out.
void add_to_keys(Matrix<const float> block, int64_t keys, int64_t queries, const float* x, Matrix<float> sums) {
  multiply_panels({.depth = queries, .columns = sums.row_stride, .a = block, .b = x, .addend = sums, .out = sums},
                  keys);
}

void attend_backward(const Head& head, const QueryBlock& in, Matrix<float> k_grad, Matrix<float> v_grad,
                     Scratch scratch) {
  const int64_t queries = in.queries, lanes = round_up(queries, kLanes), width = head.width;
  HWY_ALIGN float shares[kKeys * kQueries], pulls[kKeys * kQueries], minus_log2_sum[kQueries],
      minus_mean_pull[kQueries];
  float *q_panel = scratch.take(width * lanes), *grad_panel = scratch.take(width * lanes);
  float *q_rows = scratch.take(queries * k_grad.row_stride), *grad_rows = scratch.take(queries * k_grad.row_stride);
  const Matrix<float> q_grad{scratch.take(width * lanes), lanes};
  pack_panel(in.q.transposed(), width, queries, q_panel);
  pack_panel(in.grad.transposed(), width, queries, grad_panel);
  pack_panels(in.q, queries, width, q_rows);
  pack_panels(in.grad, queries, width, grad_rows);

  pack_panel(in.out.transposed(), width, queries, q_grad.data);  // borrowed until it is zeroed
  for (int64_t i = 0; i < lanes; i += kLanes) {
    Vec mean_pull = 0;
    for (int64_t d = 0; d < width; ++d)
      mean_pull = fma(load(grad_panel + d * lanes + i), load(q_grad.row(d) + i), mean_pull);
    store(-mean_pull, minus_mean_pull + i);
    store(-load(in.log2_sum + i, queries - i), minus_log2_sum + i);
  }
  std::fill_n(q_grad.data, width * lanes, 0.0F);

  for (int64_t key = 0; key < head.length; key += kKeys) {
    const int64_t keys = std::min(kKeys, head.length - key);
    const Matrix<const float> k = head.k.from(key, 0), v = head.v.from(key, 0);
    multiply_panel(
        {.depth = width, .columns = lanes, .a = k, .b = q_panel, .bias = minus_log2_sum, .out = {shares, lanes}}, 0,
        keys);
    multiply_panel(
        {.depth = width, .columns = lanes, .a = v, .b = grad_panel, .bias = minus_mean_pull, .out = {pulls, lanes}}, 0,
        keys);
    for (int64_t i = 0; i < keys * lanes; i += kLanes) {
      const Vec share = exp2(load(shares + i));
      store(share, shares + i);
      store(share * load(pulls + i), pulls + i);
    }
    multiply_panel({.depth = keys, .columns = lanes, .a = k.transposed(), .b = pulls, .addend = q_grad, .out = q_grad},
                   0, width);
    add_to_keys({pulls, lanes}, keys, queries, q_rows, k_grad.from(key, 0));
    add_to_keys({shares, lanes}, keys, queries, grad_rows, v_grad.from(key, 0));
  }
  copy_scaled(q_grad, width, lanes, kLn2, q_grad);  // undoes the keys' base 2
  transposed_copy(q_grad, width, queries, in.q_grad);
}

void attention_backward(const AttentionBackward<float>& args) {
  const AttentionInputs<float>& in = args.in;
  const int64_t stride = in.heads * in.head_width, padded = round_up(in.head_width, kLanes);
  for (int64_t index = 0; index < in.sequences * in.heads; ++index) {
    const int64_t row = index / in.heads * in.length, column = index % in.heads * in.head_width;
    Scratch scratch{args.scratch};
    const Head head(in, row, column, scratch);
    const Matrix<float> k_grad{scratch.take(in.length * padded), padded},
        v_grad{scratch.take(in.length * padded), padded};
    std::fill(k_grad.data, scratch.next, 0.0F);
    for (int64_t i = 0; i < in.length; i += kQueries) {
      const int64_t at = (row + i) * stride + column;
      const QueryBlock block{std::min(kQueries, in.length - i),
                             in.q.from(row + i, column),
                             {args.grad + at, stride},
                             {args.out + at, stride},
                             args.log2_sum + index * in.length + i,
                             {args.q_grad + at, stride}};
      attend_backward(head, block, k_grad, v_grad, scratch);
    }
    const int64_t at = row * stride + column;
    copy_scaled(k_grad, in.length, head.width, 1 / std::sqrt(static_cast<float>(head.width)),
                {args.k_grad + at, stride});
    copy_scaled(v_grad, in.length, head.width, 1, {args.v_grad + at, stride});
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Attention, attention)
FLUXGRAD_DISPATCH(AttentionBackward, attention_backward)
}  // namespace fluxgrad::kernels
#endif
