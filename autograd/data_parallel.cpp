#include "autograd/data_parallel.h"

#include "autograd/gradients.h"
#include "autograd/ops.h"

namespace fluxgrad {
namespace {

// Each task keeps a gradient of its own until the barrier, so this bounds their memory.
constexpr int64_t kMostTasks = 32;
constexpr std::string_view kSums = "gradient_sums";

// One parameter's gradient, as the shards deliver it.
class GradientParts {
 public:
  void add(int task, Var grad) {
    // A layer that sees few rows has a weight gradient far larger than the two factors that it is the product of.
    // Keeping those, and multiplying once for the whole batch, saves each shard a pass over the whole matrix.
    const auto factors = factors_of(grad);
    if (factors && 4 * (factors->first.size() + factors->second.size()) < grad.size()) {
      left_.push_back(transpose(factors->first));
      right_.push_back(factors->second);
      return;
    }
    // A convolution makes its gradient with the ends swapped. Summing those as they lie leaves one copy for the batch.
    if (last_task_ < 0) swapped_ = !grad.layout().is_dense() && transpose(grad, 0, -1).layout().is_dense();
    if (swapped_) grad = transpose(grad, 0, -1);
    if (task == last_task_) {
      sums_.back() = sums_.back() + grad;
    } else {
      sums_.push_back(contiguous(grad));
      last_task_ = task;
    }
  }

  Var total() const {
    const auto arranged = [this](Var x) { return swapped_ ? transpose(x, 0, -1) : x; };
    Vars parts = sums_;
    if (!left_.empty()) parts.push_back(arranged(matmul(transpose(concat(left_, 0)), concat(right_, 0))));
    const Shape shape = parts.front().shape();
    for (Var& part : parts) part = reshape(part, {1, -1});
    return reshape(arranged(reshape(sum(concat(parts, 0), 0), shape)), {-1});
  }

 private:
  Vars sums_, left_, right_;
  int last_task_ = -1;
  bool swapped_ = false;
};

void for_each_task_shard(int64_t rows, int64_t shard_rows, const std::function<void(int, Shard)>& body) {
  const int64_t shards = (rows + shard_rows - 1) / shard_rows, tasks = std::min(shards, kMostTasks);
  Graph::current().parallel(tasks, [&](int64_t task) {
    for (int64_t shard = task * shards / tasks; shard < (task + 1) * shards / tasks; ++shard) {
      body(static_cast<int>(task), {shard * shard_rows, std::min(shard_rows, rows - shard * shard_rows)});
    }
  });
}

}  // namespace

void for_each_shard(int64_t rows, int64_t shard_rows, const std::function<void(Shard)>& body) {
  for_each_task_shard(rows, shard_rows, [&](int /*task*/, Shard shard) { body(shard); });
}

FlatGradient sharded_gradient(int64_t rows, int64_t shard_rows, const Vars& parameters,
                              const std::function<Var(Shard)>& objective) {
  std::vector<GradientParts> parts(parameters.size());
  for_each_task_shard(rows, shard_rows, [&](int task, Shard shard) {
    const Vars grads = gradients(objective(shard), parameters);
    const InLayer layer(kSums);
    for (size_t i = 0; i < parts.size(); ++i) parts[i].add(task, grads[i]);
  });

  const InLayer layer(kSums);
  // Threads square each total while it is in their cache. A device is better served by one kernel for all.
  const bool on_device = Graph::current().device() != nullptr;
  Vars totals, squares;
  Graph::current().parallel(std::ssize(parts), [&](int64_t i) {
    totals.push_back(parts[i].total());
    if (!on_device) squares.push_back(sum_of_squares(totals.back(), 0));
  });
  const Var flat = concat(totals, 0);
  return {flat, sqrt(on_device ? sum_of_squares(flat) : sum(concat(squares, 0)))};
}

}  // namespace fluxgrad
