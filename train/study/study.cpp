#include "train/study/study.h"

#include <chrono>
#include <ctime>

#include "models/parameter_count.h"
#include "physics/resample.h"
#include "train/unchecked_losses.h"

namespace fluxgrad {
namespace {

// The noise is the input of a random training row: it tells nothing, yet every model can take it.
void replace_with_noise(Rows& rows, Input input, const Rows& training, Random random) {
  for (int64_t row = 0; row < rows.size(); ++row) {
    const auto donor = static_cast<int64_t>(random.bits(row) % training.size());
    const auto waveform = [&](std::vector<float>& all) {
      return std::span(all).subspan(row * rows.points, rows.points);
    };
    if (input == Input::b) resample(training.b(donor), waveform(rows.b_t));
    if (input == Input::h) resample(training.h(donor), waveform(rows.h_a_m));
    if (input == Input::frequency) rows.freq_hz[row] = training.freq_hz[donor];
    if (input == Input::temperature) rows.temp_c[row] = training.temp_c[donor];
  }
}

Model timed_fit(MaterialRows training, const FitOptions& options, Compute compute, RunResult& result) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  Model model = fit_model(std::move(training), options, compute, [&](Trainer& trainer) {
    run_to_end(trainer);
    if (!result.epochs.empty()) return;  // this was a companion
    for (const Objective::Term& term : trainer.objective().terms) result.terms.push_back(term.name);
    result.epochs = trainer.progress().epochs;
  });
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  result.cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  return model;
}

// No row is refused for its distance from the training rows, since that distance is what many protocols test.
std::vector<double> predict_all(const Model& model, const Rows& rows, Compute compute) {
  if (!model.bias && !biased_and_not(rows, kLeastBiasAM).first.empty()) {
    throw std::runtime_error("rows with a DC bias were held out, and none was left to train on");
  }
  std::vector<double> predicted = unchecked_losses(model, rows, compute);
  if (!std::ranges::all_of(predicted, [](double loss) { return std::isfinite(loss); })) {
    throw std::runtime_error("the model gives no finite loss for some of the rows held out");
  }
  return predicted;
}

}  // namespace

Trial carry_out(const Study& study, RunId run, Compute compute) {
  const FitOptions options = study.options_of(run);
  try {
    MaterialRows training = training_rows(study.materials, study.folds[run.fold]);
    Rows scored = select_rows(study.material_of(run).rows, study.folds[run.fold].scored);
    if (const Input noised = study.variants[run.variant].noised; noised != Input::none) {
      const Rows donors = training.rows;
      replace_with_noise(training.rows, noised, donors, Random(options.seed).stream(0));
      replace_with_noise(scored, noised, donors, Random(options.seed).stream(1));
    }
    Trial trial;
    const Model& model = trial.model.emplace(timed_fit(std::move(training), options, compute, trial.result));
    trial.result.predicted_w_m3 = predict_all(model, scored, compute);
    trial.result.validation = model.validation;
    trial.result.parameters = count_parameters(model);
    return trial;
  } catch (const std::exception& error) {
    return {{.failure = error.what()}};
  }
}

}  // namespace fluxgrad
