#include "report/page/charts.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include <fmt/format.h>

#include "report/wording.h"

namespace acctune::report {
namespace {

constexpr double kWidth = 420;
constexpr double kHeight = 230;
constexpr double kLeft = 62;
constexpr double kRight = kWidth - 12;
constexpr double kTop = 22;
constexpr double kBottom = kHeight - 38;
constexpr size_t kMostTicks = 6;

struct Range {
  double low = 0;
  double high = 0;
  bool is_logarithmic = true;

  double share(double value) const {
    const double held = std::clamp(value, low, high);
    return is_logarithmic ? std::log(held / low) / std::log(high / low) : (held - low) / (high - low);
  }

  /// Round values: powers of ten over a wide range, and even steps of 1, 2 or 5 over a narrow one.
  std::vector<double> ticks() const {
    std::vector<double> values;
    if (is_logarithmic && high / low > 8) {
      const bool is_wide = high / low > 60;
      const int stride = 1 + static_cast<int>(std::log10(high / low) / kMostTicks);
      for (int power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high); power += stride) {
        for (const double digit : is_wide ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0})
          values.push_back(digit * std::pow(10, power));
      }
    } else {
      const double least = is_logarithmic ? (high - low) / kMostTicks : std::max((high - low) / kMostTicks, 1.0);
      double step = std::pow(10, std::floor(std::log10(least)));
      for (const double factor : {2.0, 2.5, 2.0}) step *= step < least ? factor : 1;
      for (int count = static_cast<int>(low / step); count * step <= high; ++count) values.push_back(count * step);
    }
    std::erase_if(values, [&](double value) { return value < low || value > high; });
    return values;
  }
};

struct Scale {
  Range range;
  std::string_view title;
  std::function<std::string(double)> label;
};

/// An SVG picture with two axes.
class Plot {
 public:
  Plot(Scale across, Scale up) : across_(std::move(across)), up_(std::move(up)) {
    for (const double tick : across_.range.ticks()) {
      draw("grid", fmt::format("M{:.1f} {}V{}", x(tick), kTop, kBottom));
      write("middle", x(tick), kBottom + 15, across_.label(tick));
    }
    for (const double tick : up_.range.ticks()) {
      draw("grid", fmt::format("M{} {:.1f}H{}", kLeft, y(tick), kRight));
      write("end", kLeft - 6, y(tick) + 4, up_.label(tick));
    }
    write("middle", (kLeft + kRight) / 2, kHeight - 4, across_.title);
    write("start", 0, 11, up_.title);
  }

  double x(double value) const { return kLeft + (kRight - kLeft) * across_.range.share(value); }
  double y(double value) const { return kBottom - (kBottom - kTop) * up_.range.share(value); }
  std::string point(double across, double up) const { return fmt::format("{:.1f} {:.1f}", x(across), y(up)); }

  /// A dot is a line of no length with round ends, so one path holds any number.
  std::string dot(double across, double up) const { return 'M' + point(across, up) + "h0"; }

  void draw(std::string_view style, const std::string& path) {
    shapes_ += element("path", {{"class", std::string(style)}, {"d", path}});
  }

  Markup picture(const std::string& description) const {
    return element("svg", {{"viewBox", fmt::format("0 0 {} {}", kWidth, kHeight)}, {"role", "img"}},
                   element("title", description) + shapes_);
  }

 private:
  void write(const char* anchor, double left, double top, std::string_view text) {
    shapes_ += element(
        "text", {{"x", fmt::format("{:.1f}", left)}, {"y", fmt::format("{:.1f}", top)}, {"text-anchor", anchor}}, text);
  }

  Scale across_;
  Scale up_;
  Markup shapes_;
};

Markup legend(std::initializer_list<std::pair<std::string_view, std::string_view>> keys) {
  Markup all;
  for (const auto& [style, name] : keys) all += element("span", styled("i", style) + name);
  return styled("div", "legend", all);
}

Markup bar_row(std::string_view name, const Markup& bars, Microseconds time) {
  return element("span", name) + styled("div", "track", bars) + styled("span", "amount", page_time(time));
}

Markup stacked_bars(std::span<const VersionTimes> versions) {
  Microseconds longest{};
  for (const VersionTimes& version : versions) longest = std::max(longest, version.spent.total());
  Markup rows;
  for (const auto& [name, program, spent] : versions) {
    rows += bar_row(name,
                    bar("kernels", spent.kernels / longest) + bar("transfers", spent.transfers / longest) +
                        bar("host", spent.host / longest) + bar("start-up", spent.start_up / longest),
                    spent.total());
  }
  return styled("div", "bars tall", rows);
}

}  // namespace

Markup bar(std::string_view style, double share) {
  if (!std::isfinite(share) || share <= 0) return {};
  return element("div",
                 {{"class", std::string(style)}, {"style", fmt::format("width: {:.2f}%", 100 * std::min(share, 1.0))}});
}

Markup spending_chart(const Report& report) {
  const std::array<VersionTimes, 3> whole = versions_of(report);
  std::array<VersionTimes, 3> inside = whole;
  for (auto& [name, program, spent] : inside) {
    spent = {spent.kernels, spent.transfers, std::max(program - spent.kernels - spent.transfers, Microseconds())};
  }
  return element("h4", "From the first OpenACC operation to the last") + stacked_bars(inside) +
         element("h4", "The whole process") + stacked_bars(whole) +
         legend({{"kernels", "Kernels"}, {"transfers", "Transfers"}, {"host", "Host"}, {"start-up", "Start-up"}});
}

Markup launch_chart(const Region& region) {
  const Microseconds longest = std::max({region.before, region.after, region.directives});
  return styled("div", "bars",
                bar_row("Untuned", bar("before", region.before / longest), region.before) +
                    bar_row("With the database", bar("after", region.after / longest), region.after) +
                    bar_row("With the patch alone", bar("patched", region.directives / longest), region.directives));
}

Markup roofline_chart(const Region& region) {
  if (!region.roofline || region.before.count() <= 0 || region.after.count() <= 0) return {};
  const Roofline& roof = *region.roofline;
  if (std::min({roof.bytes, roof.operations, roof.bytes_per_second, roof.operations_per_second}) <= 0) {
    const auto row = [](std::string_view name, std::string_view style, double share) {
      return element("span", name) + styled("div", "track whole", bar(style, share)) +
             styled("span", "amount", fmt::format("{:.0f}%", 100 * share));
    };
    return styled("div", "bars", row("Untuned", "before", roof.before_share) + row("Tuned", "after", roof.after_share));
  }
  const double intensity = roof.operations / roof.bytes;
  const double ridge = roof.operations_per_second / roof.bytes_per_second;
  const auto rate = [&](Microseconds time) { return roof.operations / std::chrono::duration<double>(time).count(); };
  const Range across{std::min(intensity, ridge) / 4, std::max(intensity, ridge) * 4};
  const Range up{std::min({rate(region.before), rate(region.after), across.low * roof.bytes_per_second}) / 1.5,
                 std::max(roof.operations_per_second, rate(region.after)) * 2};
  Plot plot({across, "Operations a byte", [](double value) { return fmt::format("{:g}", value); }},
            {up, "Operations a second", with_prefix});
  plot.draw("roof", fmt::format("M{}L{}H{}", plot.point(across.low, across.low * roof.bytes_per_second),
                                plot.point(ridge, roof.operations_per_second), kRight));
  plot.draw("spot before", plot.dot(intensity, rate(region.before)));
  plot.draw("spot after", plot.dot(intensity, rate(region.after)));
  return plot.picture(roofline_sentence(roof)) + legend({{"roof", "Limit"}, {"before", "Untuned"}, {"after", "Tuned"}});
}

Markup search_chart(const Region& region) {
  std::vector<double> times;
  for (const Microseconds time : region.history) {
    if (time.count() > 0) times.push_back(time.count());
  }
  if (times.size() < 2) return {};
  const double first = times.front();
  // A few hopeless trials would flatten the rest, so they are drawn at the top edge.
  const Range up{std::ranges::min(times) / 1.08, std::min(std::ranges::max(times), 2.5 * first) * 1.08};
  const auto count = static_cast<double>(region.history.size());
  Plot plot({{0, count, false}, "Trial", [](double value) { return fmt::format("{:g}", value); }},
            {up, "Time of a replayed launch", [](double value) { return page_time(Microseconds(value)); }});
  std::string dots;
  std::string steps = 'M' + plot.point(1, first);
  double best = first;
  double trial = 0;
  for (const Microseconds time : region.history) {
    ++trial;
    if (time.count() <= 0) continue;
    dots += plot.dot(trial, time.count());
    if (time.count() < best) steps += fmt::format("H{:.1f}V{:.1f}", plot.x(trial), plot.y(time.count()));
    best = std::min(best, time.count());
  }
  plot.draw("trials", dots);
  plot.draw("baseline", fmt::format("M{}H{}", plot.point(0, first), kRight));
  plot.draw("best", fmt::format("{}H{}", steps, kRight));
  return plot.picture(search_sentence(region)) +
         legend({{"trials", "Trial"}, {"before", "Untuned"}, {"after", "Best so far"}});
}

}  // namespace acctune::report
