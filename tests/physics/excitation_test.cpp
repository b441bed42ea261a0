// What the laws read from a waveform: its noise, its loops and its ramps.
#include <gmock/gmock.h>

#include "physics/denoise.h"
#include "physics/law_room.h"
#include "physics/shapes.h"
#include "physics/support.h"
#include "physics/waveform.h"

namespace fluxgrad {
namespace {

using portable::law_room, portable::Ramp, portable::Stretch;
using testing::ElementsAre;

struct Loop {
  double swing_t;
  std::vector<Stretch> stretches;
};

std::vector<Loop> split_loops(std::span<const float> b) {
  const portable::LawRoom* room = law_room(std::ssize(b));
  std::vector<Loop> loops(portable::split_loops(b.data(), std::ssize(b), room));
  for (size_t i = 0; i < loops.size(); ++i) {
    const int64_t first = i > 0 ? room->loops[i - 1].end_stretch : 0;
    loops[i] = {room->loops[i].swing_t, {room->closed + first, room->closed + room->loops[i].end_stretch}};
  }
  return loops;
}

std::vector<Ramp> split_ramps(std::span<const float> b) {
  const portable::LawRoom* room = law_room(std::ssize(b));
  return {room->ramps, room->ramps + portable::split_ramps(b.data(), std::ssize(b), room)};
}

TEST(Denoise, MeasuresAndRemovesNoise) {
  const std::vector<float> clean = triangle(1024, 1, 0.3);
  const std::vector<float> noisy = with_noise(clean, 0.01, 2);
  EXPECT_NEAR(portable::noise_level(noisy.data(), std::ssize(noisy), law_room(std::ssize(noisy))), 0.01, 0.002);
  EXPECT_LT(rms_difference(denoise(noisy), clean), 0.002);
}

TEST(Denoise, LeavesCleanWaveformsAlone) {
  std::vector<float> rippled = sine(1024, 1);
  const std::vector<float> ripple = triangle(16, 0.02, 0.25);
  for (size_t i = 0; i < rippled.size(); ++i) rippled[i] += ripple[i % ripple.size()];
  for (const std::vector<float>& b : {rippled, sine(64, 1), trapezoid(128, 1, 0.1, 0.3), triangle(6, 1, 0.5)}) {
    EXPECT_EQ(denoise(b), b);
  }
}

TEST(Rainflow, FindsNestedLoops) {
  std::vector<double> swings;
  for (const Loop& loop : split_loops({{3, 5, 1, 10, 7, 9, -2, 6}})) swings.push_back(loop.swing_t);
  EXPECT_THAT(swings, ElementsAre(2, 2, 5, 12));
  EXPECT_TRUE(split_loops(std::vector(5, 1.0F)).empty());
}

TEST(Rainflow, EachLoopTravelsTwiceItsSwingAndAllFillThePeriod) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> b(2 + random() % 40);
    for (float& value : b) value = random() % 9;
    double duration = 0;
    for (const Loop& loop : split_loops(b)) {
      double travel_t = 0;
      for (const Stretch& stretch : loop.stretches) {
        travel_t += stretch.travel_t;
        duration += stretch.duration;
      }
      ASSERT_EQ(travel_t, 2 * loop.swing_t);
    }
    const std::vector<double> slopes = slope(b, 1);
    const double resting = std::count(slopes.begin(), slopes.end(), 0.0);
    ASSERT_NEAR(duration + resting / b.size(), 1, 1e-12);
  }
}

TEST(Ramps, FindATrapezoidsFourSidesWhereverItsCornersFall) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const std::vector<Ramp> ramps = split_ramps(with_noise(trapezoid(128, 1, 0.1, 0.1, seed * 0.0173), 1e-3, seed));
    ASSERT_EQ(ramps.size(), 4);
    for (const Ramp& ramp : ramps) {
      const bool rests = std::abs(ramp.slope) < 1;
      EXPECT_NEAR(ramp.duration, rests ? 0.4 : 0.1, 0.016);
      EXPECT_NEAR(std::abs(ramp.slope), rests ? 0 : 20, 0.1);
    }
  }
}

}  // namespace
}  // namespace fluxgrad
