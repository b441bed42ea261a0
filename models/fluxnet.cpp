// fluxnet. docs/fluxnet.md gives the reasons for its form.
#include "models/fluxnet.h"

#include <fmt/core.h>

#include "models/fluxnet_parts.h"
#include "models/power_law.h"
#include "models/probes.h"
#include "models/waveform_encoder.h"

namespace fluxgrad {
namespace {

struct Config {
  Config(Settings& settings, Dimensions dimensions)
      : materials(dimensions.materials),
        embedding(settings.integer("embedding", 16, 1, 256)),
        width(settings.integer("width", 96, 1, 1024)),
        depth(settings.integer("depth", 2, 0, 16)),
        encoder{dimensions.points, settings.integer("harmonics", 32, 1, 256), settings.integer("instants", 48, 4, 1024),
                settings.integer("instant_width", 24, 1, 256), width},
        curves(settings.integer("curves", 2, 1, 16)),
        noise(settings.number("noise", 0.008, 0, 0.1)),
        curve_weight(settings.number("curve_weight", 5e-4, 0, 1)),
        roughness_weight(settings.number("roughness_weight", 1e-4, 0, 1)),
        disorder_weight(settings.number("disorder_weight", 3, 0, 100)) {
    if (encoder.points <= 2 * encoder.harmonics) {
      throw UsageError(fmt::format("fluxnet needs over {} points for {} harmonics; raise --points",
                                   2 * encoder.harmonics, encoder.harmonics));
    }
  }

  int64_t materials, embedding, width, depth;
  WaveformEncoder::Sizes encoder;
  int64_t curves;
  double noise, curve_weight, roughness_weight, disorder_weight;
};

constexpr int64_t kRowsPerProbe = 16;

// Each material's own fine detail along one coordinate: a few learned curves, as sums of bumps at even steps around 0.
// A network finds such detail far too slowly.
class DetailCurves {
 public:
  DetailCurves(const Scope& scope, const std::string& name, const Config& config, int64_t knots, double step)
      : heights_(scope.parameter(name, {config.materials, config.curves * knots}, init_constant(0))),
        knots_(knots),
        step_(step) {}

  Var heights() const { return heights_; }

  // [rows, curves], from each row's heights and its coordinate [rows, 1].
  Var operator()(Var heights, Var x) const {
    const Var bumps = exp(-square(multiply_add(x, 1 / step_, (knots_ - 1) / 2.0) - arange(knots_)));
    return squeeze(sum(reshape(heights, {x.size(0), -1, knots_}) * unsqueeze(bumps, 1), 2), 2) * 0.3;
  }

 private:
  Parameter heights_;
  int64_t knots_;
  double step_;
};

class FluxNet : public Network {
 public:
  FluxNet(const Scope& scope, const Config& config)
      : config_(config),
        law_(scope / kPerMaterial, config.materials),
        code_((scope / kPerMaterial).parameter("code", {config.materials, config.embedding}, init_uniform(0.5))),
        curves_{{scope / kPerMaterial, "rate_curves", config, 56, 0.1},
                {scope / kPerMaterial, "freq_curves", config, 32, 0.15},
                {scope / kPerMaterial, "size_curves", config, 32, 0.15}},
        context_(scope / "context", config.embedding + 6 + 3 * config.curves, config.width),
        encoder_(scope / "encoder", config.encoder),
        from_shape_(scope / "from_shape", encoder_.outputs(), config.width),
        scale_(scope / "scale", config.width, config.width, init_constant(0)),
        shift_(scope / "shift", config.width, config.width),
        head_(scope / "head", config.width, 1 + 3 * config.curves, init_uniform(0.01F)) {
    for (int64_t i = 0; i < config.depth; ++i) blocks_.emplace_back(scope / "blocks" / i, config.width);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const int64_t rows = batch.b_t.size(0);
    const Var centred_b = batch.b_t - mean(batch.b_t, 1), size = waveform_size(centred_b);
    const Var shapes = centred_b / size, points = operating_points(batch, size);
    if (!training) return {.log_loss = log_loss(shapes, points, batch.material)};

    const InLayer in_probes("probes");
    Noise& noise = training->noise;
    const PowerLaw::OfRows laws(of_rows(law_.table(), batch.material, rows));
    const Probes probes(shapes, law_, kRowsPerProbe, noise);
    // Most rows get little noise, and a few much.
    const Var loudness = square(noise.uniform({rows, 1})) * (std::sqrt(12) * config_.noise);
    const Var noisy = multiply_add(noise.uniform(shapes.shape()) - 0.5, loudness, shapes);
    const Var all = log_loss(probes.with_shapes(noisy), probes.with_points(points),
                             batch.material ? probes.with_materials(batch.material) : Var());

    const InLayer in_objective("objective");
    const Var predicted = slice(all, 0, 0, rows), error = predicted - log(batch.loss_w_m3);
    const auto [roughness, disorder] = probes.penalties(all);
    Vars heights;
    for (const DetailCurves& curves : curves_) heights.push_back(curves.heights());
    return {.log_loss = predicted,
            .terms = {mean(rounded_size(error) * laws.weight()), roughness, disorder,
                      sum_of_squares(concat(heights, 1)) / static_cast<double>(config_.materials)}};
  }

  Objective objective() const override {
    return {{{"error", 1},
             {"roughness", config_.roughness_weight},
             {"disorder", config_.disorder_weight},
             {"curves", config_.curve_weight}}};
  }

  int64_t shard_rows() const override { return 4 * kRowsPerProbe; }
  void fit_fixed(const Rows& training_rows) override { law_.fit(training_rows); }

 private:
  Var log_loss(Var shapes, Var points, Var material) const {
    const auto own = [&](Var table) { return of_rows(table, material, shapes.size(0)); };
    const WaveformEncoder::Measures measures = encoder_.measure(shapes);
    const InLayer in_law("law");
    const PowerLaw::OfRows laws(own(law_.table()));
    const auto [backbone, inside] = laws(points, measures.log_steepness);

    const InLayer in_curves("curves");
    // A rig changes range with the peak voltage, which is the peak dB/dt, and its error jumps there.
    const auto [freq, size] = split(laws.from_centre(inside), {1, 1});
    const Var coordinates[]{max(measures.log_rates, 1) + freq + size - 0.5, freq, size};
    Vars parts;
    for (int i = 0; i < 3; ++i) parts.push_back(curves_[i](own(curves_[i].heights()), coordinates[i]));
    const Var detail = concat(parts, 1);

    const InLayer in_context("context");
    const Var context = context_(
        concat({own(code_), inside, 2 * measures.log_steepness, 2 * measures.log_rates, detail}, 1), Activation::silu);
    const InLayer in_steering("steering");
    Var x = multiply_add(from_shape_(encoder_(measures, context)), 1 + scale_(context), shift_(context));
    for (const GatedBlock& block : blocks_) x = block(x);
    const InLayer in_output("output");
    const auto [correction, detail_gains] = split(head_(x), {1, detail.size(1)});
    return multiply_add(correction + sum(detail * (detail_gains + 0.1), 1), 0.5, backbone);
  }

  Config config_;
  PowerLaw law_;
  Parameter code_;
  std::vector<DetailCurves> curves_;
  Linear context_;
  WaveformEncoder encoder_;
  Linear from_shape_, scale_, shift_;
  std::vector<GatedBlock> blocks_;
  Linear head_;
};

}  // namespace

std::unique_ptr<Network> make_fluxnet(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<FluxNet>(scope, Config(settings, dimensions));
}

}  // namespace fluxgrad
