#include "models/architectures.h"

#include <gtest/gtest.h>

namespace fluxgrad {
namespace {

TEST(AddedArchitecture, IsFoundAndCannotTakeAnothersName) {
  EXPECT_THROW(find_architecture("mine"), UsageError);
  add_architecture({.name = "mine", .points = 77});
  for (const char* taken : {"mine", "mlp", "igse", "fluxnet-bias"}) {
    EXPECT_THROW(add_architecture({.name = taken}), UsageError) << taken;
  }
  EXPECT_EQ(find_architecture("mine").points, 77);
}

}  // namespace
}  // namespace fluxgrad
