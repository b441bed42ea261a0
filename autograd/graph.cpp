#include "autograd/graph.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tensor/cpu/processor.h"

namespace fluxgrad {
namespace {

thread_local Graph* recording = nullptr;

bool all_constant(const Vars& vars) {
  return std::all_of(vars.begin(), vars.end(), [](Var x) { return !x || x.value()->buffer->constant; });
}

std::vector<float*> leaf_pointers(const Vars& vars) {
  std::vector<float*> pointers;
  for (const Var x : vars) pointers.push_back(x ? x.value()->buffer->leaf.data() + x.layout().offset : nullptr);
  return pointers;
}

void fold_into_constants(Node& node) {
  for (const Var output : node.outputs) {
    Buffer& buffer = *output.value()->buffer;
    buffer.leaf = Tensor({buffer.size});
    buffer.constant = true;
  }
  const FlushDenormals as_in_a_plan;
  std::exchange(node.kernel, {})(Call<float>{leaf_pointers(node.inputs), leaf_pointers(node.outputs)});
}

}  // namespace

Recording::Recording(Graph& graph) : outer_(std::exchange(recording, &graph)) {}
Recording::~Recording() { recording = outer_; }

InLayer::InLayer(std::string_view name) {
  const auto found = graph_.layer_names_.find(name);
  graph_.layer_ = found != graph_.layer_names_.end() ? *found : *graph_.layer_names_.emplace(name).first;
}

InLayer::~InLayer() {
  graph_.layer_ = outer_;
  graph_.backward_ = outer_backward_;
}

Graph& Graph::current() {
  if (recording == nullptr) throw std::logic_error("an op was called while no Recording is alive on this thread");
  return *recording;
}

Var Graph::leaf(const Tensor& tensor, bool constant) {
  const Tensor storage = tensor.storage();
  Buffer*& buffer = leaf_buffers_[tensor.storage_id()];
  if (buffer == nullptr) {
    buffer = &buffers_.emplace_back(Buffer{.size = storage.size(), .leaf = storage, .constant = constant});
  }
  if (buffer->constant != constant) throw std::logic_error("one tensor cannot be both a constant and a variable");
  Var& var = leaves_[{buffer, tensor.offset(), tensor.shape()}];
  if (!var) var = add_value(buffer, Layout::dense(tensor.shape(), tensor.offset()), nullptr);
  return var;
}

Node& Graph::add_node(std::string name, Vars inputs, GradientRule gradient) {
  return nodes_.emplace_back(Node{.id = std::ssize(nodes_),
                                  .name = std::move(name),
                                  .inputs = std::move(inputs),
                                  .gradient = std::move(gradient),
                                  .place = place_,
                                  .layer = layer_,
                                  .backward = backward_});
}

Var Graph::add_value(Buffer* buffer, Layout layout, const Node* origin) {
  return Var(&values_.emplace_back(Value{buffer, std::move(layout), origin}));
}

Vars Graph::record(Op op) {
  for (const Var target : op.updates) {
    const Buffer& buffer = *target.value()->buffer;
    if (!buffer.leaf || buffer.constant) throw std::invalid_argument(op.name + ": only a variable can be changed");
  }
  Node& node = add_node(std::move(op.name), std::move(op.inputs), std::move(op.gradient));
  node.kernel = std::move(op.kernel);
  node.work = op.work;
  node.writes_leaves = !op.updates.empty();
  const auto add_output = [&](const Shape& shape, bool optional) {
    Buffer& buffer = buffers_.emplace_back(Buffer{.size = element_count(shape), .optional = optional});
    node.outputs.push_back(add_value(&buffer, Layout::dense(shape), &node));
  };
  for (const Shape& shape : op.results) add_output(shape, false);
  for (const Shape& shape : op.saved) add_output(shape, true);
  for (const Var target : op.updates) {
    target.value()->buffer->written_in_stage = place_.stage;
    node.outputs.push_back(target);
  }
  if (op.scratch > 0) add_output({op.scratch}, false);
  if (!node.writes_leaves && all_constant(node.inputs)) fold_into_constants(node);
  return node.outputs;
}

Vars Graph::record_views(std::string name, Var x, const std::vector<Layout>& layouts, GradientRule gradient) {
  Node& node = add_node(std::move(name), {x}, std::move(gradient));
  for (const Layout& layout : layouts) {
    // Kernels index a fixed number of axes.
    if (layout.shape.size() > kMaxRank)
      throw std::invalid_argument(node.name + ": too many axes in " + to_string(layout.shape));
    node.outputs.push_back(add_value(x.value()->buffer, layout, &node));
  }
  return node.outputs;
}

void Graph::parallel(int64_t count, const std::function<void(int64_t)>& body) {
  if (in_parallel_) throw std::logic_error("parallel: tasks cannot nest");
  // The stage in between is for prepared values.
  const int stage = place_.stage + 2;
  in_parallel_ = true;
  for (int task = 0; task < count; ++task) {
    place_ = {stage, task};
    body(task);
  }
  in_parallel_ = false;
  place_ = {stage + 1, 0};
}

Var Graph::prepared(Var x, const std::function<Var()>& make) {
  const Buffer* buffer = x.value()->buffer;
  const bool shared_by_tasks = buffer->leaf && in_parallel_ && buffer->written_in_stage < place_.stage;
  if (!buffer->constant && !shared_by_tasks) return {};
  const Layout& layout = x.layout();
  Var& result = prepared_[{buffer, buffer->written_in_stage, layout.shape, layout.strides, layout.offset}];
  if (!result) {
    const Place user = std::exchange(place_, {place_.stage - 1, static_cast<int>(prepared_.size())});
    result = make();
    place_ = user;
  }
  return result;
}

}  // namespace fluxgrad
