#include "train/trainer.h"

#include <fmt/format.h>

#include <numeric>

#include "models/file/file_error.h"
#include "models/network_estimator.h"
#include "train/metrics.h"
#include "train/profile.h"
#include "train/schedules.h"

namespace fluxgrad {
namespace {

enum Stream { kOrder, kDropout };

constexpr int64_t kBalanceEvery = 50;
// An error this many times the untrained network's does not come back to anything useful.
constexpr double kBlowUp = 1e3;
// A run of this many steps must at least beat a constant.
constexpr int64_t kStepsToLearn = 100;
constexpr size_t kSampleRows = 256;

}  // namespace

Trainer::Trainer(std::shared_ptr<const LiveNetwork> network, const Rows& training, Rows validation,
                 const Recipe& recipe, uint64_t seed, Compute compute)
    : network_(std::move(network)),
      recipe_(recipe),
      random_(seed),
      compute_(compute),
      objective_(network_->network().objective()),
      data_(*network_, training.size(), true),
      validation_(std::move(validation)),
      batch_(std::min(recipe.batch, training.size())),
      steps_per_epoch_((training.size() + recipe.batch - 1) / recipe.batch),
      identity_(network_->settings()),
      optimizer_(network_->parameters(), recipe.optimizer, recipe.shared_rate),
      best_weights_(network_->parameters().all().shape()) {
  data_.fill(training, 0);
  std::vector<int64_t> sampled = random_.permutation(training.size());
  sampled.resize(std::min(sampled.size(), kSampleRows));
  sample_ = select_rows(training, sampled);
  progress_.term_sums.assign(objective_.terms.size(), 0);
  progress_.term_factors.assign(objective_.terms.size(), 1);
  identity_.merge(recipe_options(recipe));
  identity_.insert({{"--seed", fmt::to_string(seed)},
                    {"--points", fmt::to_string(network_->points())},
                    {"checksum of the data", fingerprint(training) + fingerprint(validation_)},
                    {"checksum of the first weights", fingerprint(network_->parameters().trained())}});
}

Checkpoint Trainer::checkpoint() {
  std::map<std::string, Tensor> tensors = optimizer_.tensors();
  tensors.insert({{"weights", network_->parameters().all()}, {"best_weights", best_weights_}});
  return {identity_, progress_, tensors};
}

void Trainer::restore(const std::filesystem::path& path) {
  checkpoint().restore(path);
  const int64_t epochs = std::ssize(progress_.epochs);
  if (progress_.step < 0 || progress_.step > total_steps() || epochs != progress_.step / steps_per_epoch_ ||
      progress_.best_epoch < std::min<int64_t>(epochs, 1) || progress_.best_epoch > epochs ||
      progress_.term_sums.size() != objective_.terms.size() ||
      progress_.term_factors.size() != objective_.terms.size()) {
    throw file_error(path, "its record of progress contradicts itself");
  }
  order_.clear();
}

bool Trainer::balances_at(int64_t step) const { return objective_.balanced && step % kBalanceEvery == 0; }

StepInputs Trainer::inputs_of(int64_t step) {
  const int64_t epoch = step / steps_per_epoch_, first = step % steps_per_epoch_ * batch_;
  if (first == 0 || order_.empty()) order_ = random_.stream(kOrder).stream(epoch).permutation(data_.freq_hz.size());
  StepInputs inputs{.step = step, .learning_rate = recipe_.learning_rate * rate_share(progress_at(step))};
  // Every batch is full: an epoch's last one wraps around to its first rows.
  for (int64_t i = 0; i < batch_; ++i) inputs.rows.push_back(order_[(first + i) % order_.size()]);
  for (size_t i = 0; i < objective_.terms.size(); ++i) {
    const double share = (objective_.staged ? stage_share(i, progress_at(step)) : 1) *
                         (objective_.handover ? handover_share(i, progress_at(step)) : 1);
    inputs.term_weights.push_back(objective_.terms[i].weight * progress_.term_factors[i] * share);
  }
  return inputs;
}

// Moves each term's factor toward the one at which its gradient is as long as the first term's. The stated weights
// then say how hard the terms pull, whatever their units.
void Trainer::balance() {
  constexpr double kRate = 0.2, kLimit = 10;
  const std::span<const float> norms = step_->term_gradient_norms(inputs_of(progress_.step));
  for (size_t i = 1; i < norms.size(); ++i) {
    if (!(norms[i] > 0 && norms[0] > 0)) continue;
    const double wanted = std::clamp(double{norms[0]} / norms[i], 1 / kLimit, kLimit);
    progress_.term_factors[i] *= std::pow(wanted / progress_.term_factors[i], kRate);
  }
}

bool Trainer::step() {
  const auto phase_at = [&](int64_t step) { return network_->network().phase(progress_at(step)); };
  if (const int64_t phase = phase_at(progress_.step); !step_ || step_->phase() != phase) {
    const StepOptions options{batch_, phase, recipe_.weight_decay, random_.bits(kDropout)};
    Profile::span(profile_, "recording", [&] { step_.emplace(*network_, data_, optimizer_, options, compute_); });
    if (profile_) profile_->watch(step_->plan());
  }
  if (balances_at(progress_.step)) Profile::span(profile_, "balancing", [this] { balance(); });

  std::vector<StepInputs> steps{inputs_of(progress_.step)};
  for (int64_t next = progress_.step + 1; compute_.device && std::ssize(steps) < TrainingStep::kMostSteps; ++next) {
    if (next % steps_per_epoch_ == 0 || balances_at(next) || optimizer_.refreshes_after(next) ||
        phase_at(next) != step_->phase())
      break;
    steps.push_back(inputs_of(next));
  }
  Profile::span(profile_, "steps", [&] { step_->run(steps); });

  for (int64_t i = 0; i < std::ssize(steps); ++i, ++progress_.step) {
    note_step(step_->terms(i), step_->gradient_norm(i));
    if ((progress_.step + 1) % steps_per_epoch_ == 0)
      Profile::span(profile_, "validation", [&] { end_epoch(steps[i]); });
  }
  if (optimizer_.refreshes_after(progress_.step)) {
    Profile::span(profile_, "SOAP's eigenbases", [this] { optimizer_.refresh(progress_.step, compute_); });
  }
  return progress_.step % steps_per_epoch_ == 0;
}

void Trainer::note_step(std::span<const float> terms, float gradient_norm) {
  if (progress_.step == 0) progress_.first_error = terms[0];
  if (!std::isfinite(gradient_norm + std::accumulate(terms.begin(), terms.end(), 0.0F))) {
    diverge("the objective or its gradient is no longer finite");
  }
  if (terms[0] > kBlowUp * std::max(progress_.first_error, 1.0)) {
    diverge(fmt::format("the error grew from {:.3g} to {:.3g}", progress_.first_error, terms[0]));
  }
  for (size_t i = 0; i < terms.size(); ++i) progress_.term_sums[i] += terms[i];
}

void Trainer::end_epoch(const StepInputs& last) {
  EpochRecord record{.learning_rate = last.learning_rate, .term_weights = last.term_weights};
  for (double& sum : progress_.term_sums) record.terms.push_back(std::exchange(sum, 0) / steps_per_epoch_);
  bool is_best = true;
  if (validation_.size() > 0) {
    const Metrics errors =
        measure_errors(NetworkEstimator(network_, compute_).estimate(validation_).loss_w_m3, validation_.loss_w_m3);
    if (!std::isfinite(errors.rms)) diverge("the validation error is no longer finite");
    record.validation = errors.named();
    is_best =
        progress_.best_epoch == 0 || errors.mape < progress_.epochs[progress_.best_epoch - 1].validation.at("mape");
  }
  progress_.epochs.push_back(record);
  if (!is_best) return;
  progress_.best_epoch = std::ssize(progress_.epochs);
  std::copy_n(network_->parameters().all().read().begin(), best_weights_.size(), best_weights_.data());
}

const EpochRecord& Trainer::keep_best(bool must_learn) {
  step_.reset();
  std::copy_n(best_weights_.data(), best_weights_.size(), network_->parameters().all().data());

  // A rate that is too high can also leave finite weights that say one thing for every row, or nonsense.
  const std::vector<double> predicted = NetworkEstimator(network_, compute_).estimate(sample_).loss_w_m3;
  double centre = 0, spread = 0, error = 0;
  for (const double loss : sample_.loss_w_m3) centre += std::log(loss) / sample_.size();
  for (int64_t i = 0; i < sample_.size(); ++i) {
    spread += std::abs(std::log(sample_.loss_w_m3[i]) - centre) / sample_.size();
    error += std::abs(std::log(sample_.loss_w_m3[i] / predicted[i])) / sample_.size();
  }
  const double allowed = must_learn && total_steps() >= kStepsToLearn ? std::max(0.9 * spread, 0.1) : 2 * spread + 5;
  if (!(error <= allowed)) diverge("the network is no better than a constant");
  return progress_.epochs[progress_.best_epoch - 1];
}

void Trainer::diverge(const std::string& sign) const {
  throw Diverged(fmt::format("training diverged in epoch {}: {}. No model was written; try a --lr under {}",
                             std::min(recipe_.epochs, progress_.step / steps_per_epoch_ + 1), sign,
                             recipe_.learning_rate));
}

}  // namespace fluxgrad
