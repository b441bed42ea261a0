// The matrix product, a panel at a time. Bound by the multiply-add units. Bias and addend start the sums, and the
// activation runs on a few tiles at a time while they are in the cache.
#include "tensor/kernels/gemm.h"

#include "tensor/kernels/map.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/cpu/gemm.cpp"
#include <hwy/foreach_target.h>

#include "tensor/cpu/panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fluxgrad::kernels::HWY_NAMESPACE {
namespace {

constexpr int64_t kDepth = 256;  // of a panel that is packed on the way
constexpr int64_t kFewRows = 12;

void pack(const Pack<float>& args) { pack_panels(args.b, args.k, args.n, args.packed); }

void multiply(const Gemm<float>& args) {
  constexpr int64_t kActivationRows = 48;
  HWY_ALIGN float panel[kDepth * kPanelWidth];
  const Matrix<float> sums{args.pre_activation ? args.pre_activation : args.out.data, args.out.row_stride};
  for (int64_t p = 0; p < args.k; p += kDepth) {
    const int64_t depth = std::min(kDepth, args.k - p);
    const bool activates = p + depth == args.k && (args.activation != Formula::copy || args.pre_activation);
    for (int64_t j = 0; j < args.n; j += kPanelWidth) {
      const int64_t columns = std::min(kPanelWidth, args.n - j);
      // Packing pays where many rows reuse a panel that is spread over the cache.
      const bool stays = !args.packed_b && can_stay(args.b, columns) &&
                         (args.m <= kFewRows || std::abs(args.b.row_stride) <= kPanelWidth);
      if (!args.packed_b && !stays) pack_panel(args.b.from(p, j), depth, columns, panel);
      const PanelProduct product{.depth = depth,
                                 .columns = columns,
                                 .a = args.a.from(0, p),
                                 .b = args.packed_b ? args.packed_b + j * args.k + p * round_up(columns, kLanes)
                                      : stays       ? &args.b(p, j)
                                                    : panel,
                                 .bias = p == 0 && args.bias ? args.bias + j : nullptr,
                                 .addend = (p == 0 ? args.addend : sums).from(0, j),
                                 .out = sums.from(0, j),
                                 .b_stride = args.b.row_stride};
      const int64_t stride = activates ? kActivationRows : args.m;
      for (int64_t i = 0; i < args.m; i += stride) {
        const int64_t rows = std::min(stride, args.m - i);
        stays ? multiply_panel<false>(product, i, i + rows) : multiply_panel(product, i, i + rows);
        if (activates) run(map_block<float>(args.activation, rows, columns, sums.from(i, j), args.out.from(i, j)));
      }
    }
  }
}

void gemm(const Gemm<float>& args) {
  for (int64_t batch = 0; batch < args.batches; ++batch) {
    Gemm<float> one = args;
    one.a.data += batch * args.a_batch_stride;
    one.b.data += batch * args.b_batch_stride;
    one.out.data += batch * args.out_batch_stride;
    if (one.pre_activation) one.pre_activation += batch * args.out_batch_stride;
    multiply(one);
  }
}

}  // namespace
}  // namespace fluxgrad::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fluxgrad::kernels {
FLUXGRAD_DISPATCH(Gemm, gemm)
FLUXGRAD_DISPATCH(Pack, pack)
}  // namespace fluxgrad::kernels
#endif
