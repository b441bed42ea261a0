#include "train/bench/stopwatch.h"

#include <algorithm>
#include <chrono>

namespace fluxgrad {

Duration Duration::of(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const auto quartile = [&](size_t which) { return seconds[which * seconds.size() / 4]; };
  const double median = std::max(quartile(2), 1e-9);  // a clock may not tick
  return {median, (quartile(3) - quartile(1)) / median};
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Duration time_repeatedly(const std::function<void()>& work, double seconds) {
  constexpr size_t kFewest = 3, kMost = 100'000;
  for (int i = 0; i < kWarmUps; ++i) work();
  std::vector<double> times;
  while (times.size() < kFewest || (seconds > 0 && times.size() < kMost))
    seconds -= times.emplace_back(seconds_for(work));
  return Duration::of(std::move(times));
}

}  // namespace fluxgrad
