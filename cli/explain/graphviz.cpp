#include "cli/explain/graphviz.h"

#include <fmt/format.h>

#include <set>

#include "cli/explain/layers.h"
#include "cli/output.h"

namespace fluxgrad {
namespace {

// For the inside of a quoted label, where Graphviz reads both escapes and entities.
std::string dot_text(std::string_view text) {
  std::string result;
  for (const char letter : xml_text(text)) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

// Weights, and what the backward pass reads of the forward pass, are named in the box. Their arrows would hide the
// rest.
std::string box_of(const Node& kernel, const Pass& pass) {
  std::set<std::string> reads;
  for (const Var x : kernel.inputs) {
    const Value* source = source_of(x).value();
    if (pass.tensors.contains(source)) reads.insert(pass.tensors.at(source));
    if (!source || !kernel.backward) continue;
    if (pass.inputs.contains(source)) reads.insert(pass.inputs.at(source));
    if (source->origin && !source->origin->backward) reads.insert(kernel_name(*source->origin));
  }
  std::string label = kernel_name(kernel) + "  " + shape_text(kernel.outputs.front().shape());
  for (const std::string& name : reads) label += "\\nreads " + name;
  for (const auto& [name, gradient] : pass.gradients) {
    if (source_of(gradient).value()->origin == &kernel) label += "\\ngradient of " + name;
  }
  return fmt::format("      n{} [label=\"{}\"];\n", kernel.id, label);
}

std::string frames_of(const Pass& pass, bool backward) {
  const char *direction = backward ? "backward" : "forward", *colour = backward ? "#fbe3cf" : "#d9e7f7";
  std::string text = fmt::format(R"(  subgraph cluster_{0} {{
    label="{0}"; color=white; fontsize=20;
    node [shape=box, style="filled,rounded", fillcolor=white];
)",
                                 direction);
  for (const Layer& layer : layers_of(pass)) {
    std::string boxes;
    for (const Node* kernel : layer.kernels) {
      if (kernel->backward == backward) boxes += box_of(*kernel, pass);
    }
    if (boxes.empty()) continue;
    text += fmt::format(R"(    subgraph "cluster_{0}_{1}" {{
      label="{1}"; style=filled; color="{2}"; fontsize=12;
{3}    }}
)",
                        direction, dot_text(layer.name), colour, boxes);
  }
  return text + "  }\n";
}

std::string arrows_into(const Node& kernel, const Pass& pass) {
  std::set<std::string> sources;
  for (const Var x : kernel.inputs) {
    const Value* source = source_of(x).value();
    if (pass.inputs.contains(source) && !kernel.backward) sources.insert(pass.inputs.at(source));
    if (source == pass.seed.value()) sources.insert("log_loss");
    if (source && source->origin && source->origin->backward == kernel.backward) {
      sources.insert(fmt::format("n{}", source->origin->id));
    }
  }
  std::string text;
  for (const std::string& source : sources) {
    text += kernel.backward ? fmt::format("  n{} -> {} [dir=back];\n", kernel.id, source)
                            : fmt::format("  {} -> n{};\n", source, kernel.id);
  }
  return text;
}

}  // namespace

std::string as_graphviz(const Pass& pass, std::string_view title) {
  std::string text = fmt::format(R"(digraph {{
  label="{}"; labelloc=t; labeljust=l; fontname=Helvetica; fontsize=24;
  ranksep=0.25; nodesep=0.15; newrank=true;
  node [fontname=Helvetica, fontsize=10, height=0.25];
  edge [color="#555555", arrowsize=0.6];
)",
                                 dot_text(title));
  text += frames_of(pass, false) + frames_of(pass, true);
  for (const Node* kernel : pass.kernels) text += arrows_into(*kernel, pass);
  return text + fmt::format("  n{} -> log_loss;\n}}\n", source_of(pass.results.front()).value()->origin->id);
}

}  // namespace fluxgrad
