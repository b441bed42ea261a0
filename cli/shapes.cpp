#include "cli/shapes.h"

#include "models/settings.h"
#include "physics/shapes.h"

namespace fluxgrad {
namespace {

constexpr int64_t kPoints = 2000;  // duties in thousandths put the corners on samples

std::vector<float> waveform(const ShapeArgs& shape) {
  if (shape.name == "sine" && shape.duty) throw UsageError("a sine has no --duty");
  if (shape.name != "trapezoid" && shape.duty_fall) throw UsageError("only a trapezoid has a --duty-fall");
  if (shape.name == "trapezoid" && !shape.duty) throw UsageError("a trapezoid needs --duty");
  try {
    if (shape.name == "sine") return sine(kPoints, shape.b_peak_t);
    if (shape.name == "triangle") return triangle(kPoints, shape.b_peak_t, shape.duty.value_or(0.5));
    return trapezoid(kPoints, shape.b_peak_t, *shape.duty, shape.duty_fall.value_or(*shape.duty));
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

Rows shape_row(const ShapeArgs& shape) {
  return {.points = kPoints,
          .b_t = waveform(shape),
          .freq_hz = {shape.freq_hz},
          .temp_c = {shape.temp_c},
          .h_dc_a_m = {shape.h_dc_a_m}};
}

Dataset shape_dataset(ShapeArgs shape, const ReadOptions& given) {
  shape.freq_hz = given.value_of(Quantity::frequency).value_or(shape.freq_hz);
  shape.temp_c = given.value_of(Quantity::temperature).value_or(shape.temp_c);
  shape.h_dc_a_m = given.value_of(Quantity::dc_bias).value_or(shape.h_dc_a_m);
  return {.rows = shape_row(shape), .materials = {""}, .material_of_row = {0}, .origin = {"--shape"}};
}

}  // namespace fluxgrad
