#include "models/network_estimator.h"

#include <atomic>
#include <bit>
#include <cmath>

#include "autograd/gradients.h"
#include "autograd/ops/reductions.h"
#include "autograd/ops/views.h"

namespace fluxgrad {

NetworkEstimator::Pass& NetworkEstimator::pass_of(int64_t rows, bool with_slopes, int64_t lane) {
  const std::tuple key(rows, with_slopes, lane);
  if (const auto found = passes_.find(key); found != passes_.end()) return found->second;
  const Recording recording(graph_);
  const BatchTensors inputs(*network_, rows, false);
  const Batch batch = inputs.variables();
  const Outcome outcome = network_->network().forward(batch, nullptr);
  // Rows do not depend on each other, so the gradient of their sum holds each one's own.
  Vars columns = with_slopes
                     ? gradients(sum(outcome.log_loss), {batch.b_t, batch.freq_hz, batch.temp_c, batch.h_dc_a_m})
                     : outcome.details;
  columns.insert(columns.begin(), outcome.log_loss);
  const Var results = contiguous(concat(columns, 1));
  return passes_.emplace(key, Pass{inputs, results, Plan(graph_, {results})}).first->second;
}

// No row's result depends on its piece, so pieces may follow the threads.
int64_t NetworkEstimator::full_piece_rows(int64_t rows) const {
  constexpr int64_t kRowsOnDevice = 1024, kSamplesOnDevice = 1 << 20;
  const int64_t most = graph_.device() ? std::min(kRowsOnDevice, kSamplesOnDevice / network_->points())
                                       : network_->network().shard_rows();
  return std::bit_floor<uint64_t>(std::min(most, (rows + threads() - 1) / threads()));
}

Estimates NetworkEstimator::run(const Rows& rows, bool with_slopes) {
  if (rows.size() == 0) return {};
  const int64_t full = full_piece_rows(rows.size());
  std::vector<Piece> pieces;
  for (int64_t first = 0; first < rows.size(); first += pieces.back().rows) {
    pieces.push_back({first, std::min<int64_t>(full, std::bit_floor<uint64_t>(rows.size() - first))});
  }
  // Recording is for one thread, so it comes first. A smaller size comes once at most, and so needs only one pass.
  const int64_t lanes = std::min(threads(), std::ssize(pieces));
  for (int64_t lane = 0; lane < lanes; ++lane) pass_of(full, with_slopes, lane);
  for (const Piece& piece : std::span(pieces).subspan(rows.size() / full)) pass_of(piece.rows, with_slopes, 0);

  Estimates estimates{std::vector<double>(rows.size())};
  std::vector<float>& further = with_slopes ? estimates.slopes : estimates.details;
  const int64_t columns = pass_of(full, with_slopes, 0).results.size(1) - 1;
  further.resize(rows.size() * columns);
  std::atomic<size_t> taken = 0;
  run_tasks(pool_, lanes, [&](int64_t lane, int /*thread*/) {
    for (size_t next = taken++; next < pieces.size(); next = taken++) {
      const auto [first, count] = pieces[next];
      Pass& pass = passes_.at({count, with_slopes, count == full ? lane : 0});
      pass.inputs.fill(rows, first);
      pass.plan.run();
      const float* result = pass.plan.values(pass.results).data();
      for (int64_t row = first; row < first + count; ++row, result += 1 + columns) {
        estimates.loss_w_m3[row] = std::exp(double{*result});
        std::copy_n(result + 1, columns, further.begin() + row * columns);
      }
    }
  });
  return estimates;
}

}  // namespace fluxgrad
