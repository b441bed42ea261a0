#include <algorithm>

#include "cli/bench/results.h"
#include "cli/chart.h"

namespace fluxgrad {
namespace {

constexpr size_t kMostDots = 150, kMostNames = 24;

struct Dot {
  Chart::Point place;
  std::string name, colour;
  double share;  // of its subject's time
};

// The largest first. A copy has no flops, and so no place on a roofline.
std::vector<Dot> dots_of(const std::vector<Subject>& subjects) {
  std::vector<Dot> dots;
  for (size_t i = 0; i < subjects.size(); ++i) {
    for (const Timing& timing : subjects[i].timings) {
      if (timing.flops == 0) continue;
      const bool says_its_pass = timing.pass == "forward" || timing.kernel.ends_with(timing.pass);
      dots.push_back({{timing.flops / timing.bytes, 1e-9 * timing.flops_per_s()},
                      timing.kernel + (says_its_pass ? "" : ", " + timing.pass),
                      series_colour(i),
                      std::isnan(timing.share_of_time) ? 0.05 : timing.share_of_time});
    }
  }
  std::ranges::stable_sort(dots, std::greater(), &Dot::share);
  // What is tiny beside the rest would only stretch the axes.
  std::erase_if(dots, [least = dots.empty() ? 0 : dots[0].share / 30](const Dot& dot) { return dot.share < least; });
  dots.resize(std::min(dots.size(), kMostDots));
  return dots;
}

void draw_roofs(Chart& chart, const Limits& limits, const Chart::Axis& x) {
  const double peak = 1e-9 * limits.flops_per_s, left = x.low / 10;
  const size_t last = limits.levels.size() - 1;
  const std::map<size_t, std::string> roofs{{0, ""}, {last / 2, "7 4"}, {last, "2 4"}};
  for (const auto& [index, dashes] : roofs) {
    const auto [footprint, bytes_per_s] = limits.levels[index];
    const Chart::Stroke stroke{"#777", 1.5, dashes};
    chart.line({{left, 1e-9 * left * bytes_per_s}, {limits.flops_per_s / bytes_per_s, peak}, {10 * x.high, peak}},
               stroke);
    chart.add_key("the limit within " + bytes_text(footprint), stroke);
  }
}

// The dots crowd under the roof, so their names stand in a column, from `top` down to `bottom`, with a line to each.
void draw_names(Chart& chart, std::vector<Dot> dots, double column, double top, double bottom) {
  dots.resize(std::min(dots.size(), kMostNames));
  std::ranges::stable_sort(dots, std::greater(), [](const Dot& dot) { return dot.place.y; });
  const double step = std::pow(bottom / top, 1.0 / kMostNames);
  for (size_t i = 0; i < dots.size(); ++i) {
    const double lowest = bottom / std::pow(step, dots.size() - 1 - i);
    top = std::min(top * step, std::max(dots[i].place.y, lowest));
    chart.line({dots[i].place, {column, top}}, {dots[i].colour, 0.4});
    chart.text_after({column, top}, dots[i].name);
  }
}

}  // namespace

std::string roofline_svg(const BenchResults& results) {
  const Limits& limits = results.limits;
  const double peak = 1e-9 * limits.flops_per_s;
  const std::vector<Dot> dots = dots_of(results.subjects);
  Chart::Axis x{"flops for each byte of the operands", true},
      y{results.threads > 1 ? "GFLOP/s of one thread" : "GFLOP/s", true};
  for (const Limits::Level& level : limits.levels) x.include(limits.flops_per_s / level.bytes_per_s);
  x.include(x.low / 4);
  y.include(1.2 * peak);
  y.include(peak / 10);
  for (const Dot& dot : dots) {
    x.include(dot.place.x);
    y.include(dot.place.y);
  }
  const double column = 2 * x.high;
  x.include(column * std::cbrt(column / x.low));

  Chart chart("The roofline of " + results.machine, x, y, {900, 460});
  draw_roofs(chart, limits, x);
  draw_names(chart, dots, column, peak, y.low);
  for (const Dot& dot : dots) chart.line({dot.place}, {dot.colour, 1 + 7 * std::sqrt(std::min(dot.share, 0.3))});
  for (size_t i = 0; i < results.subjects.size(); ++i) chart.add_swatch(results.subjects[i].name, series_colour(i));
  return chart.svg("Larger dots take more of the time. Exponentials count as no flops, so kernels with many lie low.");
}

}  // namespace fluxgrad
