#pragma once

#include <cstdint>

namespace fluxgrad::kernels {

// Scales each row of x to a mean square of 1.
template <class T>
struct RmsNorm {
  int64_t rows, width;
  T epsilon;
  const T* x;
  T* out;
  T* scales;  // optional, [rows]: what the gradient rule needs
};

void run(const RmsNorm<float>& args);
void run(const RmsNorm<double>& args);

}  // namespace fluxgrad::kernels
