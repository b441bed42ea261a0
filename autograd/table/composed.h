#pragma once

#include "autograd/ops.h"

// Each fused op again, made of simple ones and written from its definition.
namespace fluxgrad::composed {

Var product(Var a, Var b);  // matmul(), which the others take as simple
Var linear(Var x, Var weight, Var bias);
Var layer_norm(Var x, Var gain, Var bias);
Var softmax(Var x);
Var causal_conv_silu(Var x, Var weight, Var bias);
Var selective_scan(Var x, Var dt, Var a, Var b, Var c, Var d);
Var attention(Var q, Var k, Var v, int64_t heads);
Var lstm(Var drive, Var weight, bool reverse);
Var gru(Var drive, Var weight, bool reverse);
Var conv1d(Var x, Var weight, Var bias, const ConvOptions& options);
Var max_pool(Var x, int64_t window);

}  // namespace fluxgrad::composed
