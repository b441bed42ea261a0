#pragma once

#include <string>
#include <vector>

#include "models/model.h"
#include "physics/rows.h"
#include "tensor/compute.h"
#include "train/checkpoint.h"

// What a report shows. All text is plain, and is escaped where it is rendered.

namespace fluxgrad {

struct ReportTable {
  std::string title, caption;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> cells;
};

// One training run's curves.
struct ReportedRun {
  std::string name;
  std::vector<std::string> terms;
  std::vector<EpochRecord> epochs;
};

// The predictions for rows[chosen], which have measured losses. A NaN prediction is left out, and counted.
struct ReportedPart {
  std::string material;
  const Rows* rows = nullptr;
  std::vector<int64_t> chosen;
  std::vector<double> predicted_w_m3;
  const Model* model = nullptr;      // may be null; it gives the plots of a network's insides
  std::vector<int64_t> row_numbers;  // by which the user knows the chosen rows; if empty, each index plus 1
};

struct ReportedModel {
  std::string name;
  std::vector<ReportedPart> parts;
  std::vector<ReportedRun> runs;
};

struct Report {
  std::string title, summary;
  std::vector<ReportTable> tables;
  std::vector<ReportedModel> models;
};

// For the end of a summary.
inline const std::string kSyntheticNote = " The model was trained on synthetic data, and describes no real material.";

// One self-contained HTML page.
std::string render_report(const Report& report, Compute compute);
// Writes that page, and says so.
void write_report(const std::string& path, const Report& report, Compute compute);

}  // namespace fluxgrad
