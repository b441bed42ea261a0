#pragma once

#include "autograd/plan.h"
#include "models/estimator.h"
#include "models/live_network.h"

namespace fluxgrad {

// Predicts with a network's weights as they are at the first call. Rows go through in pieces, of a full size or a
// smaller power of two. Each thread replays a pass of its own for piece after piece, so what is recorded does not grow
// with the rows. Passes are recorded when first needed, and share one graph's packed weights.
class NetworkEstimator : public Estimator {
 public:
  NetworkEstimator(std::shared_ptr<const LiveNetwork> network, Compute compute)
      : network_(std::move(network)),
        pool_(compute.device ? nullptr : compute.pool),
        graph_(Graph::Purpose::inference, compute.device) {}

  Estimates estimate(const Rows& rows) override { return run(rows, false); }
  Estimates differentiate(const Rows& rows) override { return run(rows, true); }
  std::vector<DetailColumn> detail_columns() const override { return network_->network().detail_columns(); }

 private:
  struct Pass {
    BatchTensors inputs;
    Var results;  // [rows, 1 + details or slopes]
    Plan plan;
  };

  struct Piece {
    int64_t first_row, rows;
  };

  Estimates run(const Rows& rows, bool with_slopes);
  Pass& pass_of(int64_t rows, bool with_slopes, int64_t lane);
  int64_t threads() const { return pool_ ? pool_->threads() : 1; }
  int64_t full_piece_rows(int64_t rows) const;

  std::shared_ptr<const LiveNetwork> network_;
  ThreadPool* pool_;
  Graph graph_;
  std::map<std::tuple<int64_t, bool, int64_t>, Pass> passes_;  // by the arguments of pass_of()
};

}  // namespace fluxgrad
