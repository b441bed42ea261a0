#pragma once

// Stands in for NVTX. With no profiler attached, its calls do nothing either.
// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
inline int nvtxRangePushA(const char* /*name*/) { return 0; }
inline int nvtxRangePop() { return 0; }
// NOLINTEND(readability-identifier-naming)
