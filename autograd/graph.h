#pragma once

#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "autograd/node.h"

namespace fluxgrad {

// An op as its author states it. Its outputs, in order, are: results, saved, updates, scratch.
struct Op {
  std::string name;
  Vars inputs;                 // an absent one is empty
  std::vector<Shape> results;  // dense
  std::vector<Shape> saved;    // results for the gradient rule alone; the kernel gets null when nothing reads them
  Vars updates;                // variables that the kernel changes in place
  int64_t scratch = 0;         // floats
  kernels::Work work;          // for profiles
  Kernel kernel;
  GradientRule gradient;
};

// The record of a computation, for one set of shapes. Ops add to the graph that this thread is recording, and a Plan
// replays it. An op whose inputs are all constants runs at once instead, and its results are constants.
class Graph {
 public:
  // For inference, parameters are constants: whatever depends on them alone is computed once, while recording.
  enum class Purpose { training, inference };

  explicit Graph(Purpose purpose = Purpose::training, Device* device = nullptr) : purpose_(purpose), device_(device) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  static Graph& current();
  // Where its plans run; null for the CPU.
  Device* device() const { return device_; }

  // Leaves share their tensor's memory. A variable may change between runs; a constant must not.
  Var variable(const Tensor& tensor) { return leaf(tensor, false); }
  Var constant(const Tensor& tensor) { return leaf(tensor, true); }
  Var parameter(const Tensor& tensor) { return leaf(tensor, purpose_ == Purpose::inference); }

  Vars record(Op op);
  // Other layouts of x's buffer, with no kernel.
  Vars record_views(std::string name, Var x, const std::vector<Layout>& layouts, GradientRule gradient);

  // Records body(0) to body(count - 1) as tasks that threads may run at the same time. None may read what another
  // makes or changes. A task's own values live in its thread's arena, and so stay in that core's cache.
  void parallel(int64_t count, const std::function<void(int64_t)>& body);

  // make(), recorded once for all the tasks that use the view x of a leaf, and run before them. Empty where x is no
  // such view, or where nothing would be saved.
  Var prepared(Var x, const std::function<Var()>& make);

  const std::deque<Node>& nodes() const { return nodes_; }

 private:
  friend class InLayer;

  Var leaf(const Tensor& tensor, bool constant);
  Node& add_node(std::string name, Vars inputs, GradientRule gradient);
  Var add_value(Buffer* buffer, Layout layout, const Node* origin);

  Purpose purpose_;
  Device* device_;
  std::deque<Buffer> buffers_;
  std::deque<Value> values_;
  std::deque<Node> nodes_;
  std::map<const void*, Buffer*> leaf_buffers_;
  std::map<std::tuple<const Buffer*, int64_t, Shape>, Var> leaves_;
  std::map<std::tuple<const Buffer*, int, Shape, Shape, int64_t>, Var> prepared_;
  Place place_;
  bool in_parallel_ = false;
  std::set<std::string, std::less<>> layer_names_;
  std::string_view layer_;
  bool backward_ = false;
};

// While one lives, ops on this thread are recorded into its graph.
class Recording {
 public:
  explicit Recording(Graph& graph);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

 private:
  Graph* outer_;
};

// While one lives, what the current graph records belongs to the layer of this name, for profiles and explanations.
// The innermost counts.
class InLayer {
 public:
  explicit InLayer(std::string_view name);
  // For the gradient of a node, which belongs to that node's layer.
  explicit InLayer(const Node& forward) : InLayer(forward.layer) { graph_.backward_ = true; }
  ~InLayer();
  InLayer(const InLayer&) = delete;
  InLayer& operator=(const InLayer&) = delete;

 private:
  Graph& graph_ = Graph::current();
  std::string_view outer_ = graph_.layer_;
  bool outer_backward_ = graph_.backward_;
};

// Records the op into the current graph, and returns its first output.
inline Var record(Op op) { return Graph::current().record(std::move(op)).front(); }

inline Var variable(const Tensor& tensor) { return Graph::current().variable(tensor); }
inline Var constant(const Tensor& tensor) { return Graph::current().constant(tensor); }
inline Var constant(float value) { return constant(Tensor({}, {value})); }

}  // namespace fluxgrad
