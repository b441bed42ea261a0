#include "train/optimizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "autograd/ops.h"
#include "models/network.h"

namespace fluxgrad {
namespace {

constexpr double kMaxGradientNorm = 1;
// Finding the eigenbases takes as long as several steps.
constexpr int64_t kRefreshEvery = 64;

}  // namespace

Optimizer::Optimizer(const Parameters& parameters, OptimizerKind kind, double shared_rate)
    : weights_(parameters.trained()), mean_(weights_.shape()), mean_square_(weights_.shape()) {
  if (kind == OptimizerKind::soap) settings_ = {.beta1 = 0.95, .beta2 = 0.99};
  std::map<int64_t, std::string> names_in_order;
  for (const auto& [name, entry] : parameters.entries()) {
    if (entry.trained) names_in_order[entry.tensor.offset()] = name;
  }
  for (const auto& [offset, name] : names_in_order) {
    const Tensor& tensor = parameters.entries().at(name).tensor;
    const double share = is_per_material(name) ? 1 : shared_rate;
    if (kind == OptimizerKind::soap && SoapMatrix::applies_to(tensor.shape())) {
      pieces_.push_back(
          {offset, tensor.size(), share,
           SoapMatrix(tensor, mean_.view(offset, tensor.shape()), mean_square_.view(offset, tensor.shape()))});
    } else if (!pieces_.empty() && !pieces_.back().matrix && pieces_.back().rate_share == share) {
      pieces_.back().size += tensor.size();
    } else {
      pieces_.push_back({offset, tensor.size(), share});
    }
  }
}

void Optimizer::record_step(const FlatGradient& gradient, Var rate, Var step, double weight_decay) const {
  const InLayer layer("optimizer");
  kernels::AdamWSettings settings = settings_;
  settings.weight_decay = weight_decay;
  const Var clip = minimum(kMaxGradientNorm / (gradient.norm + 1e-6), 1);

  // Threads share a long piece, while a device is best served by one kernel.
  const int64_t most = Graph::current().device() ? weights_.size() : 1 << 15;
  std::vector<Piece> tasks;
  for (Piece piece : pieces_) {
    for (; !piece.matrix && piece.size > most; piece.offset += most, piece.size -= most) {
      tasks.push_back({piece.offset, most, piece.rate_share});
    }
    tasks.push_back(piece);
  }

  Graph::current().parallel(std::ssize(tasks), [&](int64_t task) {
    const Piece& piece = tasks[task];
    const auto part = [&](Var flat) { return slice(flat, 0, piece.offset, piece.size); };
    const Var own_rate = piece.rate_share == 1 ? rate : rate * piece.rate_share;
    if (piece.matrix) return piece.matrix->record_step({part(gradient.values), clip, own_rate, step, settings});
    adamw_step({part(variable(weights_)), part(variable(mean_)), part(variable(mean_square_))}, part(gradient.values),
               clip, own_rate, step, settings);
  });
}

// Often at first, while the covariances are young.
bool Optimizer::refreshes_after(int64_t steps) const {
  return (steps % kRefreshEvery == 0 || std::has_single_bit<uint64_t>(steps)) &&
         std::any_of(pieces_.begin(), pieces_.end(), [](const Piece& piece) { return piece.matrix.has_value(); });
}

void Optimizer::refresh(int64_t steps, Compute compute) const {
  // One thread alone may talk to a device.
  run_tasks(compute.device ? nullptr : compute.pool, std::ssize(pieces_), [&](int64_t i, int /*thread*/) {
    if (pieces_[i].matrix) pieces_[i].matrix->refresh(steps, settings_);
  });
}

std::map<std::string, Tensor> Optimizer::tensors() const {
  std::map<std::string, Tensor> tensors{{"mean", mean_}, {"mean_square", mean_square_}};
  for (const Piece& piece : pieces_) {
    if (piece.matrix) piece.matrix->list_tensors(fmt::format("soap.{}.", piece.offset), tensors);
  }
  return tensors;
}

}  // namespace fluxgrad
