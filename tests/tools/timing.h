#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace fluxgrad {

inline double median_ms(const std::function<void()>& work, double seconds) {
  work();
  std::vector<double> times;
  double total = 0;
  while (times.size() < 3 || total < 1e3 * seconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    total += times.back();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace fluxgrad
