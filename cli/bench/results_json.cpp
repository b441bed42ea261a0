#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/bench/results.h"
#include "models/file/file_error.h"
#include "models/file/whole_file.h"

namespace fluxgrad {
namespace {

using Json = nlohmann::ordered_json;

void add_if_known(Json& json, const char* key, double value) {
  if (!std::isnan(value)) json[key] = value;
}

Json json_of(const Limits& limits) {
  Json json{{"gflop_s", 1e-9 * limits.flops_per_s}, {"giga_transcendentals_s", 1e-9 * limits.transcendentals_per_s}};
  for (const auto& [footprint, bytes_per_s] : limits.levels) {
    json["memory"].push_back({{"bytes", footprint}, {"gb_s", 1e-9 * bytes_per_s}});
  }
  return json;
}

Json json_of(const BenchResults& results, const Subject& subject, const Timing& timing) {
  Json json{{"kernel", timing.kernel},
            {"pass", timing.pass},
            {"shapes", timing.shapes},
            {"layers", timing.layers},
            {"calls", timing.calls},
            {"median_us", 1e6 * timing.duration.median_s},
            {"spread", timing.duration.spread},
            {"gflop_s", 1e-9 * timing.flops_per_s()},
            {"gb_s", 1e-9 * timing.bytes_per_s()},
            {"share_of_limit", timing.share_of_limit()},
            {"bound_by", timing.bound.cause}};
  add_if_known(json, "share_of_time", timing.share_of_time);
  add_if_known(json, "error", timing.error);
  add_if_known(json, "gain", results.gain(subject, timing));
  for (const Timing& part : timing.by_shape) json["by_shape"].push_back(json_of(results, subject, part));
  return json;
}

void read_subject(const Json& subject, SavedRun& run) {
  const std::string name = subject.at("name");
  const auto read = [&](const Json& timing) {
    run[{name, timing.at("kernel"), timing.at("pass"), timing.at("shapes")}] = 1e9 * timing.at("gb_s").get<double>();
  };
  if (subject.contains("median_us")) run[{name}] = 1e6 / subject.at("median_us").get<double>();
  for (const Json& timing : subject.at("kernels")) {
    read(timing);
    if (timing.contains("by_shape")) std::ranges::for_each(timing.at("by_shape"), read);
  }
}

}  // namespace

std::string results_json(const BenchResults& results) {
  Json json{{"machine", results.machine}, {"threads", results.threads}, {"limits", json_of(results.limits)}};
  for (const Subject& subject : results.subjects) {
    Json one{{"name", subject.name}};
    if (subject.whole.median_s > 0) {
      one.update({{"median_us", 1e6 * subject.whole.median_s}, {"spread", subject.whole.spread}});
      add_if_known(one, "gain", results.gain(subject));
    }
    for (const Timing& timing : subject.timings) one["kernels"].push_back(json_of(results, subject, timing));
    one["notes"] = subject.notes;
    json["subjects"].push_back(one);
  }
  return json.dump() + "\n";
}

SavedRun read_saved_run(const std::string& path) {
  SavedRun run;
  try {
    const Json json = Json::parse(read_file(path));
    for (const Json& subject : json.at("subjects")) read_subject(subject, run);
  } catch (const Json::exception& error) {
    throw file_error(path, std::string("this is not the UTF-8 text that bench --json prints: ") + error.what());
  }
  return run;
}

}  // namespace fluxgrad
