#include "analysis/host_flow/existence.h"

#include <algorithm>

namespace acctune::analysis {

using host::Form;
using host::kNone;

bool surely_writes(const HostAnalysis& analysis, Place place, const Location& cell, std::int64_t bytes) {
  return std::ranges::any_of(place.step->accesses, [&](const host::Access& access) {
    if (access.use != host::Use::Write || !access.is_certain) return false;
    const Locations written = analysis.pointers.locations(place.instance, access.address);
    const Location first = written.size() == 1 ? *written.begin() : Location();
    return first.object == cell.object && first.offset != kAnyOffset && first.offset <= cell.offset &&
           cell.offset + bytes <= first.offset + access.bytes;
  });
}

bool Existence::stores_pointer(Place writer, const Location& cell) {
  bool stores = false;
  for (const host::Flow& flow : writer.step->flows) {
    const auto may_be_it = [&](const Location& place) {
      return place.object == cell.object && (place.offset == cell.offset || place.offset == kAnyOffset);
    };
    if (std::ranges::none_of(analysis_.pointers.locations(writer.instance, flow.address), may_be_it)) continue;
    if (!is_set(writer, flow.value)) return false;
    stores = true;
  }
  return stores;
}

bool Existence::holds_pointer(const Location& cell, const Period& when) {
  if (!asked_.emplace(cell, when.begin).second) return true;
  const Timeline& timeline = analysis_.timeline;
  const std::vector<Place>& writers = analysis_.writers_of({cell, sizeof(void*)});
  // What comes before the last assignment that is sure to run, such as `p = NULL`, does not matter.
  std::optional<int> last;
  for (const Place& writer : writers) {
    if (timeline.precedes(writer, when, trusts_returns_) && surely_writes(analysis_, writer, cell))
      last = std::max(last.value_or(0), timeline[writer].own.begin);
  }
  if (!last) {
    const std::optional<SteadyValues::Source> argument = values_.argument_of(cell.object);
    if (!argument || !is_set(argument->place, argument->term)) return false;
  }
  const int end = std::max(when.end, values_.period().end);
  return std::ranges::all_of(writers, [&](Place writer) {
    const Timing& timing = timeline[writer];
    const bool is_too_late = timing.loop.value_or(timing.own).begin > end;
    return timing.own.end < last.value_or(0) || is_too_late || stores_pointer(writer, cell);
  });
}

bool Existence::returns_pointer(InstanceId callee) {
  const Location result{analysis_.pointers.variable(callee, analysis_.program[callee].function->result), 0};
  bool returns = false;
  for (const Place& writer : analysis_.writers_of({result})) {
    if (stores_pointer(writer, result)) {
      returns = true;
    } else if (!trusts_returns_ || analysis_.timeline[writer].branch.contains(
                                       analysis_.timeline[{callee, &analysis_.program[callee].function->body}].whole)) {
      return false;
    }
  }
  return returns;
}

bool Existence::is_set(Place place, host::TermId pointer) {
  if (pointer == kNone) return false;
  const host::Term& term = analysis_.program.term(place.instance, pointer);
  switch (term.form) {
    case Form::Address:
    case Form::Allocation: return true;
    case Form::Member:
    case Form::Element: return is_set(place, term.first);
    case Form::Either: return is_set(place, term.first) && is_set(place, term.second);
    case Form::Result: {
      const std::vector<InstanceId>& callees =
          analysis_.program[place.instance].callees.at(static_cast<int>(term.number));
      return !callees.empty() && std::ranges::all_of(callees, [&](InstanceId id) { return returns_pointer(id); });
    }
    case Form::Load: break;
    default: return false;
  }
  const std::optional<Location> cell = values_.only_location(place.instance, term.first);
  if (!cell || !is_set(place, term.first)) return false;
  const Period& own = analysis_.timeline[place].own;
  // A step reads a temporary after it has made it.
  const bool is_own =
      analysis_.pointers[cell->object].variable != nullptr && analysis_.pointers[cell->object].variable->name.empty();
  return holds_pointer(*cell, is_own ? Period{own.end + 1, own.end + 1} : own);
}

bool Existence::can_read(Place place, host::TermId integer) {
  if (integer == kNone) return true;
  const host::Term& term = analysis_.program.term(place.instance, integer);
  if (term.form != Form::Load) return can_read(place, term.first) && can_read(place, term.second);
  const std::optional<Location> cell = values_.only_location(place.instance, term.first);
  const auto source = cell && values_.is_made_inside(cell->object) ? values_.source_of({*cell}) : std::nullopt;
  return is_set(place, term.first) && (!source || source->place == place || can_read(source->place, source->term));
}

}  // namespace acctune::analysis
