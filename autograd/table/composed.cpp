#include "autograd/table/composed.h"

#include <cmath>

namespace fluxgrad::composed {
namespace {

Var at_time(Var x, int64_t t) { return slice(x, 1, t, 1); }

// x[t + shift] at each t.
Var shifted(Var x, int64_t shift, bool circular) {
  const Var rolled = transpose(roll(transpose(x), -shift));
  const Tensor inside({x.size(1), 1});
  for (int64_t t = 0; t < x.size(1); ++t) inside[t] = circular || (t + shift >= 0 && t + shift < x.size(1)) ? 1 : 0;
  return rolled * constant(inside);
}

Var tap(Var weight, int64_t index) { return squeeze(slice(weight, -1, index, 1), -1); }

}  // namespace

Var product(Var a, Var b) { return squeeze(sum(unsqueeze(a, 2) * b, 1), 1); }

Var linear(Var x, Var weight, Var bias) { return squeeze(sum(unsqueeze(x, -2) * weight, -1), -1) + bias; }

Var layer_norm(Var x, Var gain, Var bias) {
  const Var centred = x - mean(x, -1);
  return centred / sqrt(mean(square(centred), -1) + 1e-5) * gain + bias;
}

Var softmax(Var x) { return exp(x) / sum(exp(x), -1); }

Var causal_conv_silu(Var x, Var weight, Var bias) {
  Var total = bias;
  for (int64_t j = 0; j < weight.size(1); ++j)
    total = total + tap(weight, j) * shifted(x, j + 1 - weight.size(1), false);
  return total * sigmoid(total);
}

Var selective_scan(Var x, Var dt, Var a, Var b, Var c, Var d) {
  Var h = constant(0);
  Vars outputs;
  for (int64_t t = 0; t < x.size(1); ++t) {
    const Var step = transpose(at_time(dt, t));
    h = exp(step * a) * h + step * transpose(at_time(x, t)) * at_time(b, t);
    outputs.push_back(transpose(sum(h * at_time(c, t), 2)));
  }
  return concat(outputs, 1) + x * d;
}

Var attention(Var q, Var k, Var v, int64_t heads) {
  const auto by_head = [&](Var x) { return transpose(reshape(x, {x.size(0), x.size(1), heads, -1}), 1, 2); };
  const Var scores = matmul(by_head(q), transpose(by_head(k))) / std::sqrt(q.size(2) / heads);
  return reshape(transpose(matmul(composed::softmax(scores), by_head(v)), 1, 2), q.shape());
}

Var lstm(Var drive, Var weight, bool reverse) {
  if (reverse) return flip(composed::lstm(flip(drive, 1), weight, false), 1);
  const int64_t width = weight.size(1);
  Var h = full({drive.size(0), 1, width}, 0), c = h;
  Vars outputs;
  for (int64_t t = 0; t < drive.size(1); ++t) {
    const auto [i, f, g, o] = split(at_time(drive, t) + matmul(h, transpose(weight)), {width, width, width, width});
    c = sigmoid(f) * c + sigmoid(i) * tanh(g);
    h = outputs.emplace_back(sigmoid(o) * tanh(c));
  }
  return concat(outputs, 1);
}

Var gru(Var drive, Var weight, bool reverse) {
  if (reverse) return flip(composed::gru(flip(drive, 1), weight, false), 1);
  const int64_t width = weight.size(1);
  Var h = full({drive.size(0), 1, width}, 0);
  Vars outputs;
  for (int64_t t = 0; t < drive.size(1); ++t) {
    const auto [x_r, x_z, bias_n, x_n] = split(at_time(drive, t), {width, width, width, width});
    const auto [h_r, h_z, h_n] = split(matmul(h, transpose(weight)), {width, width, width});
    const Var r = sigmoid(x_r + h_r), z = sigmoid(x_z + h_z), n = tanh(x_n + r * (h_n + bias_n));
    h = outputs.emplace_back((1 - z) * n + z * h);
  }
  return concat(outputs, 1);
}

Var conv1d(Var x, Var weight, Var bias, const ConvOptions& options) {
  const int64_t span = (weight.size(2) - 1) * options.dilation,
                lead = options.padding == Padding::causal ? span : span / 2;
  Var total = bias;
  for (int64_t j = 0; j < weight.size(2); ++j) {
    total = total + matmul(shifted(x, j * options.dilation - lead, options.padding == Padding::circular),
                           transpose(tap(weight, j)));
  }
  return activate(total, options.activation);
}

Var max_pool(Var x, int64_t window) {
  Vars outputs;
  for (int64_t t = 0; t + window <= x.size(1); t += window) outputs.push_back(max(slice(x, 1, t, window), 1));
  return concat(outputs, 1);
}

}  // namespace fluxgrad::composed
