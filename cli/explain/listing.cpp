#include "cli/explain/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/text_table.h"

namespace fluxgrad {
namespace {

using Json = nlohmann::ordered_json;

struct Totals {
  int64_t parameters = 0;
  kernels::Work forward, backward;

  void add(const Layer& layer) {
    parameters += layer.parameters();
    forward = forward + layer.work(false);
    backward = backward + layer.work(true);
  }
};

Totals totals_of(const std::vector<Layer>& layers, bool with_training) {
  Totals totals;
  for (const Layer& layer : layers) {
    if (with_training || !layer.only_in_training) totals.add(layer);
  }
  return totals;
}

std::vector<Shape> shapes_of(const Vars& vars) {
  std::vector<Shape> shapes;
  for (const Var x : vars) {
    if (x) shapes.push_back(x.shape());
  }
  return shapes;
}

// Such as "1x128, 1x1 (3)", where the last shape comes three times.
std::string shapes_text(const Vars& vars) {
  const std::vector<Shape> shapes = shapes_of(vars);
  std::vector<std::string> parts;
  for (auto shape = shapes.begin(); shape != shapes.end(); ++shape) {
    if (std::find(shapes.begin(), shape, *shape) != shape) continue;
    const auto count = std::ranges::count(shapes, *shape);
    parts.push_back(shape_text(*shape) + (count > 1 ? fmt::format(" ({})", count) : ""));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string count_text(int64_t count) { return count == 0 ? "" : fmt::to_string(fmt::group_digits(count)); }

TableLine line_of(std::string name, std::string inputs, std::string outputs, const Totals& counts) {
  return {std::move(name),
          std::move(inputs),
          std::move(outputs),
          count_text(counts.parameters),
          count_text(counts.forward.flops),
          count_text(counts.backward.flops)};
}

void add_layer(std::vector<TableLine>& lines, const Layer& layer, bool ops) {
  Totals counts;
  counts.add(layer);
  lines.push_back(line_of(layer.name, shapes_text(layer.inputs), shapes_text(layer.outputs), counts));
  if (!ops) return;
  for (const auto& [name, shape] : layer.tensors) {
    lines.push_back(line_of("  " + name, "", shape_text(shape), {.parameters = element_count(shape)}));
  }
  for (const Node* kernel : layer.kernels) {
    const Totals work = kernel->backward ? Totals{.backward = kernel->work} : Totals{.forward = kernel->work};
    lines.push_back(line_of(fmt::format("  {} {}", kernel->backward ? '<' : '>', kernel_name(*kernel)),
                            shapes_text(kernel->inputs), shape_text(kernel->outputs.front().shape()), work));
  }
}

Json json_of(kernels::Work work) { return {{"flops", work.flops}, {"transcendentals", work.transcendentals}}; }

Json json_of(const Totals& totals) {
  return {
      {"parameters", totals.parameters}, {"forward", json_of(totals.forward)}, {"backward", json_of(totals.backward)}};
}

Json json_of(const Layer& layer, bool ops) {
  Totals counts;
  counts.add(layer);
  Json json{{"name", layer.name},
            {"only_in_training", layer.only_in_training},
            {"inputs", shapes_of(layer.inputs)},
            {"outputs", shapes_of(layer.outputs)},
            {"tensors", layer.tensors}};
  json.update(json_of(counts));
  if (!ops) return json;
  json["ops"] = Json::array();
  for (const Node* kernel : layer.kernels) {
    json["ops"].push_back({{"name", kernel_name(*kernel)},
                           {"backward", kernel->backward},
                           {"inputs", shapes_of(kernel->inputs)},
                           {"output", kernel->outputs.front().shape()}});
    json["ops"].back().update(json_of(kernel->work));
  }
  return json;
}

}  // namespace

std::string layers_text(const std::vector<Layer>& layers, bool ops) {
  std::vector<TableLine> lines{{"layer", "inputs", "outputs", "parameters", "forward FLOPs", "backward FLOPs"}};
  for (const bool in_training : {false, true}) {
    if (in_training) lines.insert(lines.end(), {{}, {"only in training"}});
    for (const Layer& layer : layers) {
      if (layer.only_in_training == in_training) add_layer(lines, layer, ops);
    }
    lines.push_back(line_of(in_training ? "total" : "total to predict", "", "", totals_of(layers, in_training)));
  }
  return aligned_table(lines, "<<<>>>");
}

std::string layers_json(const Model& model, const std::vector<Layer>& layers, bool ops) {
  Json json{{"architecture", model.architecture},
            {"material", model.material},
            {"points", model.points},
            {"settings", model.settings},
            {"total", json_of(totals_of(layers, true))},
            {"total_to_predict", json_of(totals_of(layers, false))}};
  for (const Layer& layer : layers) json["layers"].push_back(json_of(layer, ops));
  return json.dump() + "\n";
}

}  // namespace fluxgrad
