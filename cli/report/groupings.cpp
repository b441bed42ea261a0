#include "cli/report/groupings.h"

#include <fmt/core.h>

#include <algorithm>

namespace fluxgrad {
namespace {

constexpr size_t kMostBands = 14, kMostNames = 20;

struct Measure {
  std::string quantity, unit;
  double (*value_of)(const ScoredRow&);
  bool logarithmic;
  double narrowest_band;
};

// Measured values jitter, so they are rounded to bands, which widen until they are few. Each is named by its mean.
Grouping bands(const std::vector<ScoredModel>& models, const Measure& measure) {
  struct Band {
    double sum = 0, count = 0;
    size_t group = 0;
  };
  for (double width = measure.narrowest_band;; width *= 2) {
    const auto band_of = [measure, width](const ScoredRow& row) {
      const double value = measure.value_of(row);
      return std::round((measure.logarithmic ? std::log10(std::max(value, 1e-30)) : value) / width);
    };
    std::map<double, Band> found;
    for (const ScoredModel& model : models) {
      for (size_t i = 0; i < model.rows.size() && found.size() <= kMostBands; ++i) {
        Band& band = found[band_of(model.rows[i])];
        band.sum += measure.value_of(model.rows[i]);
        ++band.count;
      }
    }
    if (found.size() > kMostBands) continue;
    Grouping grouping{measure.quantity, measure.unit};
    for (auto& [place, band] : found) {
      band.group = grouping.names.size();
      grouping.names.push_back(short_number(band.sum / band.count));
    }
    grouping.group_of = [found, band_of](const ScoredRow& row) { return found.at(band_of(row)).group; };
    return grouping;
  }
}

// In alphabetical order. Where there are too many, the last ones share a group.
Grouping kinds(const std::vector<ScoredModel>& models, std::string quantity,
               std::string_view (*name_of)(const ScoredRow&)) {
  std::map<std::string_view, size_t> groups;
  for (const ScoredModel& model : models) {
    for (const ScoredRow& row : model.rows) groups.try_emplace(name_of(row));
  }
  Grouping grouping{std::move(quantity)};
  for (auto& [name, group] : groups) {
    if (grouping.names.size() < kMostNames) grouping.names.emplace_back(name);
    group = grouping.names.size() - 1;
  }
  if (groups.size() > kMostNames) grouping.names.back() = fmt::format("{} others", groups.size() - kMostNames + 1);
  grouping.group_of = [groups, name_of](const ScoredRow& row) { return groups.at(name_of(row)); };
  return grouping;
}

}  // namespace

std::vector<Metrics> Grouping::errors_in_groups(const ScoredRows& rows) const {
  std::vector<ScoredRows> groups(names.size());
  for (const ScoredRow& row : rows) groups[group_of(row)].push_back(row);
  std::vector<Metrics> errors(groups.size());
  std::transform(groups.begin(), groups.end(), errors.begin(), errors_of);
  return errors;
}

Groupings::Groupings(const std::vector<ScoredModel>& models)
    : temperature(bands(models, {"temperature", "°C", [](const ScoredRow& row) { return row.temp_c(); }, false, 5})),
      frequency(
          bands(models, {"frequency", "kHz", [](const ScoredRow& row) { return row.freq_hz() / 1e3; }, true, 0.1})),
      peak(bands(models, {"peak B", "mT", [](const ScoredRow& row) { return row.b_peak_t * 1e3; }, true, 0.1})),
      bias(bands(models, {"DC bias", "A/m", [](const ScoredRow& row) { return std::abs(row.bias_a_m()); }, false, 5})),
      shape(kinds(models, "shape", [](const ScoredRow& row) { return row.shape; })),
      material(kinds(models, "material", [](const ScoredRow& row) { return std::string_view(row.part->material); })) {}

std::vector<const Grouping*> Groupings::all() const {
  std::vector<const Grouping*> groupings = operating_points();
  for (const Grouping* grouping : {&bias, &material}) {
    if (grouping->names.size() > 1) groupings.push_back(grouping);
  }
  return groupings;
}

}  // namespace fluxgrad
