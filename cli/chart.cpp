#include "cli/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/output.h"

namespace fluxgrad {
namespace {

constexpr double kTop = 32, kLineHeight = 18;
constexpr double kLetterWidth = 7;  // SVG cannot measure text, so this is a generous mean
constexpr size_t kLongestName = 28;

// Where each letter of UTF-8 text starts.
std::vector<size_t> letter_starts(std::string_view text) {
  std::vector<size_t> starts;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xC0) != 0x80) starts.push_back(i);
  }
  return starts;
}

double text_width(std::string_view text) { return kLetterWidth * letter_starts(text).size(); }

// The middle goes, since like names differ at their ends.
std::string shortened(std::string_view text, size_t letters) {
  const std::vector<size_t> starts = letter_starts(text);
  if (starts.size() <= letters) return std::string(text);
  return fmt::format("{}…{}", text.substr(0, starts[letters / 2 - 1]),
                     text.substr(starts[starts.size() - letters / 2]));
}

std::string label(double x, double y, std::string_view text, std::string_view attributes) {
  if (text.empty()) return "";
  return fmt::format("<text x='{:.0f}' y='{:.0f}' {}>{}</text>\n", x, y, attributes, xml_text(text));
}

std::string stroked(std::string_view path, const Chart::Stroke& stroke, std::string_view cap) {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{}' stroke-linecap='{}'{}/>\n", path,
                     stroke.colour, stroke.width, cap,
                     stroke.dashes.empty() ? "" : fmt::format(" stroke-dasharray='{}'", stroke.dashes));
}

double left_margin(const Chart::Axis& y) {
  double margin = y.names.empty() ? 68 : 0;
  for (const std::string& name : y.names) {
    margin = std::max(margin, text_width(shortened(name, kLongestName)) + (y.label.empty() ? 12 : 32));
  }
  return margin;
}

}  // namespace

std::string series_colour(size_t i) {
  // Okabe and Ito's, which the colour-blind can tell apart.
  constexpr const char* kColours[kColourCount] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                  "#e69f00", "#56b4e9", "#000000"};
  return kColours[i % kColourCount];
}

Chart::Axis Chart::Axis::of_names(std::string label, std::vector<std::string> names) {
  return {.label = std::move(label), .low = -0.5, .high = names.size() - 0.5, .names = std::move(names)};
}

void Chart::Axis::include(double value) {
  if (!shows(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

Chart::Scale::Scale(const Axis& axis, double from, double to)
    : logarithmic_(axis.logarithmic), names_(axis.names), from_(from), to_(to) {
  if (axis.low <= axis.high) {
    low_ = warp(axis.low);
    high_ = warp(axis.high);
  }
  if (!names_.empty()) return;
  const bool is_flat = high_ - low_ <= 1e-6 * std::abs(high_);
  const double margin = is_flat ? std::max(0.5, logarithmic_ ? 0 : 0.1 * std::abs(high_)) : 0.03 * (high_ - low_);
  if (logarithmic_ || low_ != 0 || is_flat) low_ -= margin;  // bars stand on the axis
  high_ += margin;
}

double Chart::Scale::operator()(double value) const {
  const double share = (warp(value) - low_) / (high_ - low_);
  return std::lerp(from_, to_, std::isnan(share) ? -10 : std::clamp(share, -10.0, 10.0));
}

double Chart::Scale::within_frame(double value) const {
  return std::clamp((*this)(value), std::min(from_, to_) + 2, std::max(from_, to_) - 2);
}

std::vector<double> Chart::Scale::round_values() const {
  std::vector<double> values;
  if (logarithmic_ && high_ - low_ > 1) {
    for (auto power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
      for (const double digit : {1, 2, 5}) {
        if (digit == 1 || high_ - low_ < 3.5) values.push_back(digit * std::pow(10, power));
      }
    }
  } else {
    const double low = unwarp(low_), span = unwarp(high_) - low;
    const double most = std::clamp(std::abs(to_ - from_) / 28, 5.5, 9.0);
    double step = std::pow(10, std::floor(std::log10(span / most)));
    step *= span / step > 5 * most ? 10 : (span / step > 2 * most ? 5 : 2);
    for (int i = 0; i <= span / step + 1; ++i) values.push_back((std::floor(low / step) + i) * step);
  }
  std::erase_if(values, [&](double value) { return !(warp(value) >= low_ && warp(value) <= high_); });
  return values;
}

// A tick that would touch the one before is left out.
std::vector<Chart::Scale::Tick> Chart::Scale::ticks(bool side_by_side) const {
  std::vector<Tick> kept;
  const auto room = [&](const Tick& tick) { return side_by_side ? text_width(tick.text) / 2 + 1 : 6; };
  const auto add = [&](const Tick& tick) {
    if (kept.empty() || std::abs(tick.pixel - kept.back().pixel) >= room(tick) + room(kept.back()))
      kept.push_back(tick);
  };
  const double letters_in_place = std::abs(to_ - from_) / (high_ - low_) / kLetterWidth;
  const size_t letters = side_by_side ? std::max<size_t>(4, letters_in_place - 0.5) : kLongestName;
  for (size_t i = 0; i < names_.size(); ++i) add({(*this)(i), shortened(names_[i], letters)});
  if (!names_.empty()) return kept;
  for (const double value : round_values()) add({(*this)(value), fmt::format("{:g}", value)});
  return kept;
}

Chart::Chart(std::string_view title, const Axis& x, const Axis& y, Size size)
    : width_(size.width),
      left_(left_margin(y)),
      right_(size.width - 16),
      bottom_(kTop + size.frame_height),
      x_(x, left_, right_),
      y_(y, y.names.empty() ? bottom_ : kTop, y.names.empty() ? kTop : bottom_),
      frame_(frame(title, x, y)) {}

std::string Chart::frame(std::string_view title, const Axis& x, const Axis& y) const {
  std::string grid, text;
  for (const auto& [pixel, name] : x_.ticks(true)) {
    if (x.names.empty()) grid += fmt::format("M{:.1f} {}V{}", pixel, kTop, bottom_);
    text += label(pixel, bottom_ + 16, name, "text-anchor='middle'");
  }
  for (const auto& [pixel, name] : y_.ticks(false)) {
    if (y.names.empty()) grid += fmt::format("M{} {:.1f}H{}", left_, pixel, right_);
    text += label(left_ - 6, pixel + 4, name, "text-anchor='end'");
  }
  return stroked(grid, {"#e4e4e4", 1}, "butt") + text +
         label(6, kTop - 13, shortened(title, width_ / (1.1 * kLetterWidth)), "font-size='14' font-weight='bold'") +
         label((left_ + right_) / 2, bottom_ + 35, x.label, "text-anchor='middle'") +
         label(-(kTop + bottom_) / 2, 15, y.label, "text-anchor='middle' transform='rotate(-90)'");
}

std::string Chart::path_through(const std::vector<Point>& points) const {
  std::string path;
  for (const auto& [x, y] : points) path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : ' ', x_(x), y_(y));
  return path;
}

void Chart::line(const std::vector<Point>& points, const Stroke& stroke) {
  if (points.size() == 1) marks_ += stroked(path_through(points) + "h0", {stroke.colour, 3 * stroke.width}, "round");
  if (points.size() > 1) marks_ += stroked(path_through(points), stroke, "round");
}

void Chart::area(const std::vector<Point>& outline, std::string_view colour, double opacity) {
  if (outline.empty()) return;
  marks_ += fmt::format("<path d='{}Z' fill='{}' opacity='{}'/>\n", path_through(outline), colour, opacity);
}

void Chart::boxes(const std::vector<Box>& boxes, std::string_view colour) {
  if (boxes.empty()) return;
  std::string path;
  for (const auto& [from, to] : boxes) {
    path += fmt::format("M{0:.0f} {1:.0f}H{2:.0f}V{3:.0f}H{0:.0f}Z", x_(from.x), y_(from.y), x_(to.x), y_(to.y));
  }
  marks_ += fmt::format("<path d='{}' fill='{}'/>\n", path, colour);
}

void Chart::cloud(const std::vector<Point>& points) {
  constexpr int kSpot = 2, kFactor = 4;
  constexpr const char* kShades[] = {"#4f9bd2", "#2470b2", "#124e8c", "#082c5c", "#020d24"};
  using Spot = std::pair<int, int>;  // y first, so that neighbours in order are a short step apart
  std::map<Spot, int64_t> counts;
  for (const auto& [x, y] : points) {
    ++counts[{kSpot * std::lround(y_.within_frame(y) / kSpot), kSpot * std::lround(x_.within_frame(x) / kSpot)}];
  }
  int64_t least = 1;
  for (const char* const& shade : kShades) {
    const int64_t beyond = &shade == std::end(kShades) - 1 ? INT64_MAX : least * kFactor;
    std::string path;
    Spot last{0, 0};
    for (const auto& [spot, count] : counts) {
      if (count < least || count >= beyond) continue;
      path += fmt::format("m{} {}h0", spot.second - last.second, spot.first - last.first);
      last = spot;
    }
    if (!path.empty()) {
      marks_ += stroked(path, {shade, points.size() < 1000 ? 4.5 : 3.0}, "round");
      add_swatch(fmt::format("{}+ rows", least), shade);
    }
    least = beyond;
  }
}

void Chart::text_on(Point point, std::string_view text, std::string_view colour) {
  marks_ += label(x_(point.x), y_(point.y) + 4, text, fmt::format("text-anchor='middle' fill='{}'", colour));
}

void Chart::text_after(Point point, std::string_view text) {
  marks_ += label(std::min(x_(point.x) + 5, right_ - text_width(text)), y_(point.y) + 4, text, "");
}

void Chart::add_key(std::string_view name, Stroke stroke) {
  keys_.push_back({shortened(name, width_ / kLetterWidth - 8), std::move(stroke)});
}

std::string Chart::svg(std::string_view note) const {
  constexpr double kSample = 22, kMargin = 12, kNarrowestColumn = 72;
  double column = kNarrowestColumn;
  for (const Key& key : keys_) column = std::max(column, kSample + 10 + text_width(key.name));
  std::string legend;
  double x = width_, y = bottom_ + 38;
  for (const auto& [name, stroke] : keys_) {
    if (x + column > width_) {
      x = kMargin;
      y += kLineHeight;
    }
    legend +=
        stroked(fmt::format("M{} {}h{}", x, y - 4, kSample), stroke, "butt") + label(x + kSample + 5, y, name, "");
    x += column;
  }
  if (!note.empty()) y += kLineHeight + 4;
  // An inner image clips its marks, and needs no id that could clash on a page of many.
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='12' stroke-linejoin='round'>\n<rect width='100%' height='100%' fill='white'/>\n{6}"
      "<svg x='{2}' y='{3}' width='{4}' height='{5}' viewBox='{2} {3} {4} {5}'>\n{7}</svg>\n"
      "<path d='M{2} {3}h{4}v{5}H{2}Z' fill='none' stroke='#444'/>\n{8}</svg>\n",
      width_, y + 10, left_, kTop, right_ - left_, bottom_ - kTop, frame_, marks_,
      legend + label(kMargin, y, note, "fill='#666'"));
}

}  // namespace fluxgrad
