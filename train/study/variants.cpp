#include "train/study/variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "models/file/file_error.h"
#include "train/companions.h"
#include "train/data/text.h"
#include "train/fit_alone.h"

namespace fluxgrad {
namespace {

constexpr size_t kMostVariants = 1000;

// A variant before its options are worked out.
struct Draft {
  std::string name;
  FitRequest request;
  Input noised = Input::none;
};

// A part of a network, and the settings that take it out.
struct Part {
  std::string architecture, name;
  std::vector<std::string> settings;
};

const std::vector<Part> kParts{{"ema-mamba", "memory", {"memory=false"}},
                               {"ema-mamba", "Top-K", {"top_k=0"}},
                               {"ema-mamba", "extra terms", {"extra_terms=false"}},
                               {"ema-mamba", "all three", {"memory=false", "top_k=0", "extra_terms=false"}},
                               {"sepi-tfpnet", "prior", {"prior=false"}},
                               {"sepi-tfpnet", "fusion", {"fusion=false"}},
                               {"sepi-tfpnet", "second term", {"second_term=false"}}};

// Those of the assignments that hold for this architecture, without its name.
std::vector<std::string> applying_to(const std::string& architecture, const std::vector<std::string>& assignments,
                                     const std::vector<std::string>& compared) {
  std::vector<std::string> kept;
  for (const std::string& assignment : assignments) {
    const size_t mark = assignment.find_first_of(":=");
    const bool is_scoped = mark != std::string::npos && assignment[mark] == ':';
    const std::string scope = is_scoped ? assignment.substr(0, mark) : architecture;
    if (is_scoped && std::ranges::count(compared, scope) == 0) {
      throw UsageError(fmt::format("{} is for an architecture that --arch does not name", excerpt(assignment)));
    }
    if (scope == architecture) kept.push_back(assignment.substr(is_scoped ? mark + 1 : 0));
  }
  return kept;
}

// An option of the recipe goes by its name on the command line, and any other key is a setting.
void assign(FitRequest& request, const std::string& assignment) {
  const auto [key, value] = split_assignment(assignment);
  Settings given(SettingValues{{key, value}});
  if (key == "epochs") {
    request.epochs = given.integer(key, 1, 1, FitRequest::kMostEpochs);
  } else if (key == "batch") {
    request.batch = given.integer(key, 1, 1, FitRequest::kLargestBatch);
  } else if (key == "points") {
    request.points = given.integer(key, 0, FitRequest::kFewestPoints, kMaxModelPoints);
  } else if (key == "lr") {
    request.learning_rate = given.number(key, 1, FitRequest::kLeastRate, FitRequest::kMostRate);
  } else if (key == "weight-decay") {
    request.weight_decay = given.number(key, 0, 0, FitRequest::kMostDecay);
  } else if (key == "optimizer") {
    request.optimizer = value;
  } else {
    request.settings.push_back(assignment);
  }
}

std::vector<Draft> ablations_of(const Draft& whole) {
  std::vector<Draft> drafts{whole};
  for (const Part& part : kParts) {
    if (part.architecture != whole.name) continue;
    Draft& draft = drafts.emplace_back(Draft{fmt::format("{} without {}", whole.name, part.name), whole.request});
    for (const std::string& setting : part.settings) assign(draft.request, setting);
  }
  using enum Input;
  for (const auto& [input, name] : {std::pair{b, "B"}, {h, "H"}, {frequency, "f"}, {temperature, "T"}}) {
    if (input == h && !whole.request.use_h) continue;
    drafts.push_back({fmt::format("{} with noise for {}", whole.name, name), whole.request, input});
  }
  return drafts;
}

std::vector<Draft> grid_of(const Draft& base, const std::vector<std::string>& axes) {
  std::vector<Draft> drafts{base};
  std::set<std::string> keys;
  for (const std::string& axis : axes) {
    const auto [key, values] = split_assignment(axis);
    if (!keys.insert(key).second) throw UsageError(fmt::format("--grid names {} twice", excerpt(key)));
    std::vector<Draft> grown;
    for (const Draft& draft : drafts) {
      for (const auto value : std::views::split(values, ',')) {
        const std::string assignment = fmt::format("{}={}", key, trim(std::string_view(value.begin(), value.end())));
        assign(grown.emplace_back(Draft{draft.name + " " + assignment, draft.request}).request, assignment);
        if (grown.size() > kMostVariants) throw UsageError(fmt::format("a grid may have {} points", kMostVariants));
      }
    }
    drafts = std::move(grown);
  }
  return drafts;
}

Variant finish(const Draft& draft, size_t reference, int64_t data_points) {
  try {
    FitOptions options = fit_options(draft.request);
    options.learns_loop = false;
    options.must_learn = draft.noised == Input::none;
    options.settings = resolve_settings(options, data_points);
    if (find_architecture(options.architecture).has_companions) require_companion_settings(options);
    return {draft.name, options, draft.noised, reference};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", draft.name, error.what()));
  }
}

}  // namespace

std::vector<Variant> make_variants(const Comparison& comparison, int64_t data_points) {
  const std::vector<std::string>& names = comparison.architectures;
  std::vector<Variant> variants;
  for (const std::string& name : names) {
    if (comparison.has_bias && !find_architecture(name).has_companions) {
      throw UsageError(fmt::format("the data has a DC bias, which {} cannot take; fluxnet can", name));
    }
    Draft base{name, comparison.common};
    base.request.architecture = name;
    base.request.use_h &= find_architecture(name).can_use_h;
    base.request.settings = {};
    for (const std::string& setting : applying_to(name, comparison.common.settings, names)) {
      assign(base.request, setting);
    }
    const size_t reference = comparison.ablation ? variants.size() : 0;
    for (const Draft& draft :
         comparison.ablation ? ablations_of(base) : grid_of(base, applying_to(name, comparison.axes, names))) {
      if (std::ranges::count(variants, draft.name, &Variant::name) > 0) {
        throw UsageError(fmt::format("{} is asked for twice", excerpt(draft.name)));
      }
      variants.push_back(finish(draft, reference, data_points));
    }
  }
  if (comparison.common.use_h && std::ranges::none_of(variants, [](const Variant& v) { return v.options.use_h; })) {
    throw UsageError("none of these architectures can take H (--use-h)");
  }
  if (!comparison.has_bias && std::ranges::count(variants, kYardstick, &Variant::name) == 0) {
    const FitRequest request{
        .architecture = kYardstick, .validation = comparison.common.validation, .seed = comparison.common.seed};
    variants.push_back(finish({kYardstick, request}, comparison.ablation ? variants.size() : 0, data_points));
  }
  return variants;
}

}  // namespace fluxgrad
