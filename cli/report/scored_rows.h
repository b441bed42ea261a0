#pragma once

#include <cmath>
#include <string_view>

#include "cli/report/report.h"
#include "train/metrics.h"

namespace fluxgrad {

// A row with a prediction, and what the plots ask of it.
struct ScoredRow {
  const ReportedPart* part;
  int64_t place;  // among the part's chosen rows
  double b_peak_t;
  std::string_view shape;

  int64_t index() const { return part->chosen[place]; }
  int64_t number() const { return part->row_numbers.empty() ? index() + 1 : part->row_numbers.at(place); }
  double freq_hz() const { return part->rows->freq_hz[index()]; }
  double temp_c() const { return part->rows->temp_c[index()]; }
  double bias_a_m() const { return part->rows->bias_a_m(index()); }
  double measured_w_m3() const { return part->rows->loss_w_m3[index()]; }
  double predicted_w_m3() const { return part->predicted_w_m3[place]; }
  // In percent of the measured loss; positive where the prediction is too high.
  double error() const { return 100 * (predicted_w_m3() / measured_w_m3() - 1); }
};

using ScoredRows = std::vector<ScoredRow>;

struct ScoredModel {
  const ReportedModel* reported;
  ScoredRows rows;
  int64_t left_out = 0;       // for want of a finite error
  Metrics errors;             // of no rows, if there are none
  std::vector<double> sizes;  // of the errors, in rising order

  // The size of error that this share of the rows keeps to.
  double size_at(double share) const { return sizes[std::lround(share * (sizes.size() - 1))]; }
};

// The report must outlive them.
std::vector<ScoredModel> score_models(const Report& report, ThreadPool* pool);

// Of no rows, if there are none.
Metrics errors_of(const ScoredRows& rows);

// A table with a line of errors for each name.
using NamedErrors = std::vector<std::pair<std::string, Metrics>>;
ReportTable error_table(std::string title, std::string first_column, const NamedErrors& lines);

// At most `most` indices below `count`, evenly spread, with the first and the last.
std::vector<size_t> spread_indices(size_t count, size_t most);

// Three significant digits, and no exponent for everyday sizes.
std::string short_number(double value);

}  // namespace fluxgrad
