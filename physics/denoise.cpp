#include "physics/denoise.h"

#include "physics/law_room.h"

namespace fluxgrad {

std::vector<float> denoise(std::span<const float> b) {
  std::vector<float> clean(b.size());
  portable::denoise(b.data(), std::ssize(b), portable::law_room(std::ssize(b)), clean.data());
  return clean;
}

}  // namespace fluxgrad
