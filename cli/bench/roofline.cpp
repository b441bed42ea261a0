#include <fmt/core.h>

#include "cli/bench/results.h"
#include "cli/chart.h"

namespace fluxgrad {
namespace {

constexpr double kNamed = 0.05, kDrawn = 0.01;  // shares of the time

Chart::Point point_of(const Timing& timing) { return {timing.flops / timing.bytes, 1e-9 * timing.flops_per_s()}; }

// A copy has no place on a roofline.
bool is_drawn(const Timing& timing, size_t among) { return timing.flops > 0 && (among < 8 || !(timing.share_of_time < kDrawn)); }

}  // namespace

std::string roofline_svg(const BenchResults& results) {
  const Limits& limits = results.limits;
  const double peak = 1e-9 * limits.flops_per_s;
  Chart::Axis x{"flops for each byte of the operands", true}, y{results.threads > 1 ? "GFLOP/s of one thread" : "GFLOP/s", true};
  for (const Limits::Level& level : limits.levels) x.include(limits.flops_per_s / level.bytes_per_s);
  x.include(x.low / 4);
  y.include(1.5 * peak);
  y.include(peak / 10);
  for (const Subject& subject : results.subjects) {
    for (const Timing& timing : subject.timings) {
      if (!is_drawn(timing, subject.timings.size())) continue;
      x.include(point_of(timing).x);
      y.include(point_of(timing).y);
    }
  }
  x.include(4 * x.high);  // room for names

  Chart chart("The roofline of " + results.machine, x, y, {860, 460});
  const size_t last = limits.levels.size() - 1;
  const std::map<size_t, std::string> roofs{{0, ""}, {last / 2, "7 4"}, {last, "2 4"}};
  for (const auto& [index, dashes] : roofs) {
    const auto [footprint, bytes_per_s] = limits.levels[index];
    const Chart::Stroke stroke{"#777", 1.5, dashes};
    chart.line({{x.low / 10, 1e-10 * x.low * bytes_per_s}, {limits.flops_per_s / bytes_per_s, peak}, {10 * x.high, peak}}, stroke);
    chart.add_key("the limit within " + bytes_text(footprint), stroke);
  }
  for (size_t i = 0; i < results.subjects.size(); ++i) {
    const Subject& subject = results.subjects[i];
    chart.add_swatch(subject.name, series_colour(i));
    for (const Timing& timing : subject.timings) {
      if (!is_drawn(timing, subject.timings.size())) continue;
      const double weight = std::isnan(timing.share_of_time) ? kNamed : std::min(timing.share_of_time, 0.3);
      chart.line({point_of(timing)}, {series_colour(i), 1 + 7 * std::sqrt(weight)});
      if (weight >= kNamed) chart.text_after(point_of(timing), timing.kernel + (timing.pass == "forward" || timing.kernel.ends_with(timing.pass) ? "" : ", " + timing.pass));
    }
  }
  return chart.svg("Larger dots take more of the time. Exponentials count as no flops, so kernels with many lie lower than their bound.");
}

}  // namespace fluxgrad
