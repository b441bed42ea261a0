#include "tensor/shape.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

namespace fluxgrad {

int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string shape_text(const Shape& shape) { return shape.empty() ? "scalar" : fmt::to_string(fmt::join(shape, "x")); }

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Shape result = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& size = result[a.size() - b.size() + axis];
    if (size == 1) size = b[axis];
    if (b[axis] != size && b[axis] != 1) return std::nullopt;
  }
  return result;
}

Layout Layout::dense(const Shape& shape, int64_t offset) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1}, std::multiplies());
  return {shape, strides, offset};
}

bool Layout::is_dense() const {
  int64_t expected = 1;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; expected *= shape[axis--]) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
  }
  return true;
}

std::optional<Layout> Layout::reshaped(const Shape& to) const {
  Layout result{to, Shape(to.size()), offset};
  // From the innermost axis out, each new axis is cut from a run of evenly spaced elements.
  int64_t run = 1, stride = 1;
  auto old_axis = std::ssize(shape) - 1;
  for (auto axis = std::ssize(to) - 1; axis >= 0; --axis) {
    for (; run % to[axis] != 0; --old_axis) {
      if (shape[old_axis] == 1) continue;
      if (run == 1) stride = strides[old_axis];
      if (strides[old_axis] != stride * run) return std::nullopt;
      run *= shape[old_axis];
    }
    result.strides[axis] = stride;
    stride *= to[axis];
    run /= to[axis];
  }
  return result;
}

Layout Layout::broadcast_to(const Shape& to) const {
  Layout result{to, Shape(to.size(), 0), offset};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) result.strides[to.size() - shape.size() + axis] = strides[axis];
  }
  return result;
}

int64_t Layout::position(int64_t index) const {
  int64_t result = offset;
  for (auto axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    result += index % shape[axis] * strides[axis];
    index /= shape[axis];
  }
  return result;
}

}  // namespace fluxgrad
