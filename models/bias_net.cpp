// The effect of a DC bias. docs/bias.md gives the reasons for its form.
#include "models/bias_net.h"

#include "models/fluxnet_parts.h"
#include "models/operating_box.h"

namespace fluxgrad {
namespace {

constexpr int64_t kRowsPerProbe = 8;

struct Config {
  explicit Config(Settings& settings)
      : embedding(settings.integer("embedding", 8, 1, 256)),
        width(settings.integer("width", 72, 1, 1024)),
        depth(settings.integer("depth", 3, 0, 16)),
        roughness_weight(settings.number("roughness_weight", 0.05, 0, 100)),
        bending_weight(settings.number("bending_weight", 0.003, 0, 100)),
        disorder_weight(settings.number("disorder_weight", 0.3, 0, 100)) {}

  int64_t embedding, width, depth;
  double roughness_weight, bending_weight, disorder_weight;
};

// All that the effect depends on. It sees too little of a waveform to tell an ideal one from a measured one.
struct Conditions {
  Var code, shape, points, bias_a_m, least_bias_a_m, most_bias_a_m;
};

class BiasNet : public Network {
 public:
  BiasNet(const Scope& scope, const Config& config, int64_t materials)
      : config_(config),
        box_(scope / kPerMaterial, materials),
        code_((scope / kPerMaterial).parameter("code", {materials, config.embedding}, init_uniform(0.5))),
        first_(scope / "first", config.embedding + 7, config.width),
        head_(scope / "head", config.width, 1, init_uniform(0.01F)) {
    for (int64_t i = 0; i < config.depth; ++i) blocks_.emplace_back(scope / "blocks" / i, config.width);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const int64_t rows = batch.b_t.size(0);
    const OperatingBox::OfRows box = box_.of(batch.material, rows);
    const Var centred_b = batch.b_t - mean(batch.b_t, 1), size = waveform_size(centred_b);
    // A negative bias is a positive one with B upside down.
    const Var rates = window_rates(centred_b / where(greater(0, batch.h_dc_a_m), -size, size));
    const Var shape = concat({max(rates, 1), -min(rates, 1), mean(square(rates), 1)}, 1);
    const Conditions given{of_rows(code_, batch.material, rows),
                           2 * log(shape + 1e-6),
                           box.inside(operating_points(batch, size)),
                           abs(batch.h_dc_a_m),
                           box.least_bias_a_m,
                           box.most_bias_a_m};
    const Var predicted = log_factor(given);
    if (!training) return {.log_loss = predicted};

    const InLayer in_objective("objective");
    Vars terms = probe(given, box, training->noise);
    terms.insert(terms.begin(), mean(rounded_size(predicted - log(batch.loss_w_m3)) * box.weight));
    return {.log_loss = predicted, .terms = terms};
  }

  Objective objective() const override {
    return {{{"bias_error", 1},
             {"roughness", config_.roughness_weight},
             {"bending", config_.bending_weight},
             {"disorder", config_.disorder_weight}}};
  }

  int64_t shard_rows() const override { return 128; }
  void fit_fixed(const Rows& training_rows) override { box_.fit(training_rows); }

 private:
  Var log_factor(const Conditions& at) const {
    const InLayer in_conditions("conditions");
    const Var bias = minimum(at.bias_a_m, at.most_bias_a_m);
    const Var seen = maximum(bias, at.least_bias_a_m);
    Var x = first_(concat({at.code, at.shape, 2 * at.points, seen / kBiasScaleAM - 1}, 1), Activation::silu);
    for (const GatedBlock& block : blocks_) x = block(x);
    const InLayer in_output("output");
    // Below the data it falls as the square of the bias, whose sign cannot matter to a symmetric waveform.
    const Var within = head_(x) * square(bias / seen);
    // Past the data it rises in proportion, since to hold it there would promise too little loss.
    return multiply_add(abs(within), (at.bias_a_m - bias) / at.most_bias_a_m, within);
  }

  // Three made-up rows in a line, anywhere in the box. They give the roughness, the bending along the bias, and by how
  // much the effect falls too fast for the loss still to rise with frequency and flux density.
  Vars probe(const Conditions& given, const OperatingBox::OfRows& box, Noise& noise) const {
    const InLayer layer("probes");
    const int64_t rows = given.code.size(0), count = (rows + kRowsPerProbe - 1) / kRowsPerProbe;
    const Var hosts = arange(count) * static_cast<double>(kRowsPerProbe);
    const auto picked = [&](Var x) { return gather(x, 0, hosts); };
    const auto thrice = [](Var x) { return concat({x, x, x}, 0); };
    const auto per_axis = [](float freq, float size, float temp, float bias) {
      return constant(Tensor({4}, {freq, size, temp, bias}));
    };
    const auto [place, level, axis, draw] = split(picked(noise.uniform({rows, 6})), {3, 1, 1, 1});
    const Var direction = greater(per_axis(0.2F, 0.4F, 0.5F, 1), axis) - greater(per_axis(0, 0.2F, 0.4F, 0.5F), axis);
    const Var along_bias = slice(direction, 1, 3, 1);
    // Of any length, since a fixed one is blind to a ripple of that period.
    const Var length = multiply_add(draw, 0.2, 0.1);
    const Var most_bias = picked(given.most_bias_a_m);
    // The bias is bent where there are rows to interpolate between.
    const Var where_to =
        where(along_bias, picked(given.points), multiply_add(place, picked(box.high - box.low), picked(box.low)));
    const Var centre = concat({where_to, level * most_bias}, 1);
    const Var step = direction * length * per_axis(0.6F, 0.6F, 0.6F, kBiasScaleAM);
    const auto [points, bias] = split(concat({centre - step, centre, centre + step}, 0), {3, 1});
    const Vars line = split(log_factor({thrice(picked(given.code)), thrice(picked(given.shape)), points, abs(bias),
                                        thrice(picked(given.least_bias_a_m)), thrice(most_bias)}),
                            {count, count, count}, 0);
    const Var bend = line[0] + line[2] - 2 * line[1];
    const Var least = sum(direction * per_axis(-0.4F, -1, -1e3F, -1e3F), 1);
    // As a square, so that between measured levels the effect is a spline. Its size would allow a kink anywhere.
    return {mean(rounded_size(bend) * (1 - along_bias)), mean(square(bend / square(length)) * along_bias),
            mean(relu(least - (line[2] - line[0]) / (1.2 * length)))};
  }

  Config config_;
  OperatingBox box_;
  Parameter code_;
  Linear first_;
  std::vector<GatedBlock> blocks_;
  Linear head_;
};

}  // namespace

std::unique_ptr<Network> make_bias_net(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<BiasNet>(scope, Config(settings), dimensions.materials);
}

}  // namespace fluxgrad
