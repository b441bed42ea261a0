#pragma once

#include "cli/report/report.h"
#include "train/study/results.h"

namespace fluxgrad {

// For programs: every digit, and a column NAME_sd after each figure that is taken over the seeds.
std::string as_csv(const ResultTable& table);
// An object of `facts`, and an array of rows for each table.
std::string as_json(const SettingValues& facts, const std::vector<ResultTable>& tables);

// For people: a few digits, and "mean ± deviation" in one cell.
ReportTable as_shown(const ResultTable& table);
// The same for a web page. A table that is too wide for it comes in two, each with the columns that name the rows.
std::vector<ReportTable> as_fitting_a_page(const ResultTable& table);
std::string as_markdown(const ReportTable& table);
std::string markdown_text(std::string_view text);

}  // namespace fluxgrad
