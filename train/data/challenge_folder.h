#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "train/data/batcher.h"
#include "train/data/file_set.h"

// The layout of the MagNet Challenge and of the MagNet site's cycles: a CSV file for each quantity, with the same rows
// in each.

namespace fluxgrad {

inline constexpr std::string_view kSyntheticFile = "SYNTHETIC.txt";

// What a file of this name holds in such a folder, if anything.
std::optional<Quantity> quantity_in_file(const std::filesystem::path& file);

// The name that is written.
std::string_view challenge_file_name(Quantity quantity);

// Whether there is a file for B.
bool is_challenge_folder(const FileSet& files);

void read_challenge_folder(const FileSet& files, const ReadJob& job);

}  // namespace fluxgrad
