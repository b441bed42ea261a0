// NOLINTBEGIN(modernize-*): this is C99 too
// The value that would stand at `place` if they were sorted, by Hoare's selection. It reorders them.
inline double nth_smallest(double* values, int64_t count, int64_t place) {
  for (int64_t low = 0, high = count - 1; low < high;) {
    const double pivot = values[low + (high - low) / 2];
    int64_t up = low, down = high;
    while (up <= down) {
      while (values[up] < pivot) ++up;
      while (pivot < values[down]) --down;
      if (up > down) break;
      const double moved = values[up];
      values[up++] = values[down];
      values[down--] = moved;
    }
    if (down < place) low = up;
    if (place < up) high = down;
  }
  return values[place];
}

// The standard deviation of the white noise. Fourth differences vanish on lines and gentle curves, so their lower
// quartile sees only noise, even if most of them straddle a corner. On few points noise cannot be told from shape.
inline double noise_level(const float* b, int64_t points, const LawRoom* room) {
  const int64_t kFewestPoints = 64;
  if (points < kFewestPoints) return 0;
  for (int64_t i = 0; i < points; ++i) {
    double x[5];
    for (int64_t j = 0; j < 5; ++j) x[j] = b[i + j < points ? i + j : i + j - points];
    room->fine[i] = fabs(x[0] - 4 * x[1] + 6 * x[2] - 4 * x[3] + x[4]);
  }
  const double kHalfNormalQuartile = 0.3186, kSumOfSquaredWeights = 70;
  return nth_smallest(room->fine, points, points / 4) / (kHalfNormalQuartile * sqrt(kSumOfSquaredWeights));
}

// The variance that the blur at `gap` takes from white noise of variance 1, after the blurs at 1, 2, ... gap / 2.
inline double detail_variance(double gap) { return (4 * gap * gap + 5) / (24 * gap * gap * gap); }

// Shrinkage of an undecimated wavelet transform: the waveform is a sum of ever coarser details, each kept only at the
// instants where it stands out of the noise. Lines are so smoothed far and corners hardly at all, whereas a low-pass
// filter would round a triangle's apex and lower its loss.
inline void denoise(const float* b, int64_t points, const LawRoom* room, float* clean) {
  // In amplitudes per period. A waveform travels at least 4 of them, so noise that adds this little is left alone.
  const double kHarmlessTravel = 0.02;
  // In standard deviations. Noise alone makes so large a detail once in 16,000.
  const double kSignificance = 4;
  const double noise_t = noise_level(b, points, room);
  const bool harmless = noise_t * (double)points <= kHarmlessTravel * peak_amplitude(b, points);

  double *kept = room->path, *fine = room->fine, *coarse = room->coarse;
  for (int64_t i = 0; i < points; ++i) kept[i] = fine[i] = b[i];
  for (int64_t gap = 1; !harmless && gap <= points / 16; gap *= 2) {
    const double threshold = squared(kSignificance * noise_t) * detail_variance((double)gap);
    for (int64_t i = 0; i < points; ++i) {
      coarse[i] = (fine[(i + points - gap) % points] + 2 * fine[i] + fine[(i + gap) % points]) / 4;
      // 1 up to the threshold and then soon 0, without a jump.
      const double detail = fine[i] - coarse[i], weakness = threshold / larger(detail * detail, threshold);
      kept[i] -= detail * weakness * weakness;
    }
    memcpy(fine, coarse, (size_t)points * sizeof *fine);
  }
  for (int64_t i = 0; i < points; ++i) clean[i] = (float)kept[i];
}
// NOLINTEND(modernize-*)
