#include "nn/memory.h"

#include <cmath>

namespace fluxgrad {
namespace {

void init_unit_rows(const Tensor& slots, Random random) {
  const int64_t width = slots.shape()[1];
  for (int64_t start = 0; start < slots.size(); start += width) {
    float squares = 0;
    for (int64_t i = start; i < start + width; ++i) {
      slots[i] = random.normal(i);
      squares += slots[i] * slots[i];
    }
    for (int64_t i = start; i < start + width; ++i) slots[i] /= std::sqrt(squares);
  }
}

}  // namespace

Memory::Memory(const Scope& scope, int64_t width, const MemorySizes& sizes)
    : name_(scope.name()),
      sizes_(sizes),
      slots_(scope.parameter("slots", {sizes.slots, sizes.slot_width}, init_unit_rows)),
      query_(scope / "query", width, sizes.slot_width),
      key_(scope / "key", sizes.slot_width, sizes.slot_width),
      value_(scope / "value", sizes.slot_width, sizes.slot_width),
      out_(scope / "out", sizes.slot_width, width) {}

Var Memory::scaled_keys() const { return key_(slots_) / std::sqrt(sizes_.slot_width); }

// x + mix out(softmax(query(x) keys^T) values). There are far fewer slots than features, so the two projections are
// applied to the slots instead; `out` may move inside the sum because the shares add up to 1.
Var Memory::read(Var x) const {
  const InLayer layer(name_ + ".read");
  const Var weights = shares(x);  // recorded first, whatever order the compiler gives arguments
  return linear(weights, transpose(out_(value_(slots_)) * sizes_.mix), {}, Activation::none, x);
}

Var Memory::shares(Var x) const {
  const InLayer layer(name_ + ".shares");
  const Var keys = scaled_keys();
  return softmax(linear(x, matmul(keys, query_.weight), linear(query_.bias, keys)));
}

Var Memory::diversity_loss(double threshold) const {
  const InLayer layer(name_ + ".diversity");
  const Var unit = normalize(slots_), index = arange(sizes_.slots);
  const Var between = linear(unit, unit) - equal(unsqueeze(index, 1), index);
  return sum(relu(abs(between) - threshold)) / static_cast<double>(sizes_.slots * (sizes_.slots - 1));
}

void Memory::write(Var features) const {
  constexpr double kNever = -1e30;  // finite, or a slot that nothing chose would get NaN
  const InLayer layer(name_ + ".write");
  const Var slots = slots_, queries = query_(features), scores = linear(queries, scaled_keys());
  const Var chosen = equal(unsqueeze(arange(sizes_.slots), 1), transpose(top_k(scores, 1).index));
  const Var target = normalize(matmul(softmax(where(chosen, transpose(scores), kNever)), queries));
  const Var moved = normalize(sizes_.momentum * slots + (1 - sizes_.momentum) * target);
  assign(slots, where(max(chosen, 1), moved, slots));
}

}  // namespace fluxgrad
