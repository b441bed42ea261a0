// SEPI-TFPNet. docs/sepi-tfpnet.md says which choices are the paper's and which fill its gaps.
#include "models/sepi_tfpnet.h"

#include <fmt/core.h>

#include <array>
#include <numbers>
#include <optional>

#include "models/features.h"
#include "nn/losses.h"
#include "nn/sequence_layers.h"
#include "physics/spectral_prior.h"

namespace fluxgrad {
namespace {

struct Config {
  Config(Settings& settings, int64_t model_points)
      : points(model_points),
        width(settings.integer("width", 48, 2, 1024)),
        encoder_hidden(settings.integer("encoder_hidden", 24, 1, 1024)),
        heads(settings.integer("heads", 4, 1, 64)),
        rotary(settings.choice("positions", {"sinusoidal", "rotary"}) == "rotary"),
        feed_forward(settings.integer("feed_forward", 2 * width, 1, 4096)),
        channels{settings.integer("channels_1", 32, 1, 1024), settings.integer("channels_2", 16, 1, 1024),
                 settings.integer("channels_3", 8, 1, 1024)},
        kernel(settings.integer("kernel", 5, 1, 63)),
        last_kernel(settings.integer("last_kernel", 3, 1, 63)),
        pool(settings.integer("pool", 4, 1, 64)),
        lstm_width(settings.integer("lstm_width", 32, 1, 1024)),
        scalar_width(settings.integer("scalar_width", 64, 1, 1024)),
        head_1(settings.integer("head_1", 128, 1, 4096)),
        head_2(settings.integer("head_2", 64, 1, 4096)),
        prior(settings.flag("prior", true)),
        fusion(settings.flag("fusion", true)),
        fusion_start(settings.number("fusion_start", 0.3, 0, 1)),
        second_term(settings.flag("second_term", true) && prior),
        prior_weight(settings.number("prior_weight", 0.05, 0, 100)),
        reconstruction_weight(settings.number("reconstruction_weight", 0.01, 0, 100)) {
    if (width % (rotary ? 2 * heads : heads) != 0 || width % 2 != 0) {
      throw UsageError("setting 'width' must be even and a multiple of heads, or of twice that for rotary positions");
    }
    if (points < pool * pool)
      throw UsageError(fmt::format("sepi-tfpnet needs at least {} points; raise --points", pool * pool));
  }

  int64_t sequence_width() const { return channels[2] * (points / pool / pool) + 2 * lstm_width; }

  int64_t points, width, encoder_hidden, heads;
  bool rotary;
  int64_t feed_forward;
  std::array<int64_t, 3> channels;
  int64_t kernel, last_kernel, pool, lstm_width, scalar_width, head_1, head_2;
  bool prior, fusion;
  double fusion_start;
  bool second_term;
  double prior_weight, reconstruction_weight;
};

// The spectral entropy, and 1 where it is too high for a sine.
std::pair<Var, Var> tell_sines_apart(Var centred_b) {
  const InLayer layer("entropy");
  const Var entropy = spectral_entropy(centred_b);
  return {entropy, greater(entropy, kSineEntropy)};
}

// ln of the prior: Steinmetz's equation for a sine, else iGSE on the major loop. law holds ln k, alpha and beta.
Var log_prior(const Tensor& law, const Batch& batch, Var b_peak_t, Var not_sine) {
  const InLayer layer("prior");
  const double log_k = law[0], alpha = law[1], beta = law[2];
  const Var log_peak = log(b_peak_t);
  const Var steinmetz = log_k + alpha * log(batch.freq_hz) + beta * log_peak;
  const Var mean_rate = mean(exp(alpha * log(maximum(abs(slope(batch.b_t, batch.freq_hz)), 1e-9))), 1);
  const Var igse =
      log_k + log_igse_factor(alpha, beta) + log(mean_rate) + (beta - alpha) * (log_peak + std::numbers::ln2);
  return where(not_sine, igse, steinmetz);
}

// A weight for each of the two streams, as [rows, 2]. The softmax is across them: over one logit it would always be 1.
struct AdaptiveFusion {
  AdaptiveFusion(const Scope& scope, const Config& config)
      : sequence_gate(scope / "sequence_gate", config.sequence_width(), 1, init_constant(0)),
        scalar_gate(scope / "scalar_gate", config.scalar_width, 1, init_constant(0)) {}

  Var operator()(Var sequence, Var scalar) const {
    return softmax(concat({sequence_gate(sequence), scalar_gate(scalar)}, 1));
  }

  Linear sequence_gate, scalar_gate;
};

class SepiTfpNet : public Network {
 public:
  SepiTfpNet(const Scope& scope, const Config& config)
      : config_(config),
        law_(config.prior ? scope.fixed("law", {3}) : Parameter()),
        positions_(sinusoidal_positions(config.points, config.width)),
        encoder_(scope / "encoder", {1, config.encoder_hidden, config.width}, Activation::relu),
        decoder_(scope / "decoder", {config.width, config.encoder_hidden, 1}, Activation::relu),
        attention_(scope / "attention", config.width, config.heads,
                   config.rotary ? std::optional(Rotary(config.points, config.heads, config.width / config.heads))
                                 : std::nullopt),
        attention_norm_(scope / "attention_norm", config.width),
        feed_forward_(scope / "feed_forward", {config.width, config.feed_forward, config.width}, Activation::relu),
        feed_forward_norm_(scope / "feed_forward_norm", config.width),
        conv_1_(scope / "cnn" / 0, config.width, config.channels[0], config.kernel),
        conv_2_(scope / "cnn" / 3, config.channels[0], config.channels[1], config.kernel),
        conv_3_(scope / "cnn" / 6, config.channels[1], config.channels[2], config.last_kernel),
        forward_lstm_(scope / "lstm", config.width, config.lstm_width),
        reverse_lstm_(scope / "lstm", config.width, config.lstm_width, true),
        scalars_(scope / "scalars", {4, config.scalar_width, config.scalar_width}, Activation::silu),
        head_(scope / "head",
              {config.sequence_width() + config.scalar_width + (config.prior ? 1 : 0), config.head_1, config.head_2, 1},
              Activation::silu) {
    if (config.fusion) fusion_.emplace(scope / "fusion", config);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const InLayer in_inputs("inputs");
    const Var b_peak_t = amplitude(batch.b_t), centred_b = centred(batch.b_t);
    const Var shape = unsqueeze(centred_b / b_peak_t, 2), latent = encoder_(shape);
    const auto [entropy, not_sine] = tell_sines_apart(centred_b);
    Outcome outcome{.details = {entropy}};

    Vars streams{
        sequence_features(latent),
        scalars_(concat({scaled_freq(batch.freq_hz), scaled_temp(batch.temp_c), scaled_peak(b_peak_t), entropy}, 1))};
    if (fusion_) {
      const InLayer in_fusion("fusion");
      const Var shares = (*fusion_)(streams[0], streams[1]);
      const auto [sequence_share, scalar_share] =
          split(training && training->phase == 0 ? detach(shares) : shares, {1, 1});
      streams = {sequence_share * streams[0], scalar_share * streams[1]};
      outcome.details.insert(outcome.details.end(), {sequence_share, scalar_share});
    }
    const InLayer in_head("head");
    Var prior = constant(kScaling.log_loss_centre);
    if (config_.prior) {
      prior = log_prior(law_.tensor(), batch, b_peak_t, not_sine);
      streams.push_back(scaled_log_loss(prior));
      outcome.details.insert(outcome.details.end(), {not_sine, exp(prior)});
    }
    const Var correction = head_(concat(streams, 1));
    const InLayer in_output("output");
    outcome.log_loss = prior + correction;
    if (!training) return outcome;

    const InLayer in_objective("objective");
    outcome.terms = {mean_relative_error(outcome.log_loss, log(batch.loss_w_m3))};
    if (config_.second_term) outcome.terms.push_back(mean_relative_error(outcome.log_loss, prior));
    outcome.terms.push_back(mean_squared_error(decoder_(latent), shape));
    return outcome;
  }

  Objective objective() const override {
    Objective objective{{{"error", 1}}};
    if (config_.second_term) objective.terms.push_back({"prior", config_.prior_weight});
    objective.terms.push_back({"reconstruction", config_.reconstruction_weight});
    return objective;
  }

  std::vector<DetailColumn> detail_columns() const override {
    std::vector<DetailColumn> columns{{"entropy"}};
    if (fusion_) columns.insert(columns.end(), {{"sequence_weight"}, {"scalar_weight"}});
    if (config_.prior) columns.insert(columns.end(), {{"prior_law", {"steinmetz", "igse"}}, {"prior_w_m3"}});
    return columns;
  }

  // The fewest that keep the LSTM's kernel busy.
  int64_t shard_rows() const override { return 4; }

  // The gate learns from phase 1 on. At first the sequence stream is only noise, and a gate that may learn from the
  // start shuts it so tightly that no gradient gets through to make it anything else.
  int64_t phase(double progress) const override { return progress < config_.fusion_start ? 0 : 1; }

  void fit_fixed(const Rows& training_rows) override {
    if (config_.prior && law_.tensor()[1] == 0) std::copy_n(fit_prior(training_rows).begin(), 3, law_.tensor().data());
  }

 private:
  // [rows, sequence_width]
  Var sequence_features(Var latent) const {
    const InLayer in_positions("positions");
    Var x = config_.rotary ? latent : latent + constant(positions_);
    x = attention_norm_(attention_(x), x);
    x = feed_forward_norm_(feed_forward_(x), x);
    // ReLU and pooling commute, and pooling first leaves a quarter of the work.
    const auto pooled = [&](const char* name, Var y) {
      const InLayer layer(name);
      return relu(max_pool(y, config_.pool));
    };
    const Var local = conv_3_(pooled("cnn.5", conv_2_(pooled("cnn.2", conv_1_(x)))));
    const InLayer in_sequence("sequence");
    return concat(
        {reshape(transpose(local), {x.size(0), -1}), forward_lstm_.last_output(x), reverse_lstm_.last_output(x)}, 1);
  }

  Config config_;
  Parameter law_;
  Tensor positions_;
  Mlp encoder_, decoder_;
  SelfAttention attention_;
  LayerNorm attention_norm_;
  Mlp feed_forward_;
  LayerNorm feed_forward_norm_;
  Conv1d conv_1_, conv_2_, conv_3_;
  Lstm forward_lstm_, reverse_lstm_;
  Mlp scalars_;
  std::optional<AdaptiveFusion> fusion_;
  Mlp head_;
};

}  // namespace

std::unique_ptr<Network> make_sepi_tfpnet(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<SepiTfpNet>(scope, Config(settings, dimensions.points));
}

}  // namespace fluxgrad
