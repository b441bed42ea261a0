#include <fmt/format.h>

#include "cli/bench/results.h"
#include "cli/text_table.h"

namespace fluxgrad {
namespace {

constexpr double kNotableKernel = 0.01, kNotableShape = 0.03;

// Three digits or more, and never an exponent. Empty for what is not above zero.
std::string figure(double value, std::string_view unit = "") {
  return value > 0 ? fmt::format("{:.{}f}{}", value, value < 10 ? 2 : value < 100 ? 1 : 0, unit) : "";
}

std::string percent(double share) {
  return std::isnan(share) ? "" : fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 1 : 0);
}

std::string limits_text(const BenchResults& results) {
  const Limits& limits = results.limits;
  std::vector<std::string> levels;
  levels.reserve(limits.levels.size());
  for (const auto& [footprint, bytes_per_s] : limits.levels) {
    levels.push_back(fmt::format("{} in {}", figure(1e-9 * bytes_per_s), bytes_text(footprint)));
  }
  const std::string whose = results.threads > 1 ? fmt::format(", for each of {} threads", results.threads) : "";
  return fmt::format("Limits of {}{}: {} GFLOP/s, or {} billion exponentials a second\nGB/s: {}\n", results.machine,
                     whose, figure(1e-9 * limits.flops_per_s), figure(1e-9 * limits.transcendentals_per_s),
                     fmt::join(levels, ", "));
}

TableLine line_of(const Timing& timing, std::string name, std::string pass, double gain) {
  return {std::move(name),
          std::move(pass),
          std::isnan(timing.share_of_time) ? "" : std::to_string(timing.calls),
          percent(timing.share_of_time),
          figure(1e6 * timing.duration.median_s),
          percent(timing.duration.spread),
          figure(1e-9 * timing.flops_per_s()),
          figure(1e-9 * timing.bytes_per_s()),
          percent(timing.share_of_limit()),
          std::string(timing.bound.cause),
          std::isnan(timing.error) ? "" : fmt::format("{:.0e}", timing.error),
          figure(gain, "x")};
}

std::string subject_text(const BenchResults& results, const Subject& subject, bool all) {
  std::vector<TableLine> table{{"kernel", "pass", "calls", "time", "us a call", "spread", "GFLOP/s", "GB/s", "of limit",
                                "bound by", "error", "gain"}};
  for (const Timing& timing : subject.timings) {
    if (!all && timing.share_of_time < kNotableKernel) continue;
    const bool one_shape = timing.by_shape.size() == 1;
    table.push_back(line_of(timing, timing.kernel + (one_shape ? " " + timing.by_shape[0].shapes : ""), timing.pass,
                            results.gain(subject, timing)));
    for (const Timing& part : timing.by_shape) {
      if (one_shape || (!all && part.share_of_time < kNotableShape)) continue;
      table.push_back(line_of(part, "  " + part.shapes, "", results.gain(subject, part)));
    }
  }
  std::string text = subject.name;
  if (subject.whole.median_s > 0) {
    text += fmt::format(": {} us, spread {}", figure(1e6 * subject.whole.median_s), percent(subject.whole.spread));
    if (results.gain(subject) > 0) text += ", gain " + figure(results.gain(subject), "x");
  }
  text += "\n" + aligned_table(table, "<<>>>>>>><>>");
  for (const std::string& note : subject.notes) text += "(" + note + ")\n";
  return text;
}

}  // namespace

std::string bytes_text(double bytes) {
  return bytes < 1e6 ? fmt::format("{:.0f} kB", bytes / 1e3) : fmt::format("{:.0f} MB", bytes / 1e6);
}

std::string results_text(const BenchResults& results, bool all) {
  std::string text = limits_text(results);
  for (const Subject& subject : results.subjects) text += "\n" + subject_text(results, subject, all);
  return text;
}

}  // namespace fluxgrad
