#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "models/builtin.h"
#include "models/load.h"
#include "models/model_file.h"
#include "models/shared_predictor.h"
#include "module.h"

namespace fluxgrad::python {
namespace {

using Shape = std::vector<int64_t>;

// The gravest status, and its text.
using Gravest = std::pair<int, std::string>;

template <class Work>
Gravest without_gil(bool force, const Work& work) {
  const nb::gil_scoped_release release;
  BatchStatus status = work(CallOptions{force, SignalCheck()});
  return {static_cast<int>(status.kind), std::move(status.text)};
}

Gravest fill(const ResultArrays& results, SharedPredictor& model, const RowArguments& rows, bool force) {
  return without_gil(force, [&](const CallOptions& options) { return model.predict(rows.view(), results, options); });
}

// What each prediction returns.
nb::tuple answer(nb::handle made, const Gravest& gravest) {
  return nb::make_tuple(made, gravest.first, gravest.second);
}

nb::tuple predict(SharedPredictor& model, nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc, nb::handle h,
                  bool force) {
  const RowArguments rows(b, freq, temp, h_dc, h);
  double one_loss = 0;
  ResultArrays results{&one_loss};
  const nb::object losses = rows.is_one_row() ? nb::object() : new_array(rows.shape(), results.loss_w_m3);
  const Gravest gravest = fill(results, model, rows, force);
  return answer(rows.is_one_row() ? nb::float_(one_loss) : losses, gravest);
}

nb::dict new_predictions(const Shape& shape, ResultArrays& results) {
  nb::dict fields;
  fields["loss"] = new_array(shape, results.loss_w_m3);
  fields["low"] = new_array(shape, results.low_w_m3);
  fields["high"] = new_array(shape, results.high_w_m3);
  fields["status"] = new_array(shape, results.status);
  return fields;
}

nb::tuple details(SharedPredictor& model, nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc, nb::handle h,
                  bool force) {
  const RowArguments rows(b, freq, temp, h_dc, h);
  std::map<int64_t, std::string> causes;
  ResultArrays results{
      .note_cause = [&](int64_t row, const std::string& cause) { causes.emplace_hint(causes.end(), row, cause); }};
  const nb::dict fields = new_predictions(rows.shape(), results);
  const Gravest gravest = fill(results, model, rows, force);
  fields["causes"] = causes;
  return answer(fields, gravest);
}

nb::tuple gradients(SharedPredictor& model, nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc,
                    nb::handle h, bool force) {
  const RowArguments rows(b, freq, temp, h_dc, h);
  ResultArrays results;
  const nb::dict fields;
  fields["loss"] = new_array(rows.shape(), results.loss_w_m3);
  fields["freq"] = new_array(rows.shape(), results.by_freq_hz);
  fields["temp"] = new_array(rows.shape(), results.by_temp_c);
  fields["h_dc"] = new_array(rows.shape(), results.by_h_dc_a_m);
  fields["b"] = new_array(rows.waveform_shape(), results.by_b_t);
  return answer(fields, fill(results, model, rows, force));
}

nb::tuple loop(SharedPredictor& model, nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc, nb::handle h,
               bool force) {
  const RowArguments rows(b, freq, temp, h_dc, h);
  ResultArrays results;
  const nb::dict fields;
  fields["loss"] = new_array(rows.shape(), results.loss_w_m3);
  fields["h"] = new_array(rows.waveform_shape(), results.loop_h_a_m);
  return answer(fields, fill(results, model, rows, force));
}

nb::tuple amplitudes(SharedPredictor& model, nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc,
                     nb::handle b_peak, bool force) {
  const RowArguments shape(b, freq, temp, h_dc, nb::none());
  const Numbers<double> peaks(b_peak, "b_peak");
  if (peaks.axes() != 1) throw std::invalid_argument("b_peak must be a flat array");
  ResultArrays results;
  const nb::dict fields = new_predictions({peaks.size(0)}, results);
  const Gravest gravest = without_gil(force, [&](const CallOptions& options) {
    return model.predict_amplitudes(shape.view(), {peaks.data(), static_cast<size_t>(peaks.size(0))}, results, options);
  });
  return answer(fields, gravest);
}

nb::dict card(const SharedPredictor& predictor) {
  const Model& model = predictor.model();
  const nb::dict fields, ranges;
  if (model.coverage) {
    const auto pair = [](Range range) { return nb::make_tuple(range.low, range.high); };
    ranges["freq"] = pair(model.coverage->freq_hz);
    ranges["temp"] = pair(model.coverage->temp_c);
    ranges["b_peak"] = pair(model.coverage->b_peak_t);
    ranges["h_dc"] = pair((model.bias ? *model.bias : model).coverage.value().bias_a_m);
  }
  fields["material"] = model.material;
  fields["architecture"] = model.architecture;
  fields["settings"] = model.settings;
  fields["credit"] = model.credit;
  fields["synthetic"] = model.synthetic;
  fields["training_rows"] = model.training_rows;
  fields["validation"] = model.validation;
  fields["ranges"] = ranges;
  fields["loop_points"] = model.loop ? model.loop->points : 0;
  return fields;
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<SharedPredictor> model(module, "Model");
  const auto bind = [&](const char* name, auto function) {
    const auto any = nb::arg().none();
    model.def(name, function, any, any, any, any, any, nb::arg());
  };
  bind("predict", predict);
  bind("details", details);
  bind("gradients", gradients);
  bind("loop", loop);
  bind("amplitudes", amplitudes);
  model.def("card", card);
  model.def("save", [](const SharedPredictor& self, const std::filesystem::path& path) {
    write_model_file(path, {self.model()});
  });

  module.def(
      "load",
      [](const std::filesystem::path& source, const std::string& material, int threads) {
        return new SharedPredictor(load_model(source, material), threads);
      },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("materials", [] {
    std::vector<std::string> names;
    for (const Model& one : builtin_models()) names.push_back(one.material);
    return names;
  });
}

}  // namespace fluxgrad::python
