#pragma once

#include <array>
#include <map>

#include "train/bench/timing.h"

namespace fluxgrad {

// The speeds of an earlier run, by subject, kernel, pass and shapes: a kernel's bytes a second, which stay comparable
// where its work is cut into other calls, and with the last three empty, a whole subject's runs a second.
using SavedRun = std::map<std::array<std::string, 4>, double>;

struct BenchResults {
  std::string machine;  // the device's name, or the instruction set
  int threads;
  Limits limits;
  std::vector<Subject> subjects;
  SavedRun earlier;

  // How many times as fast as in the earlier run; NaN if that has no such thing.
  double gain(const Subject& subject) const { return gain({subject.name}, 1 / subject.whole.median_s); }
  double gain(const Subject& subject, const Timing& timing) const {
    return gain({subject.name, timing.kernel, timing.pass, timing.shapes}, timing.bytes_per_s());
  }

 private:
  double gain(const SavedRun::key_type& key, double speed) const {
    const auto found = earlier.find(key);
    return found == earlier.end() ? NAN : speed / found->second;
  }
};

// Without `all`, what takes little of the time is left out.
std::string results_text(const BenchResults& results, bool all);
std::string results_json(const BenchResults& results);
// Of a file that holds results_json().
SavedRun read_saved_run(const std::string& path);
std::string roofline_svg(const BenchResults& results);

// Such as "12 kB".
std::string bytes_text(double bytes);

}  // namespace fluxgrad
