#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "train/data/dataset.h"
#include "train/data/read_options.h"
#include "train/data/vocabulary.h"

namespace fluxgrad {

// What every reader is given.
struct ReadJob {
  const ReadOptions& options;
  const BatchSink& sink;
  std::string material;  // of rows that name none
};

// A row as its file gives it, checked and in SI units.
struct RawRow {
  std::vector<float> b_t, h_a_m;
  std::array<double, kQuantityCount> values{};
  std::string material;
  double start_s = 0;  // of a capture's cycle

  double& operator[](Quantity quantity) { return values[static_cast<size_t>(quantity)]; }
  std::vector<float>& waveform(Quantity quantity) { return quantity == Quantity::flux_density ? b_t : h_a_m; }
};

// Completes the rows of one source from each other's quantities and from the options, and passes them on in batches
// of a bounded size.
class Batcher {
 public:
  Batcher(std::string source, std::string layout, ReadJob job);

  // Before the first row: says that the rows give this quantity, and from where.
  void declare(Quantity quantity, std::string_view place, const Conversion& conversion = {});
  void remark(std::string name, std::string text);
  void label_synthetic() { blank_.synthetic = true; }
  void label_capture(CaptureInfo capture) { blank_.capture = std::move(capture); }
  // After that: throws if something is missing, or is given twice.
  void require_complete();

  // Every row must have as many points.
  void add(RawRow& row);
  void finish();

 private:
  bool has(Quantity quantity) const { return given_.contains(quantity); }
  void complete(RawRow& row) const;
  std::vector<float> draw_shape(RawRow& row) const;
  int32_t material_index(const std::string& name);
  void pass_on(bool is_last);

  ReadJob job_;
  Dataset blank_, batch_;
  std::set<Quantity> given_;
  bool takes_loop_area_ = false;
  std::map<std::string, int32_t> materials_;  // of the batch
  int64_t rows_ = 0;
};

}  // namespace fluxgrad
