// H(t) from B(t). docs/loops.md gives the reasons for its form.
#include "models/loop_net.h"

#include "models/fluxnet_parts.h"
#include "models/operating_box.h"

namespace fluxgrad {
namespace {

// H over B at a relative permeability of 2600, in A/m for each tesla.
constexpr double kTypicalReluctivity = 300;

Var rms(Var x) { return sqrt(mean(square(x), 1) + 1e-12); }

// Circular, so that the start phase does not matter. The context scales and shifts each channel.
struct ConvBlock {
  ConvBlock(const Scope& scope, int64_t width, int64_t dilation)
      : name(scope.name()),
        conv(scope / "conv", width, width, 3, {.dilation = dilation, .padding = Padding::circular}),
        steering(scope / "steering", width, 2 * width, init_constant(0)),
        out(scope / "out", width, width) {}

  Var operator()(Var x, Var context) const {
    const InLayer layer(name + ".steered");
    const auto [scale, shift] = split(unsqueeze(steering(context), 1), {x.size(2), x.size(2)});
    return out.added_to(x, silu(multiply_add(conv(x), 1 + scale, shift)));
  }

  std::string name;
  Conv1d conv;
  Linear steering, out;
};

class LoopNet : public Network {
 public:
  LoopNet(const Scope& scope, int64_t embedding, int64_t width, Dimensions dimensions)
      : points_(dimensions.points),
        box_(scope / kPerMaterial, dimensions.materials),
        code_((scope / kPerMaterial).parameter("code", {dimensions.materials, embedding}, init_uniform(0.5))),
        context_(scope / "context", {embedding + 6, 2 * width, width}, Activation::silu),
        first_(scope / "first", 4, width),
        level_(scope / "level", width, 1, init_constant(0)),
        head_(scope / "head", width, 1, init_uniform(0.01F)) {
    // Near neighbours first and last, for the corners, and in between far enough to see the last reversal.
    for (int64_t dilation = 1; 3 * dilation <= points_; dilation *= 2) add_block(scope, width, dilation);
    add_block(scope, width, 1);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const int64_t rows = batch.b_t.size(0);
    const OperatingBox::OfRows box = box_.of(batch.material, rows);
    const Var centred_b = batch.b_t - mean(batch.b_t, 1), size = waveform_size(centred_b), shape = centred_b / size;
    const Var ahead = (roll(shape, -1) - shape) * (static_cast<double>(points_) / 4), behind = roll(ahead, 1);
    const Var bias = minimum(maximum(batch.h_dc_a_m, -box.most_bias_a_m), box.most_bias_a_m);
    const Var context =
        context_(concat({of_rows(code_, batch.material, rows), box.inside(operating_points(batch, size)),
                         log(max(ahead, 1) + 1e-6), log(1e-6 - min(ahead, 1)), bias / kBiasScaleAM},
                        1));

    Var x = first_(stack({shape, asinh(ahead), asinh(behind), asinh(ahead - behind)}, 2));
    for (const ConvBlock& block : blocks_) x = block(x, context);
    const InLayer in_output("output");
    const Var form = shape + squeeze(head_(x), 2);
    const Var h = (form - mean(form, 1)) * (exp(level_(context)) * size * kTypicalReluctivity);
    if (!training) return {.log_loss = log(rms(h)), .details = {h}};

    const InLayer in_objective("objective");
    const Var error = rms(h - batch.h_a_m + mean(batch.h_a_m, 1)) / batch.loss_w_m3;
    return {.log_loss = log(rms(h)), .terms = {mean(error * box.weight)}};
  }

  Objective objective() const override { return {{{"loop_error", 1}}}; }
  int64_t shard_rows() const override { return std::clamp<int64_t>(768 / points_, 1, 32); }
  void fit_fixed(const Rows& training_rows) override { box_.fit(training_rows); }

 private:
  void add_block(const Scope& scope, int64_t width, int64_t dilation) {
    blocks_.emplace_back(scope / "blocks" / std::ssize(blocks_), width, dilation);
  }

  int64_t points_;
  OperatingBox box_;
  Parameter code_;
  Mlp context_;
  Linear first_, level_;
  std::vector<ConvBlock> blocks_;
  Linear head_;
};

}  // namespace

std::unique_ptr<Network> make_loop_net(const Scope& scope, Settings& settings, Dimensions dimensions) {
  const int64_t embedding = settings.integer("embedding", 8, 1, 256), width = settings.integer("width", 32, 1, 512);
  return std::make_unique<LoopNet>(scope, embedding, width, dimensions);
}

}  // namespace fluxgrad
