#include "autograd/table/op_table.h"

#include <algorithm>

#include "autograd/table/composed.h"

namespace fluxgrad {
namespace {

using Table = std::vector<OpEntry>;
using In = const Vars&;
using Sizes = const Shape&;

std::vector<Shape> at_each_width(const Shape& before) {
  std::vector<Shape> all;
  for (const int64_t width : {1, 3, 15, 16, 17, 63, 64, 65}) all.emplace_back(before).push_back(width);
  return all;
}

// For an op whose sizes are the shape of its first input.
void add_on_rows(Table& table, std::string name, std::function<OpCase(Sizes)> at) {
  table.push_back({std::move(name), {"rows", "width"}, {256, 128}, at_each_width({3}), std::move(at)});
}

void add_elementwise(Table& table) {
  const auto add = [&](const char* name, std::function<OpCase(Sizes)> at) {
    table.push_back({name, {"rows", "width"}, {256, 128}, {{3, 1}, {3, 17}, {3, 64}}, std::move(at)});
  };
  const std::tuple<const char*, Var (*)(Var), float, float> unary[] = {
      {"square", square, -2, 2},    {"sqrt", sqrt, 0.1, 9}, {"abs", abs, -2, 2},     {"exp", exp, -5, 5},
      {"expm1", expm1, -1, 1},      {"log", log, 0.05, 50}, {"asinh", asinh, -9, 9}, {"tanh", tanh, -4, 4},
      {"sigmoid", sigmoid, -9, 9},  {"relu", relu, -2, 2},  {"silu", silu, -9, 9},   {"gelu", gelu, -6, 6},
      {"softplus", softplus, -9, 9}};
  for (const auto& [name, function, low, high] : unary) {
    add(name, [f = function, low = low, high = high](Sizes n) {
      return OpCase{{{n, low, high}}, [=](In x) { return f(x[0]); }};
    });
  }
  // clang-format off
  const std::pair<const char*, Var (*)(Operand, Operand)> binary[] = {
      {"add", operator+}, {"subtract", operator-}, {"multiply", operator*}, {"divide", operator/},
      {"maximum", maximum}, {"minimum", minimum}};
  // clang-format on
  for (const auto& [name, function] : binary) {
    add(name, [f = function](Sizes n) { return OpCase{{{n}, {n, 0.5, 2}}, [=](In x) { return f(x[0], x[1]); }}; });
  }
  add("negate", [](Sizes n) { return OpCase{{{n}}, [](In x) { return -x[0]; }}; });
  add("where", [](Sizes n) {
    return OpCase{{{n}, {{n[1]}}, {{n[0], 1}}}, [](In x) { return where(greater(x[0], 0), x[1], x[2]); }};
  });
  add("multiply_add", [](Sizes n) {
    return OpCase{{{{2, n[0], n[1]}}, {{n[0], 1}}, {{n[1]}}},
                  [](In x) { return multiply_add(x[0], x[1], x[2]); },
                  [](In x) { return x[0] * x[1] + x[2]; }};
  });
  add("silu_gate", [](Sizes n) {
    return OpCase{
        {{n}, {n}}, [](In x) { return silu_gate(x[0], x[1]); }, [](In x) { return x[0] * x[1] * sigmoid(x[1]); }};
  });
  add("dropout", [](Sizes n) {
    return OpCase{{{n}}, [](In x) {
                    Noise noise(Random(1), variable(Tensor({}, {7})));
                    return dropout(x[0], 0.3, &noise);
                  }};
  });
  // It changes its state from run to run, and so has tests of its own.
  table.push_back({"adamw_step", {"rows", "width"}, {256, 256}, {}, [](Sizes n) {
                     return OpCase{
                         {{n}}, [=](In x) {
                           const AdamWState state{variable(Tensor(n)), variable(Tensor(n)), variable(Tensor(n))};
                           adamw_step(state, x[0], constant(1), constant(1e-3), constant(1), {});
                           return state.weights;
                         }};
                   }});
}

void add_moves(Table& table) {
  const auto scattered = [](int64_t count, int64_t length) {
    const Tensor index({count});
    for (int64_t i = 0; i < count; ++i) index[i] = Random(0).bits(i) % length;
    return constant(index);
  };
  const std::vector<std::string> names{"rows", "picked", "width"};
  table.push_back({"gather", names, {4096, 64, 128}, {{1, 1, 1}, {3, 7, 17}}, [=](Sizes n) {
                     return OpCase{{{{n[0], n[2]}}}, [=](In x) { return gather(x[0], 0, scattered(n[1], n[0])); }};
                   }});
  table.push_back(
      {"scatter_add", names, {32, 64, 128}, {{1, 1, 1}, {3, 7, 17}}, [=](Sizes n) {
         return OpCase{{{{n[1], n[2]}}}, [=](In x) { return scatter_add(x[0], 0, scattered(n[1], n[0]), n[0]); }};
       }});
  table.push_back({"top_k", {"rows", "width", "k"}, {8, 32, 5}, {{1, 1, 1}, {15, 18, 5}}, [](Sizes n) {
                     return OpCase{{{{n[0], n[1]}}}, [=](In x) { return top_k(x[0], n[2]).values; }};
                   }});
  table.push_back(
      {"transposed_copy", {"rows", "width"}, {256, 128}, {{1, 1}, {5, 33}, {33, 5}, {16, 32}, {35, 17}}, [](Sizes n) {
         return OpCase{{{n}}, [](In x) { return contiguous(transpose(x[0])); }};
       }});
}

void add_reductions(Table& table) {
  // The first two are long enough for a GPU to take in two passes.
  std::vector<Shape> tested{{2, 4099, 1}, {1, 131, 35}};
  for (const Shape& n : at_each_width({})) tested.insert(tested.end(), {{2, 5, n[0]}, {10, n[0], 1}});
  const std::pair<const char*, Var (*)(Var, int)> reductions[] = {
      {"sum", sum}, {"sum_of_squares", sum_of_squares}, {"mean", mean}, {"max", max}, {"min", min}};
  for (const auto& [name, function] : reductions) {
    table.push_back({name, {"outer", "length", "inner"}, {1, 256, 128}, tested, [f = function](Sizes n) {
                       const float size = n[1] > 1000 ? 0.5 : 2;
                       return OpCase{{{n, -size, size}}, [=](In x) { return f(x[0], 1); }};
                     }});
  }
  add_on_rows(table, "softmax", [](Sizes n) {
    return OpCase{{{n, -6, 6}}, [](In x) { return softmax(x[0]); }, [](In x) { return composed::softmax(x[0]); }};
  });
  add_on_rows(table, "normalize", [](Sizes n) { return OpCase{{{n, 0.5, 2}}, [](In x) { return normalize(x[0]); }}; });
  add_on_rows(table, "layer_norm", [](Sizes n) {
    return OpCase{{{{2, n[0], n[1]}}, {{n[1]}}, {{n[1]}}},
                  [](In x) { return layer_norm(x[0], x[1], x[2]); },
                  [](In x) { return composed::layer_norm(x[0], x[1], x[2]); }};
  });
  add_on_rows(table, "residual_layer_norm", [](Sizes n) {
    return OpCase{{{n}, {{n[1]}}, {{n[1]}}, {n}},
                  [](In x) { return layer_norm(x[0], x[1], x[2], x[3]); },
                  [](In x) { return composed::layer_norm(x[0] + x[3], x[1], x[2]); }};
  });
  add_on_rows(table, "fourier", [](Sizes n) { return OpCase{{{n}}, [](In x) { return fourier(x[0]); }}; });
}

void add_products(Table& table) {
  const std::vector<std::string> names{"m", "n", "k"};
  const Shape usual{256, 512, 128};
  const std::vector<Shape> tested{{1, 1, 1},   {1, 65, 17}, {5, 15, 3},   {6, 64, 16}, {7, 17, 257},
                                  {8, 33, 15}, {9, 47, 5},  {13, 129, 2}, {49, 63, 7}, {259, 3, 19}};
  table.push_back({"matmul", names, usual, tested, [](Sizes n) {
                     return OpCase{{{{n[0], n[2]}}, {{n[2], n[1]}}},
                                   [](In x) { return matmul(x[0], x[1]); },
                                   [](In x) { return composed::product(x[0], x[1]); }};
                   }});
  table.push_back({"matmul_transposed", names, usual, tested, [](Sizes n) {
                     // A computed b is packed on the way.
                     return OpCase{{{{n[2], n[0]}}, {{n[1], n[2]}}},
                                   [](In x) { return matmul(transpose(x[0]), transpose(x[1] * 0.5)); }};
                   }});
  const char* const suffixes[] = {"", "_tanh", "_sigmoid", "_relu", "_silu", "_gelu", "_softplus"};
  for (size_t i = 0; i < std::size(suffixes); ++i) {
    const auto activation = static_cast<Activation>(i);
    table.push_back({std::string("linear") + suffixes[i], names, usual, {tested[i], tested[i + 3]}, [=](Sizes n) {
                       return OpCase{
                           {{{n[0], n[2]}, -1, 1}, {{n[1], n[2]}, -0.5, 0.5}, {{n[1]}}, {{n[0], n[1]}}},
                           [=](In x) { return linear(x[0], x[1], x[2], activation, x[3]); },
                           [=](In x) { return activate(composed::linear(x[0], x[1], x[2]) + x[3], activation); }};
                     }});
  }
}

// Operands are parts of wider arrays, as they are in a Mamba block.
void add_state_space(Table& table) {
  const auto half = [](Var x, int which) { return slice(x, 2, which * x.size(2) / 2, x.size(2) / 2); };
  std::vector<Shape> tested{{1, 1, 1, 1}, {2, 3, 15, 4}, {3, 7, 17, 3}, {2, 8, 33, 9}, {1, 33, 16, 16}, {1, 9, 3, 19}};
  table.push_back(
      {"selective_scan", {"rows", "length", "channels", "states"}, {8, 32, 256, 16}, tested, [=](Sizes n) {
         const Shape sequence{n[0], n[1], n[2]};
         const auto with = [=](auto scan) {
           return [=](In x) { return scan(x[0], x[1], x[2], half(x[3], 0), half(x[3], 1), x[4]); };
         };
         return OpCase{{{sequence}, {sequence, 0.01, 1}, {{n[2], n[3]}, -4, -0.1}, {{n[0], n[1], 2 * n[3]}}, {{n[2]}}},
                       with(selective_scan),
                       with(composed::selective_scan)};
       }});
  tested.back().back() = 16;
  table.push_back({"causal_conv_silu", {"rows", "length", "channels", "taps"}, {8, 32, 256, 4}, tested, [=](Sizes n) {
                     return OpCase{{{{n[0], n[1], 2 * n[2]}}, {{n[2], n[3]}, -1, 1}, {{n[2]}}},
                                   [=](In x) { return causal_conv_silu(half(x[0], 1), x[1], x[2]); },
                                   [=](In x) { return composed::causal_conv_silu(half(x[0], 1), x[1], x[2]); }};
                   }});
}

void add_attention(Table& table) {
  const std::vector<Shape> tested{{1, 1, 1, 1},   {2, 15, 2, 3},  {1, 49, 2, 12},
                                  {2, 65, 1, 17}, {1, 131, 1, 4}, {1, 5, 1, 65}};
  table.push_back({"attention", {"rows", "length", "heads", "head_width"}, {4, 128, 4, 12}, tested, [](Sizes n) {
                     const int64_t heads = n[2], width = heads * n[3];
                     const auto with = [=](auto attend) {
                       return [=](In x) {
                         const auto [q, k, v] = split(x[0], {width, width, width});
                         return attend(q, k, v, heads);
                       };
                     };
                     return OpCase{{{{n[0], n[1], 3 * width}}}, with(attention), with(composed::attention)};
                   }});
}

void add_recurrences(Table& table) {
  using Recurrence = Var (*)(Var, Var, bool);
  const auto add = [&](const std::string& name, Recurrence fused, Recurrence simple, int64_t gates) {
    for (const bool reverse : {false, true}) {
      table.push_back({name + (reverse ? "_reverse" : ""),
                       {"rows", "length", "width"},
                       {4, 128, 48},
                       {{1, 1, 1}, {2, 5, 3}, {7, 3, 17}, {4, 9, 32}, {1, 2, 65}},
                       [=](Sizes n) {
                         return OpCase{{{{n[0], n[1], 4 * n[2]}}, {{gates * n[2], n[2]}, -0.4, 0.4}},
                                       [=](In x) { return fused(x[0], x[1], reverse); },
                                       [=](In x) { return simple(x[0], x[1], reverse); }};
                       }});
    }
  };
  add("lstm", lstm, composed::lstm, 4);
  add("gru", gru, composed::gru, 3);
  // With the input's projection, which is how vendors offer it.
  table.push_back(
      {"lstm_layer", {"rows", "length", "inputs", "width"}, {4, 128, 48, 32}, {{2, 5, 7, 3}}, [](Sizes n) {
         const auto with = [](Recurrence recur) {
           return [=](In x) { return recur(linear(x[0], x[1], x[3]), x[2], false); };
         };
         return OpCase{
             {{{n[0], n[1], n[2]}}, {{4 * n[3], n[2]}, -0.2, 0.2}, {{4 * n[3], n[3]}, -0.2, 0.2}, {{4 * n[3]}}},
             with(lstm),
             with(composed::lstm)};
       }});
}

void add_convolutions(Table& table) {
  const std::vector<Shape> tested{{2, 1, 1, 1, 1, 1},   {2, 7, 3, 17, 5, 1},  {2, 17, 15, 5, 4, 3},
                                  {2, 3, 2, 65, 5, 2},  {2, 9, 53, 16, 5, 1}, {2, 131, 2, 3, 3, 1},
                                  {2, 6, 17, 18, 3, 2}, {2, 70, 8, 1, 9, 4},  {1, 16, 12, 12, 9, 2}};
  const std::pair<const char*, ConvOptions> kinds[] = {
      {"conv1d", {1, Padding::zeros}},
      {"conv1d_circular_silu", {1, Padding::circular, Activation::silu}},
      {"conv1d_causal_silu", {1, Padding::causal, Activation::silu}}};
  for (const auto& [name, kind] : kinds) {
    table.push_back({name,
                     {"rows", "length", "inputs", "outputs", "taps", "dilation"},
                     {4, 128, 48, 32, 5, 1},
                     tested,
                     [kind = kind](Sizes n) {
                       const ConvOptions options{n[5], kind.padding, kind.activation};
                       return OpCase{{{{n[0], n[1], n[2]}}, {{n[3], n[2], n[4]}, -0.5, 0.5}, {{n[3]}}},
                                     [=](In x) { return conv1d(x[0], x[1], x[2], options); },
                                     [=](In x) { return composed::conv1d(x[0], x[1], x[2], options); }};
                     }});
  }
  std::vector<Shape> pools;
  for (const int64_t channels : {1, 16, 17}) {
    for (const int64_t window : {1, 4, 11}) pools.push_back({2, 11, channels, window});
  }
  table.push_back({"max_pool", {"rows", "length", "channels", "window"}, {4, 128, 32, 4}, pools, [](Sizes n) {
                     return OpCase{{{{n[0], n[1], n[2]}}},
                                   [=](In x) { return max_pool(x[0], n[3]); },
                                   [=](In x) { return composed::max_pool(x[0], n[3]); }};
                   }});
}

}  // namespace

const std::vector<OpEntry>& op_table() {
  static const Table kTable = [] {
    Table table;
    for (const auto add : {add_elementwise, add_moves, add_reductions, add_products, add_state_space, add_attention,
                           add_recurrences, add_convolutions}) {
      add(table);
    }
    return table;
  }();
  return kTable;
}

const OpEntry* find_op(std::string_view name) {
  const auto found = std::ranges::find(op_table(), name, &OpEntry::name);
  return found == op_table().end() ? nullptr : &*found;
}

}  // namespace fluxgrad
