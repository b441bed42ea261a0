// HARDCORE: estimates H, takes the area of the loop, and corrects that. docs/baselines.md says which choices are its
// authors' and which are ours.
#include "models/baselines/baseline.h"
#include "models/baselines/baselines.h"
#include "models/baselines/inputs.h"
#include "nn/layers.h"
#include "nn/losses.h"

namespace fluxgrad {
namespace {

constexpr int64_t kSeries = 5, kScalars = BaselineInputs::kConditions + BaselineInputs::kShapeMeasures + 4;
constexpr double kMostCorrection = 0.2;
// A tenth of the thinnest loops of power ferrites, in the units of shape and field.
constexpr double kThinLoop = 0.003;

// ln(area), bent so that it goes on falling where a young network's loop has no area or runs the wrong way.
Var soft_log_area(Var area) { return asinh(area / (2 * kThinLoop)) + std::log(kThinLoop); }

// A circular convolution whose filters each learn their direction and their length apart.
class NormedConv {
 public:
  NormedConv(const Scope& scope, int64_t inputs, int64_t outputs, int64_t taps, int64_t dilation)
      : name_(scope.name()),
        direction_(scope.parameter("weight_v", {outputs, inputs, taps}, init_for_fan_in(inputs * taps))),
        length_(scope.parameter("weight_g", {outputs}, init_constant(0.5))),
        bias_(scope.parameter("bias", {outputs}, init_for_fan_in(inputs * taps))),
        options_{dilation, Padding::circular} {}

  Var operator()(Var x) const { return convolve(x, bias_); }
  // Less its mean over the period. That cancels the bias, whose gradient would be rounding noise for Adam to amplify.
  Var about_mean(Var x) const {
    const InLayer layer(name_);
    const Var y = convolve(x, {});
    return y - mean(y, 1);
  }

 private:
  Var convolve(Var x, Var bias) const {
    const InLayer layer(name_);
    const Var direction = direction_;
    const Var weight = normalize(reshape(direction, {direction.size(0), -1})) * unsqueeze(length_, 1);
    return conv1d(x, reshape(weight, direction.shape()), bias, options_);
  }

  std::string name_;
  Parameter direction_, length_, bias_;
  ConvOptions options_;
};

struct Config {
  Config(Settings& settings, Dimensions dimensions)
      : width(settings.integer("width", 12, 2, 1024)),
        second_width(settings.integer("second_width", 8, 1, 1024)),
        taps(settings.integer("kernel", 9, 1, 63)),
        dilation(settings.integer("dilation", std::max<int64_t>(1, dimensions.points / 256), 1, 256)),
        correction_width(settings.integer("correction_width", 8, 1, 1024)),
        shard_rows(std::clamp<int64_t>(2048 / dimensions.points, 1, 16)),
        learns_h(dimensions.with_h) {}

  int64_t width, second_width, taps, dilation, correction_width, shard_rows;
  bool learns_h;
};

class Hardcore : public Baseline {
 public:
  Hardcore(const Scope& scope, Settings& settings, const Config& config)
      : Baseline(settings),
        shard_rows_(config.shard_rows),
        learns_h_(config.learns_h),
        first_(scope / "convs" / 0, kSeries, config.width, config.taps, config.dilation),
        second_(scope / "convs" / 1, config.width, config.second_width, config.taps, 2 * config.dilation),
        last_(scope / "convs" / 2, config.second_width, 1, config.taps, 4 * config.dilation),
        shift_(scope / "shift", kScalars, config.width - 1),
        correction_(scope / "correction", {kScalars, config.correction_width, 1}, Activation::tanh) {}

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const BaselineInputs inputs(batch);
    const Var scalars = scalars_of(inputs), field = estimate_field(inputs, scalars);
    const InLayer in_area("area");
    // The shoelace formula.
    const Var area = sum(field * (roll(inputs.shape, -1) - roll(inputs.shape, 1)), 1) / 2;
    const InLayer in_output("output");
    const Var factor = multiply_add(tanh(correction_(scalars)), kMostCorrection, 1);
    const Var log_loss =
        soft_log_area(area) + log(factor * batch.freq_hz * kUsualReluctivity) + 2 * log(inputs.b_peak_t);

    const InLayer in_objective("objective");
    Outcome outcome = outcome_of(log_loss, batch, training);
    if (training && learns_h_) outcome.terms.push_back(mean_squared_error(field, inputs.field));
    return outcome;
  }

  Objective objective() const override {
    return learns_h_ ? Objective{.terms = {{"error", 1}, {"field", 1}}, .handover = true} : Baseline::objective();
  }

  int64_t shard_rows() const override { return shard_rows_; }

 private:
  // [rows, kScalars]
  static Var scalars_of(const BaselineInputs& inputs) {
    const auto [log_freq, temp, log_peak] = split(inputs.conditions, {1, 1, 1});
    const Var log_travel = log_peak + log(mean(abs(inputs.rate), 1));
    const Var plain = exp(concat({log_peak, log_travel, -log_freq}, 1)) / 3;
    return concat({inputs.conditions, inputs.shape_measures(), log_travel, plain}, 1);
  }

  // [rows, points], in the units of BaselineInputs::field.
  Var estimate_field(const BaselineInputs& inputs, Var scalars) const {
    const Var shape = inputs.shape, rate = inputs.rate;
    const Var relative_freq = exp(slice(inputs.conditions, 1, 0, 1));
    const Var bend = (rate - roll(rate, 1)) * (shape.size(1) / 128.0);
    const Var series = as_channels({shape, shape * (inputs.b_peak_t / 0.15), asinh(rate * relative_freq),
                                    asinh(bend * square(relative_freq)), shape * square(square(shape))});
    const InLayer in_hidden("hidden");
    // One channel is left to the waveform alone.
    const Var shift = concat({full({shape.size(0), 1}, 0), shift_(scalars, Activation::tanh)}, 1);
    // On so few channels, a tanh of its own fills the vectors better than a fused one.
    const Var hidden = tanh(second_(tanh(first_(series)) + unsqueeze(shift, 1)));
    const InLayer in_field("field");
    return shape - mean(shape, 1) + squeeze(last_.about_mean(hidden), 2);
  }

  int64_t shard_rows_;
  bool learns_h_;
  NormedConv first_, second_, last_;
  Linear shift_;
  Mlp correction_;
};

}  // namespace

std::unique_ptr<Network> make_hardcore(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<Hardcore>(scope, settings, Config(settings, dimensions));
}

}  // namespace fluxgrad
