// EMA-Mamba. docs/ema-mamba.md says which choices are the paper's and which fill its gaps.
#include "models/ema_mamba.h"

#include <optional>

#include "models/features.h"
#include "nn/losses.h"
#include "nn/mamba.h"
#include "nn/memory.h"
#include "nn/positions.h"

namespace fluxgrad {
namespace {

struct Config {
  explicit Config(Settings& settings)
      : width(settings.integer("width", 128, 2, 1024)),
        embedding_1(settings.integer("embedding_1", 512, 1, 4096)),
        embedding_2(settings.integer("embedding_2", 256, 1, 4096)),
        scalar_hidden(settings.integer("scalar_hidden", 64, 1, 1024)),
        codebook(settings.flag("codebook", false)),
        codebook_entries(settings.integer("codebook_entries", 9, 2, 1024)),
        fusion_hidden(settings.integer("fusion_hidden", 256, 1, 4096)),
        dropout(settings.number("dropout", 0, 0, 0.9)),
        steps(settings.integer("steps", 32, 1, 1024)),
        layers(settings.integer("layers", 2, 1, 32)),
        mamba{width, settings.integer("state", 16, 1, 256), settings.integer("kernel", 4, 1, 16),
              settings.integer("expand", 2, 1, 8)},
        has_memory(settings.flag("memory", true)),
        memory{settings.integer("slots", 25, 2, 1024), settings.integer("slot_width", 64, 1, 1024),
               settings.number("mix", 0.5, 0, 10), settings.number("momentum", 0.9, 0, 1)},
        top_k(settings.integer("top_k", std::min<int64_t>(5, steps), 0, steps)),
        top_k_start(
            settings.integer("top_k_start", top_k == 0 ? 0 : std::clamp<int64_t>(20, top_k, steps), top_k, steps)),
        head_hidden(settings.integer("head_hidden", 64, 1, 1024)),
        extra_terms(settings.flag("extra_terms", true)),
        local_weight(settings.number("local_weight", 0.5, 0, 100)),
        distillation_weight(settings.number("distillation_weight", 0.1, 0, 100)),
        diversity_weight(settings.number("diversity_weight", 0.1, 0, 100)),
        diversity_threshold(settings.number("diversity_threshold", 0.1, 0, 1)),
        staged(settings.flag("staged", false)),
        balance(settings.flag("balance", false)) {
    if (width % 2 != 0) throw UsageError("setting 'width' must be even");
  }

  int64_t width, embedding_1, embedding_2, scalar_hidden;
  bool codebook;
  int64_t codebook_entries, fusion_hidden;
  double dropout;
  int64_t steps, layers;
  MambaSizes mamba;
  bool has_memory;
  MemorySizes memory;
  int64_t top_k, top_k_start, head_hidden;
  bool extra_terms;
  double local_weight, distillation_weight, diversity_weight, diversity_threshold;
  bool staged, balance;
};

using Embedding = std::function<Var(Var)>;

Embedding waveform_embedding(const Scope& scope, const Config& config, int64_t points) {
  const int64_t widths[] = {points, config.embedding_1, config.embedding_2, config.width};
  std::vector<std::pair<Linear, LayerNorm>> layers;
  layers.reserve(3);
  for (int64_t i = 0; i < 3; ++i) {
    layers.emplace_back(Linear(scope / (3 * i), widths[i], widths[i + 1]),
                        LayerNorm(scope / (3 * i + 1), widths[i + 1]));
  }
  return [layers](Var x) {
    for (const auto& [linear, norm] : layers) {
      const InLayer layer(norm.name);  // the ReLU counts with its norm
      x = relu(norm(linear(x)));
    }
    return x;
  };
}

Embedding scalar_embedding(const Scope& scope, const Config& config) {
  if (!config.codebook) return Mlp(scope, {1, config.scalar_hidden, config.width}, Activation::tanh);
  return [name = scope.name(), codebook = Codebook(scope, config.codebook_entries, config.width, -2, 2)](Var x) {
    const InLayer layer(name);
    return tanh(codebook(x));
  };
}

// Picks the K tokens that attention rates highest, and blends their weighted mean with the mean of all.
struct LocalGlobalFusion {
  LocalGlobalFusion(const Scope& scope, const Config& config)
      : attention(scope / "attention", {config.width, config.head_hidden, 1}, Activation::tanh),
        gate(scope / "gate", 2 * config.width, 1),
        local_head(scope / "local_head", {config.width, config.head_hidden, 1}, Activation::gelu) {}

  // The blend [rows, 1, width], and the tokens picked [rows, k, width].
  std::pair<Var, Var> operator()(Var tokens, Var pooled, int64_t k) const {
    const InLayer in_top_k("top_k");
    // Ranked before the sigmoid, where ratings near 1 still differ. Only the picked tokens have a gradient, so rating
    // those again spares the backward pass all the others.
    const Var picked = gather(tokens, 1, top_k(squeeze(attention(tokens), 2), k).index);
    const InLayer in_local("local");
    const Var weight = sigmoid(attention(picked));
    const Var local = sum(weight * picked, 1) / sum(weight, 1);
    const InLayer in_blend("blend");
    const Var share = gate(concat({local, pooled}, 2), Activation::sigmoid);
    return {share * local + (1 - share) * pooled, picked};
  }

  Mlp attention;
  Linear gate;
  Mlp local_head;
};

class EmaMamba : public Network {
 public:
  EmaMamba(const Scope& scope, const Config& config, int64_t points)
      : config_(config),
        positions_(sinusoidal_positions(config.steps, config.width)),
        b_embedding_(waveform_embedding(scope / "b_embedding", config, points)),
        h_embedding_(waveform_embedding(scope / "h_embedding", config, points)),
        temp_embedding_(scalar_embedding(scope / "temp_embedding", config)),
        freq_embedding_(scalar_embedding(scope / "freq_embedding", config)),
        fusion_in_(scope / "fusion" / 0, 4 * config.width, config.fusion_hidden),
        fusion_out_(scope / "fusion" / 3, config.fusion_hidden, config.width),
        transform_(scope / "transform", {config.width, config.width, config.width}, Activation::gelu),
        transform_norm_(scope / "transform_norm", config.width),
        global_head_(scope / "global_head", {config.width, config.head_hidden, 1}, Activation::gelu) {
    for (int64_t i = 0; i < config.layers; ++i) blocks_.emplace_back(scope / "blocks" / i, config.mamba);
    if (config.has_memory) memory_.emplace(scope / "memory", config.width, config.memory);
    if (config.top_k > 0) local_global_.emplace(scope, config);
  }

  Outcome forward(const Batch& batch, Training* training) const override {
    const Var x = tokens(embed(batch, training ? &training->noise : nullptr));
    const Var enhanced = memory_ ? memory_->read(x) : x;
    const InLayer in_pooling("pooling");
    const Var pooled = mean(enhanced, 1);
    const auto [blend, picked] = local_global_
                                     ? (*local_global_)(enhanced, pooled, training ? training->phase : config_.top_k)
                                     : std::pair(pooled, Var());
    const InLayer in_output("output");
    const Var y = squeeze(global_head_(blend), 1);
    Outcome outcome{.log_loss = unscaled_log_loss(y)};
    if (shows_slot_use_) outcome.details = {squeeze(mean(memory_->shares(x), 1), 1)};
    if (!training) return outcome;

    const InLayer in_objective("objective");
    const Var target = scaled_log_loss(log(batch.loss_w_m3));
    outcome.terms = {mean_squared_error(y, target)};
    if (config_.extra_terms && local_global_) {
      outcome.terms.push_back(mean_squared_error(squeeze(local_global_->local_head(picked), 2), target));
    }
    if (config_.extra_terms && memory_) {
      outcome.terms.push_back(mean_absolute_error(normalize(enhanced), detach(normalize(x))));
      outcome.terms.push_back(memory_->diversity_loss(config_.diversity_threshold));
    }
    if (memory_) outcome.kept = as_rows(picked ? concat({picked, pooled}, 1) : pooled);
    return outcome;
  }

  Objective objective() const override {
    Objective objective{{{"error", 1}}, config_.staged, config_.balance};
    if (config_.extra_terms && local_global_) objective.terms.push_back({"local", config_.local_weight});
    if (config_.extra_terms && memory_) {
      objective.terms.push_back({"distillation", config_.distillation_weight});
      objective.terms.push_back({"diversity", config_.diversity_weight});
    }
    return objective;
  }

  int64_t shard_rows() const override { return std::max<int64_t>(1, 256 / config_.steps); }

  // The phase is K. It halves after each tenth of the training, down to its final value.
  int64_t phase(double progress) const override {
    return std::max(config_.top_k, config_.top_k_start >> static_cast<int>(10 * progress));
  }

  void after_step(Var kept) const override { memory_->write(kept); }

  bool show_slot_use() { return shows_slot_use_ = memory_.has_value(); }

 private:
  // [rows, width]. H would give the answer away, since loss is the area of the B-H loop; dB/dt stands in by default.
  Var embed(const Batch& batch, Noise* noise) const {
    const InLayer in_inputs("inputs");
    const Var second = batch.h_a_m ? batch.h_a_m * 0.1 : slope(batch.b_t, batch.freq_hz / 2e4);
    const Vars streams{b_embedding_(asinh(centred(batch.b_t) * (1 / 0.03))), h_embedding_(asinh(second)),
                       temp_embedding_(scaled_temp(batch.temp_c)), freq_embedding_(scaled_freq(batch.freq_hz))};
    const InLayer in_fusion("fusion");
    return fusion_out_(dropout(fusion_in_(concat(streams, 1), Activation::relu), config_.dropout, noise));
  }

  // [rows, steps, width]
  Var tokens(Var embedded) const {
    Var x = blocks_.front()(unsqueeze(embedded, 1), constant(positions_));
    for (size_t i = 1; i < blocks_.size(); ++i) x = blocks_[i](x);
    return transform_norm_(transform_(x), x);
  }

  Config config_;
  Tensor positions_;
  Embedding b_embedding_, h_embedding_, temp_embedding_, freq_embedding_;
  Linear fusion_in_, fusion_out_;
  std::vector<MambaBlock> blocks_;
  Mlp transform_;
  LayerNorm transform_norm_;
  std::optional<Memory> memory_;
  std::optional<LocalGlobalFusion> local_global_;
  Mlp global_head_;
  bool shows_slot_use_ = false;
};

}  // namespace

std::unique_ptr<Network> make_ema_mamba(const Scope& scope, Settings& settings, Dimensions dimensions) {
  return std::make_unique<EmaMamba>(scope, Config(settings), dimensions.points);
}

bool show_slot_use(Network& network) {
  auto* ema_mamba = dynamic_cast<EmaMamba*>(&network);
  return ema_mamba && ema_mamba->show_slot_use();
}

}  // namespace fluxgrad
