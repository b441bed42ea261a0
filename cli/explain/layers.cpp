#include "cli/explain/layers.h"

#include <algorithm>
#include <limits>

namespace fluxgrad {
namespace {

Layer* find_layer(std::vector<Layer>& layers, std::string_view name) {
  const auto found = std::ranges::find(layers, name, &Layer::name);
  return found == layers.end() ? nullptr : &*found;
}

void add_once(Vars& vars, Var x) {
  if (std::ranges::find(vars, x.value(), &Var::value) == vars.end()) vars.push_back(x);
}

bool is_from(std::string_view layer, Var x) { return x.value()->origin && x.value()->origin->layer == layer; }

// A kernel sees a view that suits it, such as a matrix for a sequence. These two give the view that the model's code
// saw: x as it entered the layer, and x as it left the layer that computed it.
Var as_entered(std::string_view layer, Var x) {
  while (is_from(layer, x)) x = x.value()->origin->inputs.front();
  return x;
}

void add_output(std::vector<Layer>& layers, Var x) {
  const Node* kernel = source_of(x).value()->origin;
  if (!kernel) return;
  while (!is_from(kernel->layer, x)) x = x.value()->origin->inputs.front();
  add_once(find_layer(layers, kernel->layer)->outputs, x);
}

int64_t first_output_id(const Layer& layer) {
  int64_t first = std::numeric_limits<int64_t>::max();
  for (const Var x : layer.outputs) first = std::min(first, x.value()->origin->id);
  return first;
}

bool reads(const Layer& layer, const Pass& pass, const std::string& tensor) {
  return std::ranges::any_of(layer.kernels, [&](const Node* kernel) {
    return !kernel->backward && std::ranges::any_of(kernel->inputs, [&](Var x) {
      const auto found = pass.tensors.find(source_of(x).value());
      return found != pass.tensors.end() && found->second == tensor;
    });
  });
}

}  // namespace

int64_t Layer::parameters() const {
  int64_t count = 0;
  for (const auto& [tensor, shape] : tensors) count += element_count(shape);
  return count;
}

kernels::Work Layer::work(bool backward) const {
  kernels::Work total;
  for (const Node* kernel : kernels) {
    if (kernel->backward == backward) total = total + kernel->work;
  }
  return total;
}

std::vector<Layer> layers_of(const Pass& pass) {
  std::vector<Layer> layers;
  for (const Node* kernel : pass.kernels) {
    Layer* layer = find_layer(layers, kernel->layer);
    if (!layer) layer = &layers.emplace_back(Layer{std::string(kernel->layer)});
    layer->kernels.push_back(kernel);
    if (kernel->backward) continue;
    for (const Var x : kernel->inputs) {
      const Var source = source_of(x);
      if (!source || pass.tensors.contains(source.value()) || is_from(kernel->layer, source)) continue;
      add_once(layer->inputs, as_entered(kernel->layer, x));
      add_output(layers, x);
    }
  }
  for (const Var result : pass.results) add_output(layers, result);
  std::ranges::stable_sort(layers, {}, first_output_id);
  return layers;
}

std::vector<Layer> all_layers(const Pass& prediction, const Pass& training) {
  std::vector<Layer> layers = layers_of(prediction);
  for (Layer& layer : layers_of(training)) {
    layer.only_in_training = true;
    if (!find_layer(layers, layer.name)) layers.push_back(std::move(layer));
  }

  for (const auto& [value, tensor] : prediction.tensors) {
    // A tensor goes to the layer that it is named after. Where the code has merged that one with others, it goes to the
    // first that reads it.
    const std::string scope = tensor.substr(0, tensor.rfind('.'));
    const auto first_reader = [&, &name = tensor](std::string_view prefix) -> Layer* {
      for (Layer& layer : layers) {
        const Pass& pass = layer.only_in_training ? training : prediction;
        if (layer.name.starts_with(prefix) && reads(layer, pass, name)) return &layer;
      }
      return nullptr;
    };
    Layer* owner = first_reader(scope);
    if (!owner) owner = find_layer(layers, scope);
    if (!owner) owner = first_reader("");
    // One that no kernel reads holds constants of the code, as the coefficients of SEPI-TFPNet's prior do.
    if (!owner) owner = &*layers.insert(layers.begin(), Layer{scope});
    owner->tensors[tensor] = Var(value).shape();
  }
  return layers;
}

}  // namespace fluxgrad
