// Times the built-in N87 through C++ and through C by turns, and prints the microseconds of a call for each.
//   time_library ROWS.npz COUNT SECONDS      The file's rows are repeated up to the count.
#include <fluxgrad.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "models/load.h"
#include "models/predictor.h"
#include "train/bench/stopwatch.h"
#include "train/data/reading.h"

int main(int argc, char** argv) try {
  using namespace fluxgrad;
  const std::vector<std::string> args(argv + 1, argv + argc);
  const Rows some = read_dataset(args.at(0)).rows;
  std::vector<int64_t> indices = all_indices(std::stoll(args.at(1)));
  for (int64_t& index : indices) index %= some.size();
  const Rows rows = select_rows(some, indices);

  const Model model = load_model("N87");
  ThreadPool pool(ThreadPool::available_cores());
  Predictor predictor(model, &pool);
  const std::unique_ptr<fluxgrad_model, decltype(&fluxgrad_free)> handle(fluxgrad_load("N87", nullptr, 0),
                                                                         fluxgrad_free);
  std::vector<double> losses(rows.size());
  const fluxgrad_rows in{sizeof in, rows.size(), rows.points, rows.b_t.data(), rows.freq_hz.data(), rows.temp_c.data()};
  const fluxgrad_results out{sizeof out, losses.data()};

  // In runs of about 20 ms, as the other interfaces are timed, and the best run counts.
  const int64_t calls = std::max<int64_t>(1, 4000 / (rows.size() + 3));
  double best[2] = {INFINITY, INFINITY};
  for (double spent = 0; spent < 2e6 * std::stod(args.at(2));) {
    for (const int in_c : {0, 1}) {
      const double time = 1e6 * seconds_for([&] {
                            for (int64_t i = 0; i < calls; ++i) {
                              if (in_c == 0) predictor.predict(rows);
                              if (in_c == 1 && fluxgrad_predict(handle.get(), &in, &out) == FLUXGRAD_FAILED)
                                throw std::runtime_error(fluxgrad_message());
                            }
                          });
      best[in_c] = std::min(best[in_c], time / calls);
      spent += time;
    }
  }
  fmt::print("{} {}\n", best[0], best[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: time_library ROWS.npz COUNT SECONDS\n", error.what());
  return 2;
}
