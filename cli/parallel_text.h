#pragma once

#include <string>
#include <vector>

#include "models/file/whole_file.h"
#include "tensor/cpu/thread_pool.h"

namespace fluxgrad {

// Adds to the file, in order, what write(text, row) appends for each of the rows, which is about `lines` lines.
// Printing a row's numbers can take as long as predicting them, so it gets the threads too.
template <class Write>
void write_in_parallel(PendingFile& file, ThreadPool* pool, int64_t rows, int64_t lines, const Write& write) {
  constexpr int64_t kLinesInAPart = 64, kMostParts = 64;  // at a time, which bounds the memory
  const int64_t part_rows = std::max<int64_t>(1, kLinesInAPart / lines);
  for (int64_t first = 0; first < rows; first += kMostParts * part_rows) {
    std::vector<std::string> parts(std::min(kMostParts, (rows - first + part_rows - 1) / part_rows));
    run_tasks(pool, std::ssize(parts), [&](int64_t part, int /*thread*/) {
      std::string text;  // not in place, where neighbours would share a cache line
      const int64_t start = first + part * part_rows;
      for (int64_t row = start; row < std::min(rows, start + part_rows); ++row) write(text, row);
      parts[part] = std::move(text);
    });
    std::string joined;
    for (const std::string& part : parts) joined += part;
    file.append(joined);
  }
}

}  // namespace fluxgrad
