#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fluxgrad {

using Shape = std::vector<int64_t>;

constexpr int kMaxRank = 6;

int64_t element_count(const Shape& shape);

// As "[2, 3]".
std::string to_string(const Shape& shape);
// As "2x3", for tables.
std::string shape_text(const Shape& shape);

// NumPy's rule; nothing where the shapes disagree.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

// Where the elements of a view lie in a buffer. Strides count elements, and are 0 along a broadcast axis.
struct Layout {
  Shape shape;
  Shape strides;
  int64_t offset = 0;

  static Layout dense(const Shape& shape, int64_t offset = 0);

  bool is_dense() const;
  // The same elements in another shape, where that needs no copy.
  std::optional<Layout> reshaped(const Shape& to) const;
  Layout broadcast_to(const Shape& to) const;
  // The buffer position of the element that is `index`-th in row-major order.
  int64_t position(int64_t index) const;

  bool operator==(const Layout&) const = default;
};

}  // namespace fluxgrad
