#include "train/profile.h"

#include <nlohmann/json.hpp>
#include <set>

namespace fluxgrad {
namespace {

// Every step of a plan is like the others, and the first also pays for its memory.
constexpr int kTracedSteps = 4;
constexpr size_t kMostEvents = 100'000;  // of each kind, so that the trace stays under 30 MB
constexpr int kHost = -1;

}  // namespace

void Profile::span(Profile* profile, std::string_view name, const std::function<void()>& work) {
  if (!profile) return work();
  Event event{.name = std::string(name), .thread = kHost, .start = Clock::now()};
  work();
  event.end = Clock::now();
  Line& line = profile->spans_[event.name];
  ++line.calls;
  line.forward_s += std::chrono::duration<double>(event.end - event.start).count();
  if (profile->span_events_.size() < kMostEvents) profile->span_events_.push_back(std::move(event));
}

void Profile::watch(Plan& plan) {
  plan.observe(
      [this, runs_seen = 0, lines = std::vector<std::array<Line*, 2>>()](std::span<const KernelRun> runs) mutable {
        // Found once, since a step may have thousands of kernels.
        for (const KernelRun& run : runs.subspan(lines.size())) {
          lines.push_back({&by_op_[run.node->name], &by_layer_[std::string(run.node->layer)]});
        }
        ++steps_;
        for (size_t i = 0; i < runs.size(); ++i) {
          for (Line* line : lines[i]) {
            ++line->calls;
            (runs[i].node->backward ? line->backward_s : line->forward_s) += runs[i].seconds();
          }
        }
        if (runs_seen == kTracedSteps) return;
        ++runs_seen;
        for (const auto& [node, thread, start, end] :
             runs.first(std::min(runs.size(), kMostEvents - kernel_events_.size()))) {
          kernel_events_.push_back(
              {node->name, std::string(node->layer), node->backward ? "backward" : "forward", thread, start, end});
        }
      });
}

std::string Profile::trace() const {
  using nlohmann::json;
  const auto microseconds = [](Clock::duration time) {
    return std::chrono::duration<double, std::micro>(time).count();
  };
  const auto track_of = [](int thread) { return thread - kHost + 1; };
  std::string text = R"({"traceEvents": [)";
  std::set<int> threads;
  for (const auto* events : {&span_events_, &kernel_events_}) {
    for (const Event& event : *events) {
      json line{{"name", event.name},
                {"ph", "X"},
                {"pid", 1},
                {"tid", track_of(event.thread)},
                {"ts", microseconds(event.start - start_)},
                {"dur", microseconds(event.end - event.start)}};
      if (event.thread != kHost) line.update({{"cat", event.pass}, {"args", {{"layer", event.layer}}}});
      text += "\n" + line.dump() + ",";
      threads.insert(event.thread);
    }
  }
  const auto naming = [](const char* kind, int track, const std::string& name) {
    return "\n" + json{{"name", kind}, {"ph", "M"}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}}.dump();
  };
  for (const int thread : threads) {
    text +=
        naming("thread_name", track_of(thread), thread == kHost ? "training" : "kernels " + std::to_string(thread)) +
        ",";
  }
  return text + naming("process_name", track_of(kHost), "fluxgrad") + "\n]}\n";
}

}  // namespace fluxgrad
