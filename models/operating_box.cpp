#include "models/operating_box.h"

#include "models/fluxnet_parts.h"

namespace fluxgrad {
namespace {

enum Column { kLow = 0, kHigh = 3, kLeastBias = 6, kMostBias, kWeight };
constexpr int64_t kColumns = 9;

}  // namespace

OperatingBox::OperatingBox(const Scope& scope, int64_t materials) : table_(scope.fixed("box", {materials, kColumns})) {}

OperatingBox::OfRows OperatingBox::of(Var material, int64_t rows) const {
  const auto [low, high, least_bias, most_bias, weight] = split(of_rows(table_, material, rows), {3, 3, 1, 1, 1});
  return {low, high, least_bias, most_bias, weight};
}

void OperatingBox::fit(const Rows& rows) const {
  const Tensor points = operating_points(rows);
  std::vector<double> counts(table_.tensor().shape()[0]);
  for (int64_t i = 0; i < rows.size(); ++i) {
    const int64_t material = rows.material.empty() ? 0 : rows.material[i];
    const std::span<float> box = table_.tensor().values().subspan(material * kColumns, kColumns);
    const bool is_first = counts[material]++ == 0;
    const auto include = [&](int low, int high, float at) {
      box[low] = is_first ? at : std::min(box[low], at);
      box[high] = is_first ? at : std::max(box[high], at);
    };
    for (int axis = 0; axis < 3; ++axis) include(kLow + axis, kHigh + axis, points[3 * i + axis]);
    include(kLeastBias, kMostBias, static_cast<float>(std::abs(rows.bias_a_m(i))));
  }
  const std::vector<double> weights = material_weights(counts);
  for (size_t i = 0; i < weights.size(); ++i) table_.tensor()[i * kColumns + kWeight] = weights[i];
}

}  // namespace fluxgrad
