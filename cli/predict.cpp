#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "cli/loop_output.h"
#include "cli/output.h"
#include "cli/parallel_text.h"
#include "cli/predictions.h"
#include "cli/shapes.h"
#include "cli/tally.h"
#include "cli/time_average.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"
#include "train/data/reading.h"

namespace fluxgrad {
namespace {

struct Line {
  const Prediction& prediction;
  double freq_hz, temp_c, measured_w_m3, start_s, cycles;
  std::string_view material, source;
};

// Writes batches as lines of CSV. The first batch settles the columns.
class LossTable {
 public:
  LossTable(const PredictArgs& args, BatchPredictor& predictor, PendingFile& out)
      : args_(args), predictor_(predictor), out_(out) {}

  void add(const Dataset& batch, const std::vector<Prediction>& predictions) {
    const Rows& rows = batch.rows;
    const std::optional<CaptureInfo>& capture = batch.capture;
    if (!std::exchange(has_header_, true)) out_.append(settle_header(batch));
    const auto line = [&](int64_t i) {
      return Line{predictions[i],
                  rows.freq_hz[i],
                  rows.temp_c[i],
                  rows.has_loss() ? rows.loss_w_m3[i] : NAN,
                  capture ? capture->start_s[i] : NAN,
                  capture ? static_cast<double>(capture->periods) : NAN,
                  batch.materials[batch.material_of_row[i]],
                  batch.origin.source};
    };
    const bool is_split = capture && capture->is_split;
    if (!is_split || args_.reading.capture.each_cycle) {
      for (const Prediction& prediction : predictions) tally_.add(prediction.status);
      write_in_parallel(out_, predictor_.light_compute().pool, rows.size(), 1,
                        [&](std::string& text, int64_t i) { append(text, line(i)); });
    }
    if (!is_split) return;
    for (int64_t i = 0; i < rows.size(); ++i) average_.add(predictions[i], rows.freq_hz[i], line(i).measured_w_m3);
    if (batch.is_last) add_average(batch, std::exchange(average_, {}));
  }

  const Tally& tally() const { return tally_; }

 private:
  std::string settle_header(const Dataset& first) {
    has_intervals_ = predictor_.has_intervals();
    has_captures_ = first.capture.has_value();
    has_measured_ = has_captures_ && first.rows.has_loss();
    if (args_.details) details_ = predictor_.detail_columns();
    if (args_.format == "challenge") return "";
    std::string text = "freq_hz,temp_c,b_peak_t,loss_w_m3,";
    if (has_intervals_) text += "loss_low_w_m3,loss_high_w_m3,";
    if (args_.volume_m3) text += "loss_w,";
    if (has_measured_) text += "measured_w_m3,";
    if (has_captures_) text += args_.reading.capture.each_cycle ? "start_s,source," : "cycles,source,";
    if (predictor_.picks_by_name()) text += "material,";
    for (const DetailColumn& column : details_) text += column.name + ",";
    return text + "status\n";
  }

  void append(std::string& text, const Line& line) const {
    const Prediction& row = line.prediction;
    if (args_.format == "challenge") {
      text += fmt::format("{:.7g}\n", row.loss_w_m3);
      return;
    }
    const auto cell = [&text](std::string_view value) { text.append(value).push_back(','); };
    cell(fmt::format("{:.10g},{:.7g}", line.freq_hz, line.temp_c));
    cell(csv_number(row.b_peak_t));
    cell(csv_number(row.loss_w_m3));
    if (has_intervals_) {
      cell(csv_number(row.low_w_m3));
      cell(csv_number(row.high_w_m3));
    }
    if (args_.volume_m3) cell(csv_number(row.loss_w_m3 * *args_.volume_m3));
    if (has_measured_) cell(csv_number(line.measured_w_m3));
    if (has_captures_) {
      cell(csv_number(args_.reading.capture.each_cycle ? line.start_s : line.cycles));
      cell(csv_text(line.source));
    }
    if (predictor_.picks_by_name()) cell(csv_text(line.material));
    for (size_t j = 0; j < details_.size(); ++j) {
      const std::vector<std::string>& labels = details_[j].labels;
      cell(j >= row.details.size() ? ""
           : labels.empty()        ? csv_number(row.details[j])
                                   : labels.at(static_cast<size_t>(row.details[j])));
    }
    text.append(row.status.text()).push_back('\n');
  }

  void add_average(const Dataset& last, const TimeAverage& average) {
    const Prediction result = average.result();
    if (!args_.reading.capture.each_cycle) {
      tally_.add(result.status);
      std::string text;
      append(text, {result, average.freq_hz(), last.rows.temp_c[0], average.measured_w_m3(), NAN,
                    static_cast<double>(average.cycles()), last.materials[0], last.origin.source});
      return out_.append(text);
    }
    if (std::isnan(result.loss_w_m3)) return;
    const std::string watts = args_.volume_m3 ? fmt::format(", or {:.7g} W", result.loss_w_m3 * *args_.volume_m3) : "";
    tell(file_error(last.origin.source, fmt::format("the time average is {:.7g} W/m^3{}", result.loss_w_m3, watts))
             .what());
  }

  const PredictArgs& args_;
  BatchPredictor& predictor_;
  PendingFile& out_;
  bool has_header_ = false, has_intervals_ = false, has_captures_ = false, has_measured_ = false;
  std::vector<DetailColumn> details_;
  TimeAverage average_;
  Tally tally_;
};

}  // namespace

int predict_command(const PredictArgs& args) {
  if (args.data.empty() && args.shape.name.empty()) throw UsageError("predict needs DATA or a --shape");
  if (!args.out.empty()) {
    require_distinct(args.out, args.data);
    require_distinct(args.out, args.model.path);
  }
  std::optional<LoopOutput> loop_file;
  if (!args.loop.empty()) {
    for (const std::string& other : {args.data, args.model.path, args.out}) require_apart("--loop", args.loop, other);
    loop_file.emplace(args.loop);
  }
  const std::unique_ptr<PendingFile> out = args.out.empty() ? begin_standard_output() : begin_file(args.out);
  const std::optional<Dataset> shape =
      args.data.empty() ? std::optional(shape_dataset(args.shape, args.reading)) : std::nullopt;
  BatchPredictor predictor(args.model);
  LossTable table(args, predictor, *out);
  std::vector<float> loops;
  const auto write_lines = [&](const Dataset& batch) {
    const std::vector<Prediction> predictions = predictor.predict(batch, loop_file ? &loops : nullptr);
    table.add(batch, predictions);
    if (loop_file) loop_file->add(batch.rows, predictions, loops, predictor.light_compute().pool);
  };
  shape ? write_lines(*shape) : read_batches(args.data, args.reading, write_lines);
  if (loop_file) loop_file->commit();
  out->commit();
  return table.tally().conclude();
}

}  // namespace fluxgrad
