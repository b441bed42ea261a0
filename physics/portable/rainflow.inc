// NOLINTBEGIN(modernize-*): this is C99 too
// How much of each of the room's arrays is in use. The reversals are a peak first, then valleys and peaks in turn.
typedef struct LoopCounts {
  int64_t reversals, open, closed, loops;
} LoopCounts;

inline void add_stretch(const LawRoom* room, LoopCounts* counts, double travel_t, double periods_per_t) {
  const Stretch stretch = {travel_t * periods_per_t, travel_t};
  if (travel_t > 0) room->open[counts->open++] = stretch;
}

inline void close_loop(const LawRoom* room, LoopCounts* counts) {
  counts->reversals -= 2;
  const Reversal start = room->reversals[counts->reversals], turn = room->reversals[counts->reversals + 1];
  for (int64_t i = start.first_stretch; i < counts->open; ++i) room->closed[counts->closed++] = room->open[i];
  counts->open = start.first_stretch;
  const ClosedLoop loop = {fabs(turn.b_t - start.b_t), counts->closed};
  room->loops[counts->loops++] = loop;
}

// A loop closes when B comes back to the reversal before the last one, and the core then forgets both.
inline void follow_step(const LawRoom* room, LoopCounts* counts, double from_t, double to_t, double periods_per_t) {
  const bool falling = to_t < from_t, was_falling = counts->reversals % 2 == 1;
  const Reversal reversal = {from_t, counts->open};
  if (falling != was_falling) room->reversals[counts->reversals++] = reversal;
  while (counts->reversals >= 2) {
    const double closing_t = room->reversals[counts->reversals - 2].b_t;
    if (falling ? to_t > closing_t : to_t < closing_t) break;
    add_stretch(room, counts, fabs(closing_t - from_t), periods_per_t);
    close_loop(room, counts);
    from_t = closing_t;
  }
  add_stretch(room, counts, fabs(to_t - from_t), periods_per_t);
}

// Rainflow counting, from the highest point on. Fills the room's loops and closed stretches, and counts the loops.
// They come in the order that they close, so the last is the major loop. A constant has none.
inline int64_t split_loops(const float* b, int64_t points, const LawRoom* room) {
  LoopCounts counts = {0, 0, 0, 0};
  close_from_peak(b, points, room->path);
  for (int64_t i = 0; i < points; ++i) {
    const double step_t = fabs(room->path[i + 1] - room->path[i]);
    if (step_t > 0) follow_step(room, &counts, room->path[i], room->path[i + 1], 1 / (step_t * (double)points));
  }
  return counts.loops;
}
// NOLINTEND(modernize-*)
