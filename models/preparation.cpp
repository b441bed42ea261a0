#include "models/preparation.h"

#include <algorithm>
#include <stdexcept>

#include "physics/phase.h"
#include "physics/resample.h"

namespace fluxgrad {
namespace {

void rotate_and_resample(std::span<const float> from, int64_t start, std::span<float> to) {
  thread_local std::vector<float> room;
  room.resize(from.size());
  portable::resample_from(from.data(), std::ssize(from), start, room.data(), to.data(), std::ssize(to));
}

Period period_of(std::span<const float> b, bool as_is) { return as_is ? Period{std::ssize(b), 1} : find_period(b); }

// `prepared` comes with the chosen rows' scalars.
Rows prepare(Rows prepared, const Model& model, const RowsView& rows, std::span<const int64_t> chosen, bool as_is,
             ThreadPool* pool, std::span<const Period> periods) {
  if (model.uses_h && !rows.h_a_m.data)
    throw std::runtime_error("the model takes H as an input (--use-h), and the data has none");
  const int64_t points = prepared.points = model.points > 0 ? model.points : rows.points;
  prepared.b_t.resize(chosen.size() * points);
  prepared.h_a_m.resize(model.uses_h ? prepared.b_t.size() : 0);
  for_each_index(pool, std::ssize(chosen), [&](int64_t i) {
    const Period period = periods.empty() || as_is ? period_of(rows.b(chosen[i]), as_is) : periods[chosen[i]];
    prepared.freq_hz[i] *= static_cast<double>(period.repeats);
    std::vector<float> room;
    const std::span<const float> b = one_period(rows.b(chosen[i]), period, room);
    const int64_t start = as_is || model.points == 0 ? 0 : standard_start(b);
    rotate_and_resample(b, start, std::span(prepared.b_t).subspan(i * points, points));
    if (!model.uses_h) return;
    rotate_and_resample(one_period(rows.h(chosen[i]), period, room), start,
                        std::span(prepared.h_a_m).subspan(i * points, points));
  });
  return prepared;
}

}  // namespace

Rows prepare_rows(const Model& model, const Rows& rows, std::span<const int64_t> chosen, ThreadPool* pool) {
  return prepare(select_scalars(rows, chosen), model, view_of(rows), chosen, false, pool, {});
}

Rows prepare_rows(const Model& model, const RowsView& rows, std::span<const int64_t> chosen, bool as_is,
                  ThreadPool* pool, std::span<const Period> periods) {
  return prepare(select_scalars(rows, chosen), model, rows, chosen, as_is, pool, periods);
}

// The period and the start stay as they are under a small change of B, and all the rest is linear.
Gradient before_preparation(const Gradient& prepared, std::span<const float> b, bool as_is) {
  const Period period = period_of(b, as_is);
  std::vector<float> room, of_period(portable::period_points(period));
  const int64_t start = as_is ? 0 : standard_start(one_period(b, period, room));
  resample_transposed(prepared.b_t, of_period);
  std::rotate(of_period.begin(), of_period.end() - start, of_period.end());
  Gradient gradient{std::vector<float>(b.size()), prepared.freq_hz * period.repeats, prepared.temp_c,
                    prepared.h_dc_a_m};
  add_one_period_transposed(of_period, period, gradient.b_t);
  return gradient;
}

}  // namespace fluxgrad
