#pragma once

#include <map>

#include "autograd/plan.h"

namespace fluxgrad {

// Where the time of training goes: the kernels of its steps, and what the host does between them.
class Profile {
 public:
  struct Line {
    int64_t calls = 0;
    double forward_s = 0, backward_s = 0;

    double seconds() const { return forward_s + backward_s; }
  };
  using Lines = std::map<std::string, Line, std::less<>>;

  // Times the work under this name, if there is a profile. Spans must not nest.
  static void span(Profile* profile, std::string_view name, const std::function<void()>& work);

  // Counts each of the plan's runs from now on as a step.
  void watch(Plan& plan);

  // Kernels' times are summed over the threads; spans are by the clock.
  const Lines& by_op() const { return by_op_; }
  const Lines& by_layer() const { return by_layer_; }
  const Lines& spans() const { return spans_; }
  int64_t steps() const { return steps_; }

  // In Chrome's trace format, which Perfetto opens: the spans, and the kernels of each plan's first steps.
  std::string trace() const;

 private:
  using Clock = KernelRun::Clock;
  struct Event {
    std::string name, layer, pass;  // the last two are empty for a span
    int thread;
    Clock::time_point start, end;
  };

  Lines by_op_, by_layer_, spans_;
  int64_t steps_ = 0;
  Clock::time_point start_ = Clock::now();
  std::vector<Event> kernel_events_, span_events_;
};

}  // namespace fluxgrad
