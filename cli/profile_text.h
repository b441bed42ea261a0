#pragma once

#include "train/profile.h"

namespace fluxgrad {

// Three tables: the parts of the run, and the steps' time by op and by layer.
std::string profile_text(const Profile& profile);

}  // namespace fluxgrad
