#include "train/data/vocabulary.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "train/data/text.h"

namespace fluxgrad {
namespace {

Unit other(std::string_view spellings) {
  Unit unit;
  for (const std::string_view spelling : split_words(spellings)) unit.spellings.push_back(squeeze(spelling));
  return unit;
}

// The first spelling is the one that is shown.
Unit unit(std::string_view spellings, double scale, double zero = 0) {
  return {other(spellings).spellings, Conversion{scale, zero, spellings.substr(0, spellings.find(' '))}};
}

Vocabulary vocabulary(std::string_view names, std::string_view words, std::vector<Unit> units) {
  return {split_words(names), split_words(words), std::move(units)};
}

// In the order of Quantity.
std::array<Vocabulary, kQuantityCount> all_vocabularies() {
  const std::vector<Unit> flux = {unit("T tesla", 1),       unit("mT millitesla", 1e-3),   unit("uT microtesla", 1e-6),
                                  unit("G gs gauss", 1e-4), unit("kG kgs kilogauss", 0.1), other("wb mwb uwb mv")};
  const std::vector<Unit> field = {unit("A/m am1", 1),
                                   unit("kA/m kam1", 1e3),
                                   unit("mA/m mam1", 1e-3),
                                   unit("A/cm acm1", 100),
                                   unit("Oe oersted", 250 / std::numbers::pi),
                                   other("ma")};
  const std::vector<Unit> time = {unit("s sec second seconds", 1), unit("ms msec milliseconds", 1e-3),
                                  unit("us usec microseconds", 1e-6), unit("ns nsec nanoseconds", 1e-9),
                                  unit("ps", 1e-12)};
  const std::vector<Unit> share = {unit("fraction", 1), unit("percent pct", 0.01)};
  constexpr std::string_view kFieldWords = "magnetic field strength waveform cycle bias dc in h t";
  return {
      vocabulary("b bt bfield bwaveform bcycle fluxdensity fluxdensityb magneticfluxdensity",
                 "magnetic flux density field waveform cycle in b t", flux),
      vocabulary("h ht hfield hwaveform hcycle fieldstrength magneticfieldstrength", kFieldWords, field),
      vocabulary("f fs fsw freq frequency frequencies switchingfrequency",
                 "switching frequencies frequency freq in sw f",
                 {unit("Hz hertz 1/s", 1), unit("kHz kilohertz", 1e3), unit("MHz megahertz", 1e6), unit("GHz", 1e9),
                  other("rad/s rpm")}),
      vocabulary(
          "t temp temperature temperatures coretemperature", "temperatures temperature temp core degrees deg in t",
          {unit("C oc degc celsius", 1), unit("K degk kelvin", 1, 273.15), unit("F degf fahrenheit", 5.0 / 9, 32)}),
      vocabulary("p pv pcv ploss loss losses coreloss corelosses powerloss volumetricloss volumetriclosses lossdensity",
                 "volumetric losses loss core power density in pcv pv p",
                 {unit("W/m^3", 1), unit("kW/m^3 mW/cm^3", 1e3), unit("W/cm^3 mW/mm^3", 1e6),
                  other("w mw kw mwm3 wkg mwg jm3")}),  // mwm3 may be milli or mega
      vocabulary("hdc dcbias bias hbias", kFieldWords, field),
      vocabulary("dt samplingtime sampletime sampleinterval", "in", time),
      vocabulary("bpeak bpk bm bmax bac peakb peakfluxdensity", "magnetic flux density peak in b", flux),
      vocabulary("dutyp duty dutycycle dutyratio", "in", share), vocabulary("dutyn dutyfall", "in", share),
      vocabulary("material materials materialname", "", {}), vocabulary("t time xaxis", "in", time),
      vocabulary(
          "v volt voltage", "in",
          {unit("V volt volts", 1), unit("mV", 1e-3), unit("kV", 1e3), unit("uV", 1e-6), other("a ma ampere amps")}),
      // A current probe or a shunt gives volts.
      vocabulary("i curr current", "in",
                 {unit("A amp amps ampere amperes", 1), unit("mA", 1e-3), unit("kA", 1e3), unit("uA", 1e-6),
                  unit("V volt volts", 1), unit("mV", 1e-3)})};
}

}  // namespace

const Unit* Vocabulary::find_unit(std::string_view spelling) const {
  for (const Unit& unit : units) {
    if (std::find(unit.spellings.begin(), unit.spellings.end(), spelling) != unit.spellings.end()) return &unit;
  }
  return nullptr;
}

const Vocabulary& vocabulary_of(Quantity quantity) {
  static const std::array<Vocabulary, kQuantityCount> vocabularies = all_vocabularies();
  return vocabularies[static_cast<size_t>(quantity)];
}

std::string describe_reading(Quantity quantity, std::string_view place, const Conversion& conversion) {
  const std::string_view unit = conversion.unit.empty() ? vocabulary_of(quantity).base_unit() : conversion.unit;
  if (unit.empty() || unit == "fraction") return std::string(place);
  return fmt::format("{}, {}in {}", place, conversion.unit.empty() ? "taken to be " : "", unit);
}

std::string squeeze(std::string_view text) {
  // The lone bytes are ³, ¹ and µ in Latin-1, and their ends in UTF-8.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kSigns = {{{"\xb3", "3"},
                                                                                            {"\xb9", "1"},
                                                                                            {"\xb5", "u"},
                                                                                            {"μ", "u"},
                                                                                            {"℃", "c"},
                                                                                            {"℉", "f"},
                                                                                            {"%", "percent"},
                                                                                            {"温度", "temperature"},
                                                                                            {"频率", "frequency"},
                                                                                            {"损耗", "loss"},
                                                                                            {"磁通密度", "fluxdensity"},
                                                                                            {"材料", "material"}}};
  const std::string lower = lower_case(text);
  std::string squeezed;
  for (std::string_view rest = lower; !rest.empty();) {
    const auto sign = std::find_if(kSigns.begin(), kSigns.end(), [&](auto one) { return rest.starts_with(one.first); });
    if (sign != kSigns.end()) squeezed += sign->second;
    if (is_lower_case_letter(rest[0]) || is_digit(rest[0])) squeezed += rest[0];
    const bool starts_three_bytes = (rest[0] & 0xf0) == 0xe0 && rest.size() >= 3 && (rest[1] & 0xc0) == 0x80;
    rest.remove_prefix(sign != kSigns.end() ? sign->first.size() : starts_three_bytes ? 3 : 1);
  }
  return squeezed;
}

}  // namespace fluxgrad
