#include "op_table/cases.h"

#include <fmt/format.h>

#include "autograd/ops.h"
#include "autograd/table/op_table.h"

namespace fluxgrad {
namespace {

using Cases = std::vector<NamedCase>;
using In = const Vars&;

std::string named(std::string_view op, const Shape& sizes) { return fmt::format("{}_{}", op, fmt::join(sizes, "_")); }

Var indices(const Shape& shape, std::initializer_list<float> values) { return constant(Tensor(shape, values)); }

void add_table(Cases& cases) {
  for (const OpEntry& entry : op_table()) {
    for (const Shape& sizes : entry.tested) cases.push_back({entry.at(sizes), named(entry.name, sizes)});
  }
}

void add_broadcasts(Cases& cases) {
  const std::pair<Shape, Shape> shapes[] = {{{}, {}}, {{33}, {}}, {{5, 1}, {15}}, {{2, 1, 3, 16}, {4, 1, 1}}};
  for (const std::string name : {"add", "subtract", "multiply", "divide", "maximum", "minimum"}) {
    for (const auto& [a, b] : shapes) {
      cases.push_back({{{{a}, {b, 0.5, 2}}, find_op(name)->at({1, 1}).op},
                       named(name + "_broadcast", {element_count(a), element_count(b)})});
    }
  }
}

void add_views(Cases& cases) {
  const auto add = [&](const char* name, const OpCase::Function& op) {
    cases.push_back({{{{{3, 5, 18}}, {{3, 2, 18}}}, op}, name});
  };
  add("reshape_view", [](In x) { return reshape(x[0], {15, -1, 2}); });
  add("reshape_copy", [](In x) { return reshape(transpose(x[0], 0, 2), {-1}); });
  add("reshape_slice", [](In x) { return reshape(slice(x[0], 2, 1, 16), {15, 4, 4}); });
  add("transpose", [](In x) { return square(transpose(x[0])); });
  add("flip", [](In x) { return flip(x[0], 2) * flip(x[0], 0); });
  add("broadcast_to", [](In x) { return broadcast_to(slice(x[0], 1, 4, 1), {2, 3, 7, 18}); });
  add("split", [](In x) { return split(x[0], {2, 1, 2}, 1)[0] * split(x[0], {2, 1, 2}, 1)[2]; });
  add("concat_inner", [](In x) { return concat({x[0], exp(x[1]), x[0]}, 1); });
  add("concat_in_place", [](In x) {
    const Var twice = exp(x[1]);
    return concat({concat({twice, x[1] * 2}, 0), twice, x[1]}, 0) * sum(twice);
  });
  add("stack_last", [](In x) { return stack({x[0], square(x[0])}, -1); });
  add("roll", [](In x) { return roll(x[0], -5); });
  add("gather_rows", [](In x) { return gather(x[0], 0, indices({4}, {2, 0, 2, 1})); });
  add("gather_each", [](In x) { return gather(x[0], 1, indices({3, 2}, {4, 4, 0, 3, 1, 2})); });
  add("scatter_add", [](In x) { return scatter_add(x[1], 1, indices({3, 2}, {4, 4, 0, 3, 1, 2}), 6); });
  add("top_k_of_3_axes", [](In x) { return top_k(x[0], 5).values; });
  add("first_and_last_axes",
      [](In x) { return max(x[0], 0) * sum(x[0], 2) + min(x[0], -1) * sum_of_squares(x[0], 0); });
  cases.push_back({{{{{67, 19}}, {{19, 67}}}, [](In x) { return multiply_add(transpose(x[0]), x[1], flip(x[1], 1)); }},
                   "scattered_operands"});
  for (const int64_t n : {1, 3, 15, 16, 17, 63, 65}) {
    cases.push_back({{{{{7, n}}}, [](In x) { return mean(transpose(x[0])); }}, named("mean_of_all", {n})});
  }
}

void add_products(Cases& cases) {
  const auto add = [&](const char* name, const Shape& a, const Shape& b, const OpCase::Function& op) {
    cases.push_back({{{{a}, {b}}, op}, name});
  };
  add("matmul_batched", {2, 3, 7, 5}, {2, 3, 5, 17}, [](In x) { return matmul(x[0], x[1]); });
  add("matmul_broadcast", {1, 5}, {5, 1}, [](In x) {
    return matmul(broadcast_to(x[0], {3, 5}), broadcast_to(flip(x[1], 0), {5, 4}));
  });
  add("matmul_strided", {2, 7, 10}, {5, 17, 2},
      [](In x) { return matmul(slice(x[0], 2, 3, 5), squeeze(slice(x[1], 2, 1, 1), 2)); });
}

}  // namespace

const std::vector<NamedCase>& op_cases() {
  static const Cases kCases = [] {
    Cases cases;
    for (const auto add : {add_table, add_broadcasts, add_views, add_products}) add(cases);
    return cases;
  }();
  return kCases;
}

const std::vector<OpMisuse>& op_misuses() {
  static const std::vector<OpMisuse> kMisuses{
      {{{2, 3}, {4}}, [](In x) { return x[0] + x[1]; }, "add: needs shapes that broadcast, but got [2, 3] and [4]"},
      {{{2, 3}},
       [](In x) {
         return reshape(x[0], {4, -1});
       },
       "reshape: needs the elements of [4, -1], but got [2, 3]"},
      {{{2, 3}}, [](In x) { return sum(x[0], 2); }, "sum: needs an axis 2, but got [2, 3]"},
      {{{2, 3}}, [](In x) { return slice(x[0], 1, 2, 2); }, "slice: needs 2 elements from 2, but got [2, 3]"},
      {{{2, 3}},
       [](In x) {
         return split(x[0], {1, 1})[0];
       },
       "split: needs an axis of the parts [1, 1], but got [2, 3]"},
      {{{2, 3}},
       [](In x) { return broadcast_to(x[0], {3}); },
       "broadcast_to: needs a shape that stretches to [3], but got [2, 3]"},
      {{{2, 3}, {3, 4}},
       [](In x) { return concat(x, 0); },
       "concat: needs parts that differ on the joined axis alone, but got [2, 3] and [3, 4]"},
      {{{2, 3}, {4, 5}},
       [](In x) { return matmul(x[0], x[1]); },
       "matmul: needs [..., m, k] and [..., k, n], but got [2, 3] and [4, 5]"},
      {{{2, 1, 3}, {4, 3, 5}},
       [](In x) { return matmul(x[0], x[1]); },
       "matmul: needs the same leading axes, but got [2, 1, 3] and [4, 3, 5]"},
      {{{2, 3}, {3, 5}},
       [](In x) { return linear(x[0], x[1]); },
       "linear: needs x [..., in] and a weight [out, in], but got [2, 3] and [3, 5]"},
      {{{2, 3}, {4}},
       [](In x) { return layer_norm(x[0], x[1], x[1]); },
       "layer_norm: needs x [..., width], and a gain and a bias [width], but got [2, 3] and [4] and [4]"},
      {{{2, 3}},
       [](In x) { return top_k(x[0], 4).values; },
       "top_k: needs k from 1 to the last axis, with k = 4, but got [2, 3]"},
      {{{2, 3}, {3, 1}},
       [](In x) { return gather(x[0], 1, x[1]); },
       "gather: needs x [outer..., length, inner...] and an index [outer..., count], but got [2, 3] and [3, 1]"},
      {{{1, 2, 6}},
       [](In x) { return attention(x[0], x[0], x[0], 4); },
       "attention: needs q, k and v [rows, length, width], with a width that 4 heads divide, but got [1, 2, 6] and [1, "
       "2, 6] and [1, 2, 6]"},
      {{{1, 2, 6}, {8, 2}},
       [](In x) { return lstm(x[0], x[1]); },
       "lstm: needs a drive [rows, length, 4 width] and a weight [4 width, width], but got [1, 2, 6] and [8, 2]"},
      {{{1, 2, 8}, {8, 2}},
       [](In x) { return gru(x[0], x[1]); },
       "gru: needs a drive [rows, length, 4 width] and a weight [3 width, width], but got [1, 2, 8] and [8, 2]"},
      {{{1, 2, 6}, {3, 5, 1}},
       [](In x) { return conv1d(x[0], x[1], {}); },
       "conv1d: needs x [rows, length, in], a weight [out, in, taps] and a bias [out], but got [1, 2, 6] and [3, 5, "
       "1]"},
      {{{1, 2, 6}},
       [](In x) { return max_pool(x[0], 3); },
       "max_pool: needs x [rows, length, channels] with a length of at least 3, but got [1, 2, 6]"},
  };
  return kMisuses;
}

}  // namespace fluxgrad
