#pragma once

// What the stand-in for cuDNN's LSTM computes. It shares no code with our kernels, so as not to share their mistakes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace emulator {

// Matrices 0 to 3 take the input and 4 to 7 the previous output, each a row for each unit.
struct LstmLayer {
  enum Gate { input, forget, candidate, output, gates };
  static constexpr int64_t kMatrices = 8, kParts = kMatrices + 4;

  int64_t inputs, width;

  // The parts are shuffled and have gaps between them, so that a caller has to ask where each one is.
  int64_t slot() const { return width * std::max(inputs, width) + 3; }
  int64_t matrix_at(int64_t id) const { return (5 * id + 7) % kParts * slot() + 1; }
  int64_t bias_at(int64_t gate) const { return matrix_at(kMatrices + gate); }
  size_t weight_bytes() const { return kParts * slot() * sizeof(float); }
};

// Arrays are [rows, length, channels]. For each step and unit the tape holds the four gates, then the cell.
struct LstmPass : LstmLayer {
  static constexpr int64_t kCell = gates, kTaped = kCell + 1;

  int64_t rows, length;

  size_t tape_bytes() const { return rows * length * width * kTaped * sizeof(float); }

  void forward(const float* x, const float* weights, float* tape, float* y) const {
    for (int64_t step = 0; step < rows * length; ++step) {
      for (int64_t unit = 0; unit < width; ++unit) {
        float* taped = taped_at(tape, step, unit);
        for (int gate = 0; gate < gates; ++gate) {
          float sum = weights[bias_at(gate) + unit];
          for_each_term(
              step, unit, gate, [&](int64_t w, int64_t i) { sum += weights[w] * x[i]; },
              [&](int64_t w, int64_t i) { sum += weights[w] * y[i]; });
          taped[gate] = gate == candidate ? std::tanh(sum) : 1 / (1 + std::exp(-sum));
        }
        taped[kCell] = taped[forget] * cell_before(tape, step, unit) + taped[input] * taped[candidate];
        y[step * width + unit] = taped[output] * std::tanh(taped[kCell]);
      }
    }
  }

  // Leaves the gradients of the gates' sums in the gates' places, for backward_weights().
  void backward_data(const float* y_grad, const float* weights, float* tape, float* x_grad) const {
    std::vector<float> h_grad(y_grad, y_grad + rows * length * width), cell_grads(rows * width);
    std::fill_n(x_grad, rows * length * inputs, 0.0F);
    for (int64_t step = rows * length - 1; step >= 0; --step) {
      for (int64_t unit = 0; unit < width; ++unit) {
        float* taped = taped_at(tape, step, unit);
        float& cell_grad = cell_grads[step / length * width + unit];
        const float i = taped[input], f = taped[forget], g = taped[candidate], o = taped[output];
        const float squashed = std::tanh(taped[kCell]), grad = h_grad[step * width + unit];
        cell_grad += grad * o * (1 - squashed * squashed);
        taped[input] = cell_grad * g * i * (1 - i);
        taped[forget] = cell_grad * cell_before(tape, step, unit) * f * (1 - f);
        taped[candidate] = cell_grad * i * (1 - g * g);
        taped[output] = grad * squashed * o * (1 - o);
        cell_grad *= f;
        for (int gate = 0; gate < gates; ++gate) {
          for_each_term(
              step, unit, gate, [&](int64_t w, int64_t at) { x_grad[at] += taped[gate] * weights[w]; },
              [&](int64_t w, int64_t at) { h_grad[at] += taped[gate] * weights[w]; });
        }
      }
    }
  }

  void backward_weights(const float* x, const float* y, float* tape, float* weight_grads) const {
    for (int64_t step = 0; step < rows * length; ++step) {
      for (int64_t unit = 0; unit < width; ++unit) {
        for (int gate = 0; gate < gates; ++gate) {
          const float grad = taped_at(tape, step, unit)[gate];
          weight_grads[bias_at(gate) + unit] += grad;
          for_each_term(
              step, unit, gate, [&](int64_t w, int64_t i) { weight_grads[w] += grad * x[i]; },
              [&](int64_t w, int64_t i) { weight_grads[w] += grad * y[i]; });
        }
      }
    }
  }

  float* taped_at(float* tape, int64_t step, int64_t unit) const { return tape + (step * width + unit) * kTaped; }

  float cell_before(float* tape, int64_t step, int64_t unit) const {
    return step % length == 0 ? 0 : taped_at(tape, step - 1, unit)[kCell];
  }

  // For each product in a gate's sum, gives the weight's place and that of the other factor, in x or in y.
  template <class OfX, class OfY>
  void for_each_term(int64_t step, int64_t unit, int gate, OfX of_x, OfY of_y) const {
    for (int64_t i = 0; i < inputs; ++i) of_x(matrix_at(gate) + unit * inputs + i, step * inputs + i);
    if (step % length == 0) return;
    for (int64_t i = 0; i < width; ++i) of_y(matrix_at(gates + gate) + unit * width + i, (step - 1) * width + i);
  }
};

}  // namespace emulator
