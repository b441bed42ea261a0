#pragma once

#include <functional>
#include <vector>

namespace fluxgrad {

struct Duration {
  double median_s = 0;
  double spread = 0;  // the middle half's range, over the median

  static Duration of(std::vector<double> seconds);
};

double seconds_for(const std::function<void()>& work);

// Does the work twice to warm up, and then for `seconds`, but at least three times.
constexpr int kWarmUps = 2;
Duration time_repeatedly(const std::function<void()>& work, double seconds);

}  // namespace fluxgrad
