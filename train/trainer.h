#pragma once

#include "models/architectures.h"
#include "train/checkpoint.h"
#include "train/step.h"

namespace fluxgrad {

class Profile;

struct Diverged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes a network through its epochs, a step at a time, so that the caller can report, save or stop in between.
// The same inputs give the same bits, on any number of threads and across any number of checkpoints.
class Trainer {
 public:
  // Both sets of rows are prepared for the network. There may be no validation rows.
  Trainer(std::shared_ptr<const LiveNetwork> network, const Rows& training, Rows validation, const Recipe& recipe,
          uint64_t seed, Compute compute);

  int64_t epochs() const { return recipe_.epochs; }
  int64_t total_steps() const { return recipe_.epochs * steps_per_epoch_; }
  bool finished() const { return progress_.step >= total_steps(); }
  const Progress& progress() const { return progress_; }
  const Objective& objective() const { return objective_; }

  // Before the first step. The profile must outlive the steps.
  void report_to(Profile& profile) { profile_ = &profile; }

  // One step, or on a device as many as need no word from the host. True if that ended an epoch. Throws Diverged.
  bool step();

  // Leaves the network with the weights of the epoch with the least mean validation error, or of the last one, and
  // returns that epoch's record. Throws Diverged if they must be of use, and are not.
  const EpochRecord& keep_best(bool must_learn = true);

  void save(const std::filesystem::path& path) { checkpoint().save(path); }
  void restore(const std::filesystem::path& path);

 private:
  Checkpoint checkpoint();
  double progress_at(int64_t step) const { return (step + 0.5) / total_steps(); }
  bool balances_at(int64_t step) const;
  StepInputs inputs_of(int64_t step);
  void balance();
  void note_step(std::span<const float> terms, float gradient_norm);
  void end_epoch(const StepInputs& last);
  [[noreturn]] void diverge(const std::string& sign) const;

  std::shared_ptr<const LiveNetwork> network_;
  Recipe recipe_;
  Random random_;
  Compute compute_;
  Objective objective_;
  BatchTensors data_;
  Rows validation_, sample_;  // the sample is of the training rows
  int64_t batch_, steps_per_epoch_;
  SettingValues identity_;

  Optimizer optimizer_;
  Tensor best_weights_;
  Progress progress_;

  Profile* profile_ = nullptr;
  std::optional<TrainingStep> step_;
  std::vector<int64_t> order_;  // of the rows in the epoch under way
};

}  // namespace fluxgrad
