#include "tensor/kernels/rms_norm.h"

#include <cmath>

namespace fluxgrad::kernels {

void run(const RmsNorm<double>& args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    const double* x = args.x + row * args.width;
    double squares = 0;
    for (int64_t i = 0; i < args.width; ++i) squares += x[i] * x[i];
    const double scale = 1 / std::sqrt(squares / args.width + args.epsilon);
    if (args.scales) args.scales[row] = scale;
    for (int64_t i = 0; i < args.width; ++i) args.out[row * args.width + i] = x[i] * scale;
  }
}

}  // namespace fluxgrad::kernels
