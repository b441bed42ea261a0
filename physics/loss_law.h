#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "physics/excitation.h"

namespace fluxgrad {

struct Coefficient {
  enum class Kind {
    factor,       // 0 or more; a part of the loss is proportional to it
    exponent,     // above 0
    positive,     // above 0
    temperature,  // ct0, ct1 or ct2; optional, and `typical` when left out
  };

  std::string_view name;
  std::string_view unit;
  std::string_view meaning;
  Kind kind;
  double typical;  // for a power ferrite; a fit starts here, and stays where its rows say nothing
};

// A number that follows from the coefficients, and that other tools ask for in their place.
struct DerivedValue {
  std::string_view name;
  std::string_view unit;
  std::string_view meaning;
  double value;
};

using NamedValues = std::map<std::string, double>;

// An empirical formula for the loss, times ct0 - ct1 T + ct2 T^2. It holds no values: they are passed in the order of
// `coefficients()`. Safe to share among threads.
class LossLaw {
 public:
  // What portable.h calls a law's two functions. Empty for a law that is not there.
  struct PortableNames {
    std::string_view excitation, loss_w_m3;
  };

  struct Definition {
    std::string_view name;
    std::string_view formula;
    std::vector<Coefficient> coefficients;  // the three of temperature are added after these
    Excitation (*excitation)(std::span<const float> b, double freq_hz);
    double (*loss_w_m3)(std::span<const double> values, const Excitation& excitation);
    PortableNames portable_names{};
    std::vector<DerivedValue> (*derived)(std::span<const double> values) = nullptr;
    bool denoises = true;
  };

  explicit LossLaw(Definition definition);

  std::string_view name() const { return definition_.name; }
  std::string_view formula() const { return definition_.formula; }  // without the factor for temperature
  std::span<const Coefficient> coefficients() const { return definition_.coefficients; }
  PortableNames portable_names() const { return definition_.portable_names; }
  std::vector<DerivedValue> derived(std::span<const double> values) const;

  // Never negative, 0 for a constant B, and the same from any start phase. Noise on B is removed first.
  double loss_w_m3(std::span<const double> values, std::span<const float> b, double freq_hz, double temp_c) const;

  // The same in two steps, for trying many values on one waveform.
  Excitation excitation(std::span<const float> b, double freq_hz) const;
  double loss_w_m3(std::span<const double> values, const Excitation& excitation, double temp_c) const;

  // The rest throw std::invalid_argument for an unknown name or a value out of its range.

  // All the values, from a datasheet's. Only those of temperature may be missing, and it then has no effect.
  std::vector<double> complete(const NamedValues& given) const;

  // Each given value in its place.
  std::vector<std::optional<double>> arrange(const NamedValues& given) const;

 private:
  void check_count(std::span<const double> values) const;
  void check_value(const Coefficient& coefficient, double value) const;

  Definition definition_;
};

// steinmetz, mse, gse, igse, i2gse, igcc and bertotti.
const std::vector<LossLaw>& loss_laws();

// Throws std::invalid_argument for an unknown name.
const LossLaw& loss_law(std::string_view name);

// ln(ki / k): what makes iGSE agree with Steinmetz's equation on a sine.
double log_igse_factor(double alpha, double beta);

}  // namespace fluxgrad
