#pragma once

#include "cli/chart.h"
#include "models/file/whole_file.h"
#include "models/predictor.h"

namespace fluxgrad {

// The file of `predict --loop`: a plot if its name ends in .svg, and otherwise CSV.
class LoopOutput {
 public:
  explicit LoopOutput(const std::string& path);

  // `loops` is [rows, points]. Refused rows are counted, and left out.
  void add(const Rows& rows, const std::vector<Prediction>& predictions, std::span<const float> loops,
           ThreadPool* pool);
  void commit();

 private:
  struct Curve {
    std::string name;
    std::vector<Chart::Point> points;
    bool doubtful;
  };

  void add_curve(const Rows& rows, int64_t row, const Prediction& prediction, std::span<const float> h);
  std::string plot() const;

  std::unique_ptr<PendingFile> file_;
  bool is_plot_;
  int64_t rows_ = 0;  // of the batches before
  std::vector<Curve> curves_;
};

}  // namespace fluxgrad
