#include <fmt/format.h>

#include <cmath>

#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/parallel_text.h"
#include "cli/plot.h"
#include "cli/predictions.h"
#include "cli/shapes.h"
#include "cli/tally.h"
#include "models/file/whole_file.h"
#include "models/local_law.h"
#include "models/model_file.h"
#include "train/data/reading.h"

namespace fluxgrad {
namespace {

constexpr double kMostPoints = 1e6;
constexpr size_t kMostCurves = 50, kChunk = 256;

// A quantity that may be swept, with its unit in a plot.
struct Axis {
  const char *name, *unit;
  double scale;
  bool logarithmic;
  std::vector<double> values;

  std::string text(double value) const {
    return *unit ? fmt::format("{:g} {}", value / scale, unit) : fmt::format("{} {:g}", name, value);
  }
};

// Every combination of the axes' values. The first axis runs fastest.
class Grid {
 public:
  enum { kFreq, kPeak, kTemp, kBias, kDuty };

  explicit Grid(const SweepArgs& args)
      : axes{{"frequency", "kHz", 1e3, true, args.freq_hz},
             {"peak B", "mT", 1e-3, true, args.b_peak_t},
             {"temperature", "°C", 1, false, args.temp_c},
             {"DC bias", "A/m", 1, false, args.h_dc_a_m}},
        args_(args) {
    if (!args.duty.empty()) axes.push_back({"duty", "", 1, false, args.duty});
  }

  // As a double, since it may be far too many.
  double count() const {
    double product = 1;
    for (const Axis& axis : axes) product *= axis.values.size();
    return product;
  }
  size_t size() const { return static_cast<size_t>(count()); }

  double value(size_t point, size_t axis) const {
    for (size_t faster = 0; faster < axis; ++faster) point /= axes[faster].values.size();
    return axes[axis].values[point % axes[axis].values.size()];
  }

  ShapeArgs shape(size_t point) const {
    return {args_.shape,
            value(point, kFreq),
            value(point, kPeak),
            value(point, kTemp),
            args_.duty.empty() ? std::nullopt : std::optional(value(point, kDuty)),
            args_.duty_fall,
            value(point, kBias)};
  }

  std::vector<Axis> axes;

 private:
  const SweepArgs& args_;
};

// Most neighbours differ only in what leaves the waveform as it is, and drawing one costs as much as a prediction.
Rows rows_of(const Grid& grid, size_t first, size_t count) {
  Rows rows, row;
  ShapeArgs drawn;
  for (size_t point = first; point < first + count; ++point) {
    const ShapeArgs shape = grid.shape(point);
    if (point == first || shape.b_peak_t != drawn.b_peak_t || shape.duty != drawn.duty) row = shape_row(drawn = shape);
    row.freq_hz[0] = shape.freq_hz;
    row.temp_c[0] = shape.temp_c;
    row.h_dc_a_m[0] = shape.h_dc_a_m;
    append_rows(rows, row);
    rows.b_t.reserve(count * rows.points);
  }
  return rows;
}

constexpr std::string_view kHeader =
    "material,shape,duty,freq_hz,temp_c,b_peak_t,h_dc_a_m,loss_w_m3,loss_low_w_m3,loss_high_w_m3,k,alpha,beta,status\n";

void append_line(std::string& text, const std::string& material, const ShapeArgs& shape, const LocalLaw& law) {
  const auto& [prediction, k, alpha, beta] = law;
  text += fmt::format("{},{},", csv_text(material), shape.name);
  for (const double value : {shape.duty.value_or(NAN), shape.freq_hz, shape.temp_c, shape.b_peak_t, shape.h_dc_a_m,
                             prediction.loss_w_m3, prediction.low_w_m3, prediction.high_w_m3, k, alpha, beta}) {
    text.append(csv_number(value)).push_back(',');
  }
  text.append(prediction.status.text()).push_back('\n');
}

// The axis with the most values goes across. What else varies names the curves, and what does not is the title.
class SweepPlot {
 public:
  SweepPlot(const Grid& grid, const std::vector<const Model*>& models)
      : grid_(grid), compares_materials_(models.size() > 1) {
    const auto longest = std::ranges::max_element(grid.axes, {}, [](const Axis& axis) { return axis.values.size(); });
    const Axis& across = *longest;
    across_ = longest - grid.axes.begin();
    if (across.values.size() < 2) throw UsageError("a plot needs a range or a list, such as --freq 50kHz:500kHz");
    if (const size_t curves = models.size() * grid.size() / across.values.size(); curves > kMostCurves) {
      throw UsageError(fmt::format("a plot holds at most {} curves, not {}; write CSV instead", kMostCurves, curves));
    }
    plot_ = {.title = describe(models.front()->material, 0, false),
             .note = "Bands are 95% intervals. Dashed lines are outside the training rows.",
             .x = {*across.unit ? fmt::format("{} ({})", across.name, across.unit) : across.name, across.logarithmic},
             .y = {"core loss (kW/m³)", true}};
  }

  void add(const std::string& material, size_t point, const Prediction& row) {
    const auto [series, is_new] = series_of_.emplace(describe(material, point, true), series_of_.size());
    if (is_new) plot_.series.push_back({series->first});
    plot_.series[series->second].points.push_back({grid_.value(point, across_) / grid_.axes[across_].scale,
                                                   row.loss_w_m3 / 1e3, row.low_w_m3 / 1e3, row.high_w_m3 / 1e3,
                                                   row.status.kind != Status::Kind::ok});
  }

  const Plot& plot() const { return plot_; }

 private:
  std::string describe(const std::string& material, size_t point, bool varying) const {
    std::vector<std::string> parts;
    if (compares_materials_ == varying) parts.push_back(material);
    if (!varying) parts.push_back(grid_.shape(0).name);
    for (size_t i = 0; i < grid_.axes.size(); ++i) {
      const Axis& axis = grid_.axes[i];
      if (i == Grid::kBias && axis.values == std::vector<double>{0}) continue;
      if (i != across_ && (axis.values.size() > 1) == varying) parts.push_back(axis.text(grid_.value(point, i)));
    }
    return fmt::to_string(fmt::join(parts, ", "));
  }

  const Grid& grid_;
  bool compares_materials_;
  size_t across_;
  Plot plot_;
  std::map<std::string, size_t> series_of_;
};

}  // namespace

int sweep_command(const SweepArgs& args) {
  if (!args.out.empty()) require_distinct(args.out, args.model.path);
  const std::unique_ptr<PendingFile> out = args.out.empty() ? begin_standard_output() : begin_file(args.out);
  Hardware hardware(args.model.compute);
  const std::vector<Model> models = load_models(args.model.path);
  std::vector<const Model*> chosen;
  chosen.reserve(args.materials.size());
  for (const std::string& material : args.materials) chosen.push_back(&model_for(models, material));
  for (size_t i = 0; i < models.size() && args.materials.empty(); ++i) chosen.push_back(&models[i]);
  const Grid grid(args);
  if (const double count = grid.count() * chosen.size(); count > kMostPoints) {
    throw UsageError(fmt::format("a sweep has at most {:.0f} points, not {:.0f}", kMostPoints, count));
  }

  std::optional<SweepPlot> plot;
  extension_of(args.out) == ".svg" ? void(plot.emplace(grid, chosen)) : out->append(kHeader);
  const Compute compute = hardware.compute(false);
  Tally tally;
  for (const Model* model : chosen) {
    if (model->uses_h) throw UsageError("the model was trained with --use-h, and a sweep has no H");
    if (model->synthetic) warn_of_synthetic_model();
    Predictor predictor(*model, compute, mode_of(args.model));
    for (size_t first = 0; first < grid.size(); first += kChunk) {
      const std::vector<LocalLaw> laws =
          local_laws(predictor, rows_of(grid, first, std::min(kChunk, grid.size() - first)));
      for (const LocalLaw& law : laws) tally.add(law.prediction.status);
      if (plot) {
        for (size_t i = 0; i < laws.size(); ++i) plot->add(model->material, first + i, laws[i].prediction);
        continue;
      }
      write_in_parallel(*out, compute.pool, std::ssize(laws), 1, [&](std::string& text, int64_t i) {
        append_line(text, model->material, grid.shape(first + i), laws[i]);
      });
    }
  }
  if (plot) out->append(svg(plot->plot()));
  out->commit();
  return tally.conclude();
}

}  // namespace fluxgrad
