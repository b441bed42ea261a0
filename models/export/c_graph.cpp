#include "models/export/c_graph.h"

#include <fmt/format.h>

#include "autograd/ops/elementwise.h"
#include "autograd/ops/updates.h"
#include "autograd/plan.h"
#include "models/export/c_text.h"
#include "models/live_network.h"
#include "tensor/kernels/gemm.h"
#include "tensor/kernels/map.h"
#include "tensor/kernels/reduce.h"

namespace fluxgrad {
namespace {

// A loop's variable, and how far one of its steps moves through an array.
using Steps = std::vector<std::pair<std::string, int64_t>>;

std::string loop(std::string_view variable, int64_t count) {
  return fmt::format("for (long {0} = 0; {0} < {1}; ++{0})", variable, count);
}

// A device that writes each kernel down and runs none. So the planner's order and its reuse of memory carry over.
// What is uploaded becomes a constant array, and all other memory a part of `w`.
class CWriter : public Device {
 public:
  explicit CWriter(std::string architecture) : architecture_(std::move(architecture)) {}

  std::string name() const override { return "C source"; }
  void download(const float* /*from*/, int64_t /*count*/, float* /*to*/) override { refuse(); }
  void finish() override {}
  std::function<void()> capture(const std::function<void()>& launches) override { return launches; }
  std::vector<std::chrono::nanoseconds> time(const std::vector<NamedLaunch>& /*launches*/) override { refuse(); }

  std::shared_ptr<float> allocate(int64_t count) override {
    std::shared_ptr<float> memory = allocate_on_host(count);
    arrays_[memory.get()] = {memory, count};
    return memory;
  }

  void upload(const float* from, int64_t count, float* to) override {
    std::copy_n(from, count, to);
    array_at(to).is_constant = true;
  }

  void launch(const std::type_info& type, const void* args) override {
    if (type == typeid(kernels::Map<float>)) return write(*static_cast<const kernels::Map<float>*>(args));
    if (type == typeid(kernels::Gemm<float>)) return write(*static_cast<const kernels::Gemm<float>*>(args));
    if (type == typeid(kernels::Reduce<float>)) return write(*static_cast<const kernels::Reduce<float>*>(args));
    refuse();
  }

  // Gives an input or an output its place in w.
  int64_t place_of(const Tensor& tensor) {
    Array& array = array_at(tensor.on(*this));
    array.is_constant = false;
    return start_of(array);
  }

  CGraph graph{};

 private:
  struct Array {
    std::shared_ptr<float> memory;
    int64_t size;
    bool is_constant = false;
    int64_t start = -1;  // in w
    std::string name;    // of a constant, once it is defined
  };

  [[noreturn]] void refuse() const {
    throw std::runtime_error(
        fmt::format("{} cannot be exported: only networks of matrix products, elementwise ops and "
                    "reductions can, such as fluxnet, and the loss laws",
                    architecture_));
  }

  Array& array_at(const float* pointer) { return std::prev(arrays_.upper_bound(pointer))->second; }

  int64_t start_of(Array& array) {
    if (array.start < 0) array.start = std::exchange(graph.floats, graph.floats + array.size);
    return array.start;
  }

  const std::string& define(Array& array) {
    if (!array.name.empty()) return array.name;
    array.name = fmt::format("table{}", tables_++);
    std::vector<std::string> values;
    for (const float value : std::span(array.memory.get(), array.size)) values.push_back(c_literal(value));
    graph.constants += fmt::format("static const float {}[] = {{{}}};\n", array.name, c_list(values));
    return array.name;
  }

  std::string element(const float* pointer, const Steps& steps) {
    Array& array = array_at(pointer);
    if (array.is_constant && array.size == 1) return c_literal(*pointer);
    std::string index = fmt::to_string(pointer - array.memory.get() + (array.is_constant ? 0 : start_of(array)));
    for (const auto& [variable, step] : steps) {
      if (step != 0) index += step == 1 ? " + " + variable : fmt::format(" + {} * {}", step, variable);
    }
    return fmt::format("{}[{}]", array.is_constant ? define(array) : "w", index);
  }

  void write(const kernels::Map<float>& args) {
    std::vector<int> axes;
    for (int axis = 0; axis < args.space.rank; ++axis) {
      if (args.space.sizes[axis] > 1) axes.push_back(axis);
    }
    const auto operand = [&](const float* pointer, const kernels::MapSpace::Axes& strides) {
      Steps steps;
      for (const int axis : axes) steps.emplace_back(fmt::format("i{}", axis), strides[axis]);
      return element(pointer, steps);
    };
    std::vector<std::string> inputs;
    for (int i = 0; i < kernels::kMapInputs && args.inputs[i]; ++i) {
      inputs.push_back(operand(args.inputs[i], args.space.input_strides[i]));
    }
    graph.statements += " ";
    for (const int axis : axes) graph.statements += " " + loop(fmt::format("i{}", axis), args.space.sizes[axis]);
    const std::string out = operand(args.out, args.space.output_strides);
    graph.statements += fmt::format(" {} = {}({});\n", out, name_of(args.formula), fmt::join(inputs, ", "));
  }

  void write(const kernels::Gemm<float>& args) {
    std::string start = args.bias ? element(args.bias, {{"j", 1}}) : "0";
    if (args.addend.data) start += " + " + element(args.addend.data, {{"i", args.addend.row_stride}, {"j", 1}});
    const Steps out_steps{{"n", args.out_batch_stride}, {"i", args.out.row_stride}, {"j", 1}};
    const std::string a =
        element(args.a.data, {{"n", args.a_batch_stride}, {"i", args.a.row_stride}, {"k", args.a.column_stride}});
    const std::string b =
        element(args.b.data, {{"n", args.b_batch_stride}, {"k", args.b.row_stride}, {"j", args.b.column_stride}});
    graph.statements +=
        fmt::format("  {} {} {} {{\n    float total = 0;\n    {} total += {} * {};\n", loop("n", args.batches),
                    loop("i", args.m), loop("j", args.n), loop("k", args.k), a, b);
    graph.statements += fmt::format("    {} = {}(total + {});\n  }}\n", element(args.out.data, out_steps),
                                    name_of(args.activation), start);
  }

  void write(const kernels::Reduce<float>& args) {
    // The start and the step of each, in the order of Reduction.
    static constexpr std::pair<const char*, const char*> kRules[] = {{"0", "total + x"},
                                                                     {"0", "total + x * x"},
                                                                     {"-INFINITY", "maximum(total, x)"},
                                                                     {"INFINITY", "minimum(total, x)"}};
    const auto [start, step] = kRules[static_cast<int>(args.reduction)];
    const std::string x = element(args.x, {{"i", args.length * args.inner}, {"k", args.inner}, {"j", 1}});
    graph.statements +=
        fmt::format("  {} {} {{\n    float total = {};\n    {} {{ const float x = {}; total = {}; }}\n",
                    loop("i", args.outer), loop("j", args.inner), start, loop("k", args.length), x, step);
    graph.statements += fmt::format("    {} = total;\n  }}\n", element(args.out, {{"i", args.inner}, {"j", 1}}));
  }

  std::string architecture_;
  std::map<const float*, Array> arrays_;
  int tables_ = 0;
};

}  // namespace

CGraph write_graph(const Model& model) {
  CWriter writer(model.architecture);
  const LiveNetwork network(model);
  const auto bias = model.bias ? std::make_unique<LiveNetwork>(*model.bias) : nullptr;
  const BatchTensors inputs(network, 1, false);
  const Tensor log_loss({1, 1});
  Graph graph(Graph::Purpose::inference, &writer);
  const Recording recording(graph);
  const Batch batch = inputs.variables();
  const Var plain = network.network().forward(batch, nullptr).log_loss;
  assign(variable(log_loss), bias ? plain + bias->network().forward(batch, nullptr).log_loss : plain);

  writer.graph.b_t = writer.place_of(inputs.b_t);
  writer.graph.freq_hz = writer.place_of(inputs.freq_hz);
  writer.graph.temp_c = writer.place_of(inputs.temp_c);
  writer.graph.h_dc_a_m = writer.place_of(inputs.h_dc_a_m);
  writer.graph.log_loss = writer.place_of(log_loss);
  Plan(graph, {}).run();
  return writer.graph;
}

}  // namespace fluxgrad
