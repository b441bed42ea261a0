#include "cli/profile_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/text_table.h"

namespace fluxgrad {
namespace {

using Named = std::pair<std::string, Profile::Line>;

double total_of(const Profile::Lines& lines) {
  double total = 0;
  for (const auto& [name, line] : lines) total += line.seconds();
  return total;
}

// Those under half a percent are taken as one.
std::vector<Named> slowest_first(const Profile::Lines& lines) {
  std::vector<Named> sorted(lines.begin(), lines.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const Named& one) { return one.second.seconds(); });
  const double least = total_of(lines) / 200;
  const auto small = std::ranges::find_if(sorted, [&](const Named& one) { return one.second.seconds() < least; });
  if (sorted.end() - small < 2) return sorted;
  Named rest{fmt::format("{} others", sorted.end() - small), {}};
  for (auto one = small; one != sorted.end(); ++one) {
    rest.second.calls += one->second.calls;
    rest.second.forward_s += one->second.forward_s;
    rest.second.backward_s += one->second.backward_s;
  }
  sorted.erase(small, sorted.end());
  sorted.push_back(rest);
  return sorted;
}

std::string share_text(const Profile::Line& line, const Profile::Lines& all) {
  return fmt::format("{:.1f}%", 100 * line.seconds() / total_of(all));
}

std::string spans_table(const Profile::Lines& spans) {
  std::vector<TableLine> table{{"part of the run", "calls", "seconds", "share"}};
  for (const auto& [name, line] : slowest_first(spans)) {
    table.push_back({name, std::to_string(line.calls), fmt::format("{:.3f}", line.seconds()), share_text(line, spans)});
  }
  return aligned_table(table, "<>>>");
}

std::string kernels_table(const std::string& heading, const Profile::Lines& lines, double steps) {
  const auto time_text = [&](double seconds) {
    return seconds > 0 ? fmt::format("{:.1f}", 1e6 * seconds / steps) : "";
  };
  std::vector<TableLine> table{{heading, "kernels", "forward, us", "backward, us", "share"}};
  for (const auto& [name, line] : slowest_first(lines)) {
    table.push_back({name, fmt::format("{:.0f}", line.calls / steps), time_text(line.forward_s),
                     time_text(line.backward_s), share_text(line, lines)});
  }
  return aligned_table(table, "<>>>>");
}

}  // namespace

std::string profile_text(const Profile& profile) {
  return fmt::format("{}\nThe mean of {} steps, summed over the threads:\n\n{}\n{}", spans_table(profile.spans()),
                     profile.steps(), kernels_table("op", profile.by_op(), profile.steps()),
                     kernels_table("layer", profile.by_layer(), profile.steps()));
}

}  // namespace fluxgrad
