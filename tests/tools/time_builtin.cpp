// Times the built-in model from raw B to a checked loss, and prints the microseconds for each row.
//   time_builtin DATA ROWS THREADS
#include <fmt/core.h>

#include <cstdio>

#include "models/builtin.h"
#include "models/model_file.h"
#include "models/predictor.h"
#include "train/bench/stopwatch.h"
#include "train/data/reading.h"

int main(int argc, char** argv) try {
  using namespace fluxgrad;
  const std::vector<std::string> args(argv + 1, argv + argc);
  const Rows all = read_dataset(args.at(0)).rows;
  const Rows rows = select_rows(all, all_indices(std::min<int64_t>(std::stoi(args.at(1)), all.size())));
  ThreadPool pool(std::stoi(args.at(2)));
  Predictor predictor(model_for(builtin_models(), "N87"), &pool);
  fmt::print("{:.4f}\n", 1e6 * time_repeatedly([&] { predictor.predict(rows); }, 1).median_s / rows.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: time_builtin DATA ROWS THREADS\n", error.what());
  return 2;
}
