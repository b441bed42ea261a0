#include "train/step.h"

#include <numeric>

#include "autograd/data_parallel.h"
#include "autograd/gradients.h"
#include "nn/layers.h"

namespace fluxgrad {

StepInputs first_rows_step(const Network& network, int64_t rows, double learning_rate) {
  StepInputs inputs{0, std::vector<int64_t>(rows), learning_rate};
  std::iota(inputs.rows.begin(), inputs.rows.end(), 0);
  for (const Objective::Term& term : network.objective().terms) inputs.term_weights.push_back(term.weight);
  return inputs;
}

TrainingStep::TrainingStep(const LiveNetwork& network, const BatchTensors& data, const Optimizer& optimizer,
                           const StepOptions& options, Compute compute)
    : network_(network),
      data_(data),
      options_(options),
      compute_(compute),
      terms_(std::ssize(network.network().objective().terms)),
      inputs_({kMostSteps, options.batch + terms_ + 3}),
      results_({kMostSteps, terms_ + 1}),
      graph_(Graph::Purpose::training, compute.device),
      norms_graph_(Graph::Purpose::training, compute.device) {
  const Recording recording(graph_);
  const InLayer layer("step");
  const Controls now = controls();
  const int64_t shard_rows = compute.device ? options.batch : network.network().shard_rows();
  Vars shard_terms, kept;
  const FlatGradient gradient =
      sharded_gradient(options.batch, shard_rows, network.parameters().trained_vars(), [&](Shard shard) {
        const Outcome outcome = forward(now, shard.first_row, shard.rows);
        if (outcome.kept) kept.push_back(outcome.kept);
        shard_terms.push_back(stack(outcome.terms, 0) * (static_cast<double>(shard.rows) / options.batch));
        return sum(shard_terms.back() * now.term_weights);
      });
  gradient_ = gradient.values;
  optimizer.record_step(gradient, now.rate, now.step, options.weight_decay);
  if (!kept.empty()) network.network().after_step(concat(kept, 0));

  const Var cursor = variable(cursor_), results = variable(results_);
  const Var result = concat({sum(stack(shard_terms, 0), 0), reshape(gradient.norm, {1, 1})}, 1);
  assign(results, where(equal(unsqueeze(arange(kMostSteps), 1), cursor), result, results));
  assign(cursor, cursor + 1);
  plan_.emplace(graph_, Vars{gradient_}, compute.pool);
}

TrainingStep::Controls TrainingStep::controls() const {
  const Var row = squeeze(gather(variable(inputs_), 0, variable(cursor_)), 0);
  const auto [rows, term_weights, rate, step, noise_step] = split(row, {options_.batch, terms_, 1, 1, 1});
  return {rows, term_weights, rate, step, noise_step};
}

void TrainingStep::set_inputs(std::span<const StepInputs> steps) {
  if (std::ssize(steps) > kMostSteps) throw std::invalid_argument("too many steps for one run");
  float* cell = inputs_.data();
  for (const StepInputs& inputs : steps) {
    if (std::ssize(inputs.rows) != options_.batch || std::ssize(inputs.term_weights) != terms_) {
      throw std::invalid_argument("a step needs one row for each of its batch, and one weight for each term");
    }
    cell = std::copy(inputs.rows.begin(), inputs.rows.end(), cell);
    cell = std::copy(inputs.term_weights.begin(), inputs.term_weights.end(), cell);
    *cell++ = inputs.learning_rate;
    *cell++ = inputs.step + 1;
    *cell++ = inputs.step % kMaxIndexedLength;  // past that, floats no longer tell steps apart
  }
  cursor_[0] = 0;
}

Outcome TrainingStep::forward(const Controls& controls, int64_t first_row, int64_t rows) const {
  const Var index = slice(controls.rows, 0, first_row, rows);
  Training training{Noise(Random(options_.seed), controls.noise_step, first_row), options_.phase};
  return network_.network().forward(data_.variables().transformed([&](Var x) { return gather(x, 0, index); }),
                                    &training);
}

void TrainingStep::run(std::span<const StepInputs> steps) {
  set_inputs(steps);
  for (size_t i = 0; i < steps.size(); ++i) plan_->run();
}

std::span<const float> TrainingStep::term_gradient_norms(const StepInputs& inputs) {
  if (!norms_plan_) {
    const Recording recording(norms_graph_);
    const Controls now = controls();
    Vars norms;
    norms_graph_.parallel(terms_, [&](int64_t term) {
      const Outcome outcome = forward(now, 0, std::min(options_.batch, network_.network().shard_rows()));
      Vars squares = gradients(outcome.terms[term], network_.parameters().trained_vars());
      for (Var& grad : squares) grad = sum_of_squares(grad);
      norms.push_back(sqrt(sum(stack(squares, 0))));
    });
    norms_ = contiguous(stack(norms, 0));
    norms_plan_.emplace(norms_graph_, Vars{norms_}, compute_.pool);
  }
  set_inputs({&inputs, 1});
  norms_plan_->run();
  return norms_plan_->values(norms_);
}

}  // namespace fluxgrad
