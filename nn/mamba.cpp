#include "nn/mamba.h"

#include <cmath>

namespace fluxgrad {
namespace {

// Time steps spread from 0.001 to 0.1, before the softplus.
void init_time_steps(const Tensor& bias, Random random) {
  for (int64_t i = 0; i < bias.size(); ++i) bias[i] = std::log(std::expm1(1e-3F * std::pow(100.0F, random.uniform(i))));
}

// State n of every channel decays at rate n + 1.
void init_decay_rates(const Tensor& a_log, Random /*unused*/) {
  for (int64_t i = 0; i < a_log.size(); ++i) a_log[i] = std::log(static_cast<float>(i % a_log.shape()[1] + 1));
}

}  // namespace

MambaBlock::MambaBlock(const Scope& scope, const MambaSizes& sizes)
    : name_(scope.name()),
      inner_(sizes.expand * sizes.width),
      rank_((sizes.width + 15) / 16),
      state_(sizes.state),
      norm_(scope / "norm", sizes.width),
      in_proj_(scope / "in_proj", sizes.width, 2 * inner_, Linear::Bias::without),
      x_proj_(scope / "x_proj", inner_, rank_ + 2 * state_, Linear::Bias::without),
      out_proj_(scope / "out_proj", inner_, sizes.width, Linear::Bias::without),
      conv_weight_(scope.parameter("conv1d.weight", {inner_, 1, sizes.taps}, init_for_fan_in(sizes.taps))),
      conv_bias_(scope.parameter("conv1d.bias", {inner_}, init_for_fan_in(sizes.taps))),
      dt_weight_(scope.parameter("dt_proj.weight", {inner_, rank_}, init_for_fan_in(rank_))),
      dt_bias_(scope.parameter("dt_proj.bias", {inner_}, init_time_steps)),
      a_log_(scope.parameter("A_log", {inner_, state_}, init_decay_rates)),
      d_(scope.parameter("D", {inner_}, init_constant(1))) {}

Var MambaBlock::convolve(Var x) const {
  const InLayer layer(name_ + ".conv1d");
  return causal_conv_silu(x, squeeze(conv_weight_, 1), conv_bias_);
}

Var MambaBlock::time_steps(Var low_rank) const {
  const InLayer layer(name_ + ".dt_proj");
  return linear(low_rank, dt_weight_, dt_bias_, Activation::softplus);
}

Var MambaBlock::mix(Var residual, Var projected) const {
  const InLayer layer(name_ + ".scan");
  auto [x, gate] = split(projected, {inner_, inner_});
  x = convolve(x);
  auto [dt, b, c] = split(x_proj_(x), {rank_, state_, state_});
  dt = time_steps(dt);
  return out_proj_.added_to(residual, silu_gate(selective_scan(x, dt, -exp(a_log_), b, c, d_), gate));
}

// Apart from one scale for each token, the norm and the projection are linear. So the block's largest product can take
// the rows and the positions apart, rows + length vectors in place of rows x length.
Var MambaBlock::operator()(Var content, Var positions) const {
  const InLayer layer(norm_.name);
  const Var centred_content = content - mean(content, -1), centred_positions = positions - mean(positions, -1);
  const Var variance = sum_of_squares(centred_content + centred_positions, -1) / static_cast<double>(content.size(-1));
  const Var gain = norm_.gain;
  const Var unscaled = in_proj_(centred_content * gain) + in_proj_(centred_positions * gain);
  return mix(content + positions, multiply_add(unscaled, 1 / sqrt(variance + kLayerNormEpsilon), in_proj_(norm_.bias)));
}

}  // namespace fluxgrad
