#include <fmt/format.h>

#include "cli/explain/graphviz.h"
#include "cli/explain/listing.h"
#include "cli/explain/values.h"
#include "cli/output.h"
#include "cli/predictions.h"
#include "cli/shapes.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"
#include "models/model_file.h"
#include "physics/synthetic.h"
#include "train/data/reading.h"

namespace fluxgrad {
namespace {

constexpr int64_t kDefaultPoints = 128;

void check_call(const ExplainArgs& args) {
  if (args.architecture.empty() && args.model_path.empty()) throw UsageError("explain needs --arch or --model");
  if (args.material && args.model_path.empty()) throw UsageError("--material needs --model");
  if (args.values.empty() && !(args.data.empty() && args.shape.name.empty() && args.reading.values.empty())) {
    throw UsageError("a waveform is only for --values; the layers are the same for any");
  }
  for (const auto& [option, path] : {std::pair("--graph", args.graph), std::pair("--values", args.values)}) {
    if (path.empty()) continue;
    for (const std::string& input : {args.data, args.model_path}) require_apart(option, path, input);
    require_writable(path);
  }
  if (!args.values.empty()) require_apart("--values", args.values, args.graph);
}

const Architecture& network_named(const std::string& name) {
  const Architecture& architecture = find_architecture(name);
  if (!architecture.law) return architecture;
  throw UsageError(fmt::format("{} is a loss law, and has no layers: it is {}; inspect shows a model's coefficients",
                               name, architecture.law->formula()));
}

Dataset row_of_data(const ExplainArgs& args) {
  const int64_t wanted = args.row.value_or(1) - 1;
  Dataset row;
  int64_t rows = 0;
  read_batches(args.data, args.reading, [&](const Dataset& batch) {
    const int64_t index = wanted - rows;
    rows += batch.rows.size();
    if (index < 0 || index >= batch.rows.size()) return;
    row = {select_rows(batch.rows, std::vector{index}), {batch.materials[batch.material_of_row[index]]}};
  });
  if (wanted >= rows) throw UsageError(fmt::format("--row is {}, and {} has only {}", wanted + 1, args.data, rows));
  return row;
}

Dataset chosen_row(const ExplainArgs& args) {
  if (!args.data.empty()) return row_of_data(args);
  const ShapeArgs usual{.name = "triangle", .freq_hz = 200e3, .b_peak_t = 0.05, .temp_c = 70, .duty = 0.25};
  return shape_dataset(args.shape.name.empty() ? usual : args.shape, args.reading);
}

Model untrained_model(const ExplainArgs& args) {
  const Architecture& architecture = network_named(args.architecture);
  if (args.use_h) architecture.require_use_of_h();
  Model model{.architecture = architecture.name,
              .points = args.points.value_or(kDefaultPoints),
              .uses_h = args.use_h && !architecture.h_is_target};
  for (const std::string& assignment : args.settings) {
    const auto [key, value] = split_assignment(assignment);
    model.settings[key] = value;
  }
  const LiveNetwork network(model, 0);
  if (!args.values.empty()) {
    // What training would fit directly starts as zeros, which are no use to compute with.
    Rows rows = synthesize(200, model.points, 0);
    for (int64_t i = 0; i < rows.size(); ++i) rows.h_dc_a_m.push_back(static_cast<double>(1 + i % 100));
    network.network().fit_fixed(rows);
  }
  model.settings = network.settings();
  model.tensors = network.stored_tensors();
  return model;
}

Model trained_model(const ExplainArgs& args, const Dataset& row) {
  const std::vector<Model> models = load_models(args.model_path);
  // A file's materials differ only in their values.
  if (!args.material && args.values.empty()) return models.front();
  return model_for(models, args.material.value_or(row.materials.front()));
}

// For a trained model they end with what `predict` answers, and a row that it refuses has none.
NamedTensors checked_values(const ExplainArgs& args, const Model& model, const Pass& pass, const Rows& row) {
  const bool is_trained = !args.model_path.empty();
  Prediction prediction{.status = judge_trainable(summarize(row, 0))};
  if (is_trained && prediction.status.kind == Status::Kind::ok) prediction = Predictor(model).predict(row).front();
  if (prediction.status.kind == Status::Kind::refused) {
    throw std::runtime_error("the waveform is refused: " + prediction.status.cause);
  }
  if (prediction.status.kind != Status::Kind::ok) tell(prediction.status.text());

  Rows prepared = prepare_rows(model, row, all_indices(1), nullptr);
  portable::raise_if_faint(prepared.b_t.data(), prepared.points, summarize(row, 0).b_peak_t);
  NamedTensors values = values_of(pass, prepared, args.ops);
  if (is_trained) values["loss_w_m3"] = Tensor({1, 1}, {static_cast<float>(prediction.loss_w_m3)});
  return values;
}

std::string title_of(const Model& model) {
  return fmt::format("{}{} at {} points", model.architecture,
                     model.material.empty() ? "" : " for " + printable(model.material), model.points);
}

}  // namespace

int explain_command(const ExplainArgs& args) {
  check_call(args);
  Hardware hardware(args.compute);
  const Dataset row = chosen_row(args);
  const Model model = args.model_path.empty() ? untrained_model(args) : trained_model(args, row);
  const Architecture& architecture = network_named(model.architecture);
  const LiveNetwork network(model);
  const Pass prediction(architecture, network, Pass::Kind::prediction, hardware.compute(false).device);
  const Pass training(architecture, network, Pass::Kind::training);

  if (!args.values.empty()) write_values(args.values, checked_values(args, model, prediction, row.rows));
  if (!args.graph.empty()) write_file_atomically(args.graph, as_graphviz(prediction, title_of(model)));
  const std::vector<Layer> layers = all_layers(prediction, training);
  print_result(args.json ? layers_json(model, layers, args.ops)
                         : title_of(model) + ", on one row\n\n" + layers_text(layers, args.ops));
  return kSuccess;
}

}  // namespace fluxgrad
