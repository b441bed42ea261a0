// NOLINTBEGIN(modernize-*): this is C99 too
static const double kRampTolerance = 0.02;    // of the amplitude: above a measured corner's ringing
static const double kLongestRounding = 0.04;  // of the period
static const double kLeastBend = 0.1;         // the relative change of slope that makes a corner

inline double mean_step(const double* path, int64_t from, int64_t to) {
  return (path[to] - path[from]) / (double)(to - from);
}

// Douglas and Peucker's rule: split each chord at the sample farthest from it. Both ends count as corners.
inline int64_t find_corners(const LawRoom* room, int64_t points, double tolerance_t) {
  const double* path = room->path;
  int64_t corners = 1, ends = 1;
  room->corners[0] = 0;
  room->chord_ends[0] = points;
  while (ends > 0) {
    const int64_t from = room->corners[corners - 1], to = room->chord_ends[ends - 1];
    const double step_t = mean_step(path, from, to);
    int64_t farthest = from;
    double farthest_t = tolerance_t;
    for (int64_t i = from + 1; i < to; ++i) {
      const double distance_t = fabs(path[i] - path[from] - (double)(i - from) * step_t);
      if (distance_t <= farthest_t) continue;
      farthest = i;
      farthest_t = distance_t;
    }
    if (farthest != from) {
      room->chord_ends[ends++] = farthest;
    } else {
      room->corners[corners++] = to;
      --ends;
    }
  }
  return corners;
}

// These three return how many ramps are left.
inline int64_t erase_ramp(Ramp* ramps, int64_t count, int64_t index) {
  for (int64_t i = index + 1; i < count; ++i) ramps[i - 1] = ramps[i];
  return count - 1;
}

// Where a ramp runs parallel to a chord, its farthest sample is no corner. Nor is the highest sample of a flat top.
inline int64_t join_parallel(Ramp* ramps, int64_t count, double usual_slope) {
  for (int64_t i = 0; i < count && count > 2;) {
    const Ramp ramp = ramps[i];
    Ramp* after = &ramps[(i + 1) % count];
    if (fabs(after->slope - ramp.slope) < kLeastBend * larger(fabs(ramp.slope), usual_slope)) {
      after->duration += ramp.duration;
      after->slope = between(after->slope, ramp.slope, ramp.duration / after->duration);
      count = erase_ramp(ramps, count, i);
    } else {
      ++i;
    }
  }
  return count;
}

// A brief ramp that leads from one slope to the next is only the rounding of their corner.
inline int64_t sharpen_corners(Ramp* ramps, int64_t count) {
  for (int64_t i = 0; i < count;) {
    const Ramp ramp = ramps[i];
    Ramp *before = &ramps[(i + count - 1) % count], *after = &ramps[(i + 1) % count];
    const bool brief = ramp.duration <= lesser(kLongestRounding, lesser(before->duration, after->duration));
    if (brief && (ramp.slope - before->slope) * (after->slope - ramp.slope) > 0) {
      before->duration += ramp.duration / 2;
      after->duration += ramp.duration / 2;
      count = erase_ramp(ramps, count, i);
    } else {
      ++i;
    }
  }
  return count;
}

// The period as a few straight lines with sharp corners. Fills the room's ramps, and counts them. A constant has none.
inline int64_t split_ramps(const float* b, int64_t points, const LawRoom* room) {
  const double b_peak_t = peak_amplitude(b, points);
  if (b_peak_t == 0) return 0;
  close_from_peak(b, points, room->path);
  const int64_t count = find_corners(room, points, kRampTolerance * b_peak_t) - 1;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t from = room->corners[i], to = room->corners[i + 1], length = to - from;
    room->ramps[i].duration = (double)length / (double)points;
    // The slope is that of the middle half, since real corners are rounded and fall between samples.
    room->ramps[i].slope = mean_step(room->path, from + length / 4, to - length / 4) * (double)points;
  }
  return sharpen_corners(room->ramps, join_parallel(room->ramps, count, 4 * b_peak_t));
}
// NOLINTEND(modernize-*)
