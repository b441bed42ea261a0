// oneDNN's matrix product and LSTM, for the ladder. Weights are given in PyTorch's layout and rearranged in each run,
// as ours are packed in each step.
#include <omp.h>

#include <algorithm>
#include <oneapi/dnnl/dnnl.hpp>

#include "train/bench/vendor_kernel.h"

namespace fluxgrad {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

const dnnl::engine& engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

memory::desc floats(const memory::dims& sizes, Tag tag) { return {sizes, memory::data_type::f32, tag}; }
memory over(float* values, const memory::dims& sizes, Tag tag) { return {floats(sizes, tag), engine(), values}; }

// The library's own scratch space belongs to the thread that made the primitive.
dnnl::primitive_attr with_own_scratch() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

// Primitives with their operands, to be run in order.
class Program {
 public:
  using Operands = std::unordered_map<int, memory>;

  template <class Primitive>
  void add(const Primitive::primitive_desc& description, Operands operands) {
    operands[DNNL_ARG_SCRATCHPAD] = memory(description.scratchpad_desc(), engine());
    steps_.emplace_back([primitive = Primitive(description), operands](const dnnl::stream& stream) {
      primitive.execute(stream, operands);
    });
  }

  void copy(const memory& from, const memory& to) {
    add<dnnl::reorder>({from, to, with_own_scratch()}, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
  }

  memory rearranged(const memory& from, const memory::desc& wanted) {
    memory to(wanted, engine());
    copy(from, to);
    return to;
  }

  memory zeroed(const memory& sums) {
    steps_.emplace_back([sums](const dnnl::stream& /*stream*/) {
      std::fill_n(static_cast<char*>(sums.get_data_handle()), sums.get_desc().get_size(), 0);
    });
    return sums;
  }

  void operator()() {
    omp_set_num_threads(1);
    for (const auto& step : steps_) step(stream_);
    stream_.wait();
  }

 private:
  dnnl::stream stream_{engine()};
  std::vector<std::function<void(const dnnl::stream&)>> steps_;
};

Program matmul(const VendorJob& job, bool with_backward) {
  Program program;
  const auto multiply = [&](const memory& a, const memory& b, const memory& out) {
    program.add<dnnl::matmul>({{a.get_desc(), b.get_desc(), out.get_desc()}, with_own_scratch(), engine()},
                              {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, out}});
  };
  const int64_t m = job.sizes[0], n = job.sizes[1], k = job.sizes[2];
  multiply(over(job.inputs[0], {m, k}, Tag::ab), over(job.inputs[1], {k, n}, Tag::ab),
           over(job.outputs[2], {m, n}, Tag::ab));
  if (!with_backward) return program;
  const memory grad = over(job.result_grad, {m, n}, Tag::ab);
  multiply(grad, over(job.inputs[1], {n, k}, Tag::ba), over(job.outputs[0], {m, k}, Tag::ab));
  multiply(over(job.inputs[0], {k, m}, Tag::ba), grad, over(job.outputs[1], {k, n}, Tag::ab));
  return program;
}

Program lstm_layer(const VendorJob& job, bool with_backward) {
  const int64_t rows = job.sizes[0], length = job.sizes[1], inputs = job.sizes[2], width = job.sizes[3];
  const auto sequence = [&](float* values, int64_t size) { return over(values, {length, rows, size}, Tag::ntc); };
  const auto weight = [&](float* values, int64_t size) { return over(values, {1, 1, size, 4, width}, Tag::ldgoi); };
  const auto bias_at = [&](float* values) { return over(values, {1, 1, 4, width}, Tag::ldgo); };
  const memory x = sequence(job.inputs[0], inputs), h = sequence(job.outputs[4], width), bias = bias_at(job.inputs[3]);
  const memory input_weight = weight(job.inputs[1], inputs), state_weight = weight(job.inputs[2], width);
  const memory::desc none, any_input_weight = floats(input_weight.get_desc().dims(), Tag::any),
                           any_state_weight = floats(state_weight.get_desc().dims(), Tag::any);
  constexpr auto kDirection = dnnl::rnn_direction::unidirectional_left2right;

  Program program;
  const auto operands_for = [&](const auto& description) {
    return Program::Operands{
        {DNNL_ARG_SRC_LAYER, x},
        {DNNL_ARG_WEIGHTS_LAYER, program.rearranged(input_weight, description.weights_layer_desc())},
        {DNNL_ARG_WEIGHTS_ITER, program.rearranged(state_weight, description.weights_iter_desc())},
        {DNNL_ARG_BIAS, bias},
        {DNNL_ARG_DST_LAYER, h}};
  };
  const dnnl::lstm_forward::primitive_desc forward(
      {with_backward ? dnnl::prop_kind::forward_training : dnnl::prop_kind::forward_inference, kDirection, x.get_desc(),
       none, none, any_input_weight, any_state_weight, bias.get_desc(), h.get_desc(), none, none},
      with_own_scratch(), engine());
  const memory workspace(forward.workspace_desc(), engine());
  Program::Operands operands = operands_for(forward);
  if (with_backward) operands[DNNL_ARG_WORKSPACE] = workspace;
  program.add<dnnl::lstm_forward>(forward, operands);
  if (!with_backward) return program;

  const dnnl::lstm_backward::primitive_desc backward({dnnl::prop_kind::backward,
                                                      kDirection,
                                                      x.get_desc(),
                                                      none,
                                                      none,
                                                      any_input_weight,
                                                      any_state_weight,
                                                      bias.get_desc(),
                                                      h.get_desc(),
                                                      none,
                                                      none,
                                                      x.get_desc(),
                                                      none,
                                                      none,
                                                      any_input_weight,
                                                      any_state_weight,
                                                      bias.get_desc(),
                                                      h.get_desc(),
                                                      none,
                                                      none},
                                                     with_own_scratch(), engine(), forward);
  const memory input_weight_grad(backward.diff_weights_layer_desc(), engine());
  const memory state_weight_grad(backward.diff_weights_iter_desc(), engine());
  operands = operands_for(backward);
  operands.insert({{DNNL_ARG_WORKSPACE, workspace},
                   {DNNL_ARG_DIFF_DST_LAYER, sequence(job.result_grad, width)},
                   {DNNL_ARG_DIFF_SRC_LAYER, sequence(job.outputs[0], inputs)},
                   {DNNL_ARG_DIFF_WEIGHTS_LAYER, program.zeroed(input_weight_grad)},
                   {DNNL_ARG_DIFF_WEIGHTS_ITER, program.zeroed(state_weight_grad)},
                   {DNNL_ARG_DIFF_BIAS, program.zeroed(bias_at(job.outputs[3]))}});
  program.add<dnnl::lstm_backward>(backward, operands);
  program.copy(input_weight_grad, weight(job.outputs[1], inputs));
  program.copy(state_weight_grad, weight(job.outputs[2], width));
  return program;
}

// It takes effect once, before the library's first use.
void keep_to(const std::string& instruction_set) {
  if (instruction_set == "AVX2") dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
  if (instruction_set == "SSE4" || instruction_set == "SCALAR") dnnl::set_max_cpu_isa(dnnl::cpu_isa::sse41);
}

}  // namespace
}  // namespace fluxgrad

extern "C" void fluxgrad_onednn_kernel(const fluxgrad::VendorJob* job, fluxgrad::VendorKernel* kernel) {
  using namespace fluxgrad;
  keep_to(job->instruction_set);
  omp_set_num_threads(1);
  kernel->name = "oneDNN " + std::to_string(dnnl::version()->major) + "." + std::to_string(dnnl::version()->minor);
  if (const auto make = job->op == "matmul" ? matmul : job->op == "lstm_layer" ? lstm_layer : nullptr) {
    kernel->forward = make(*job, false);
    kernel->forward_and_backward = make(*job, true);
  }
}
