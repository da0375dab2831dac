#include "ir/schedule.h"

#include <charconv>

#include <fmt/format.h>

#include "support/error.h"

namespace acctune::ir {
namespace {

std::string to_string(const Axis& axis) {
  std::string text = fmt::format("{}", fmt::join(axis.loops, "*"));
  if (axis.gang) text += " gang";
  if (axis.workers != 1) text += fmt::format(" worker({})", axis.workers);
  if (axis.lanes != 1) text += fmt::format(" vector({})", axis.lanes);
  if (axis.work != 1) text += fmt::format(" work({})", axis.work);
  if (axis.unroll != 0) text += fmt::format(" unroll({})", axis.unroll);
  if (axis.width != 1) text += fmt::format(" width({})", axis.width);
  if (axis.shift != 0) text += fmt::format(" shift({})", axis.shift);
  if (axis.stage != 0) text += fmt::format(" stage({})", axis.stage);
  if (axis.split != 1) text += fmt::format(" split({})", axis.split);
  if (axis.marches) text += " march";
  return text;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : whole_(text), rest_(text) {}

  Schedule schedule() {
    Schedule result;
    if (!accept("seq")) {
      do {
        if (accept("fold")) {
          result.folds = true;
        } else if (accept("fast-math")) {
          result.fast_math = true;
        } else if (!setting("gangs(", result.gangs) && !setting("resident(", result.resident) &&
                   !setting("combine(", result.combine) && !setting("preload(", result.preload)) {
          result.nests.push_back(nest());
        }
      } while (accept("; "));
    }
    if (!rest_.empty()) fail();
    return result;
  }

 private:
  Nest nest() {
    Nest result;
    do {
      result.axes.push_back(axis());
    } while (accept(", "));
    return result;
  }

  Axis axis() {
    Axis result;
    do {
      number(result.loops.emplace_back());
    } while (accept("*"));
    result.gang = accept(" gang");
    setting(" worker(", result.workers);
    setting(" vector(", result.lanes);
    setting(" work(", result.work);
    setting(" unroll(", result.unroll);
    setting(" width(", result.width);
    setting(" shift(", result.shift);
    setting(" stage(", result.stage);
    setting(" split(", result.split);
    result.marches = accept(" march");
    return result;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  template <class Integer>
  void number(Integer& value) {
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc() || value < 0) fail();
    rest_.remove_prefix(end - rest_.begin());
  }

  template <class Integer>
  bool setting(std::string_view opening, Integer& value) {
    if (!accept(opening)) return false;
    number(value);
    if (!accept(")")) fail();
    return true;
  }

  [[noreturn]] void fail() const {
    throw UserError(
        fmt::format("the schedule {:?} is malformed at character {}", whole_, whole_.size() - rest_.size() + 1));
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

std::string to_string(const Schedule& schedule) {
  std::vector<std::string> parts;
  for (const Nest& nest : schedule.nests) {
    std::string& part = parts.emplace_back();
    for (const Axis& axis : nest.axes) part += (part.empty() ? "" : ", ") + to_string(axis);
  }
  if (schedule.gangs != 0) parts.push_back(fmt::format("gangs({})", schedule.gangs));
  if (schedule.resident != 0) parts.push_back(fmt::format("resident({})", schedule.resident));
  if (schedule.combine != 0) parts.push_back(fmt::format("combine({})", schedule.combine));
  if (schedule.preload != 0) parts.push_back(fmt::format("preload({})", schedule.preload));
  if (schedule.folds) parts.emplace_back("fold");
  if (schedule.fast_math) parts.emplace_back("fast-math");
  return parts.empty() ? "seq" : fmt::format("{}", fmt::join(parts, "; "));
}

Schedule parse_schedule(std::string_view text) { return Parser(text).schedule(); }

}  // namespace acctune::ir
