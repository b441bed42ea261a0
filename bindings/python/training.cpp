#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "models/builtin.h"
#include "models/model_file.h"
#include "models/shared_predictor.h"
#include "module.h"
#include "train/fit.h"
#include "train/metrics.h"
#include "train/request.h"

namespace fluxgrad::python {
namespace {

std::vector<double> measured_losses(nb::handle loss, int64_t rows) {
  const Numbers<double> given(loss, "loss");
  if (given.axes() != 1 || given.size(0) != rows) {
    throw UsageError(fmt::format("loss must have one number for each of the {} rows", rows));
  }
  for (int64_t i = 0; i < rows; ++i) {
    if (portable::is_a_loss(given.data()[i])) continue;
    throw UsageError(fmt::format("at index {}, a measured loss must be above 0, not {}", i, given.data()[i]));
  }
  return {given.data(), given.data() + rows};
}

Rows training_rows(const RowsView& view, nb::handle loss) {
  if (view.rows == 0) throw UsageError("there are no rows to train on");
  Rows rows = select_rows(view, all_indices(view.rows));
  rows.loss_w_m3 = measured_losses(loss, view.rows);
  for (int64_t i = 0; i < view.rows; ++i) {
    const Status status = judge_trainable(summarize(view, i));
    if (status.kind == Status::Kind::refused) throw UsageError(fmt::format("at index {}, {}", i, status.cause));
  }
  return rows;
}

std::vector<Model> starting_models(nb::handle init) {
  if (init.is_none()) return {};
  if (nb::isinstance<SharedPredictor>(init)) return {nb::cast<const SharedPredictor&>(init).model()};
  const auto path = nb::cast<std::filesystem::path>(init);
  return path == "builtin" ? builtin_models() : read_model_file(path);
}

// A law's fit and a network's first recording cannot be stopped midway.
SharedPredictor* train(nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc, nb::handle h, nb::handle loss,
                       const std::string& material, bool synthetic, const FitRequest& request, nb::handle init,
                       int threads, bool on_gpu, nb::handle progress) {
  const FitOptions options = fit_options(request, starting_models(init));
  MaterialRows data{material, training_rows(RowArguments(b, freq, temp, h_dc, h).view(), loss), synthetic};

  const nb::gil_scoped_release release;
  static std::mutex gpu_mutex;  // a device is for one caller at a time
  const auto gpu_lock = on_gpu ? std::unique_lock(gpu_mutex) : std::unique_lock<std::mutex>();
  ThreadPool pool(usable_threads(threads));
  SignalCheck check_signals;
  const auto loop = [&](Trainer& trainer) {
    for (int64_t epoch = 0; !trainer.finished(); check_signals()) {
      if (!trainer.step() || progress.is_none()) continue;
      const nb::gil_scoped_acquire gil;
      progress(++epoch, trainer.epochs());
    }
  };
  Model model = fit_model(std::move(data), options, {&pool, on_gpu ? &open_cuda() : nullptr}, loop);
  for (const std::string& warning : not_carried_over(model, options.init)) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_WarnEx(PyExc_UserWarning, ("init " + warning).c_str(), 2) != 0) throw nb::python_error();
  }
  return new SharedPredictor(std::move(model), threads);
}

// Over the rows that have a prediction.
std::map<std::string, double> errors(nb::handle predicted, nb::handle loss) {
  const Numbers<double> all(predicted, "predicted");
  if (all.axes() != 1) throw UsageError("the predictions must be a flat array");
  const std::vector<double> measured = measured_losses(loss, all.size(0));
  std::vector<double> answered, expected;
  for (size_t i = 0; i < measured.size(); ++i) {
    if (std::isnan(all.data()[i])) continue;
    answered.push_back(all.data()[i]);
    expected.push_back(measured[i]);
  }
  if (answered.empty()) throw UsageError("there are no rows to score");
  return measure_errors(answered, expected).named();
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<FitRequest>(module, "FitRequest")
      .def(nb::init<>())
      .def_rw("arch", &FitRequest::architecture)
      .def_rw("credit", &FitRequest::credit)
      .def_rw("settings", &FitRequest::settings)
      .def_rw("optimizer", &FitRequest::optimizer)
      .def_rw("epochs", &FitRequest::epochs)
      .def_rw("batch", &FitRequest::batch)
      .def_rw("lr", &FitRequest::learning_rate)
      .def_rw("weight_decay", &FitRequest::weight_decay)
      .def_rw("validation", &FitRequest::validation)
      .def_rw("seed", &FitRequest::seed)
      .def_rw("points", &FitRequest::points)
      .def_rw("use_h", &FitRequest::use_h)
      .def_rw("refit", &FitRequest::refit);
  const auto any = nb::arg().none();
  const auto one = nb::arg();
  module.def("train", train, any, any, any, any, any, any, one, one, one, any, one, one, any);
  module.def("errors", errors, any, any);
}

}  // namespace fluxgrad::python
