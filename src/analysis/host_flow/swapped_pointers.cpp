#include "analysis/host_flow/swapped_pointers.h"

#include <algorithm>

#include "analysis/host_flow/existence.h"

namespace acctune::analysis {

using host::Form;
using host::kNone;

bool SwappedPointers::add(Place place, host::TermId pointer, const std::string& text) {
  if (pointer == kNone) return false;
  const host::Term& load = analysis_.program.term(place.instance, pointer);
  const std::optional<Location> cell =
      load.form == Form::Load ? values_.only_location(place.instance, load.first) : std::nullopt;
  if (!cell || analysis_.pointers[cell->object].has_escaped) return false;
  if (const auto spelt = text.empty() ? std::nullopt : values_.spell(place, text, {&pointer, 1}))
    spellings_.emplace(*cell, *spelt);

  const auto sets_it_first = [&](Place writer) {
    return values_.period().contains(analysis_.timeline[writer].own) && surely_writes(analysis_, writer, *cell) &&
           analysis_.timeline.precedes(writer, analysis_.timeline[place].own);
  };
  if (!values_.is_made_inside(cell->object) &&
      std::ranges::none_of(analysis_.writers_of({*cell, sizeof(void*)}), sets_it_first))
    held_before_.insert(*cell);
  return !seen_.insert(*cell).second || add_writers(*cell);
}

bool SwappedPointers::add_writers(const Location& cell) {
  const auto argument = values_.is_made_inside(cell.object) ? values_.argument_of(cell.object) : std::nullopt;
  if (argument && !add(argument->place, argument->term, argument->text)) return false;
  return std::ranges::all_of(analysis_.writers_of({cell, sizeof(void*)}), [&](Place writer) {
    if (!analysis_.timeline[writer].own.overlaps(values_.period())) return true;
    bool is_assigned = false;
    for (const host::Flow& flow : writer.step->flows) {
      const Locations targets = analysis_.pointers.locations(writer.instance, flow.address);
      if (!targets.contains(cell) && !targets.contains({cell.object})) continue;
      if (!add(writer, flow.value, flow.text)) return false;
      is_assigned = true;
    }
    return is_assigned;
  });
}

std::string SwappedPointers::name_of(const Location& cell) const {
  // A variable may be reached only by its address, as in swap(&a, &b).
  const Object& object = analysis_.pointers[cell.object];
  if (object.instance == root_ && object.variable != nullptr && object.variable->is_pointer)
    return values_.is_unambiguous(*object.variable) ? object.variable->name : std::string();
  const auto spelt = spellings_.find(cell);
  return spelt != spellings_.end() ? spelt->second : std::string();
}

std::map<Location, std::string> SwappedPointers::held_before() const {
  std::map<Location, std::string> named;
  for (const Location& cell : held_before_) named[cell] = name_of(cell);
  return named;
}

std::optional<Location> holder_of(const HostAnalysis& analysis, const SteadyValues& statement, Place place,
                                  host::TermId address) {
  while (address != kNone && analysis.program.term(place.instance, address).form == Form::Element)
    address = analysis.program.term(place.instance, address).first;
  if (address == kNone || analysis.program.term(place.instance, address).form != Form::Load) return std::nullopt;
  const std::optional<Location> cell =
      statement.only_location(place.instance, analysis.program.term(place.instance, address).first);
  if (!cell || !statement.is_made_inside(cell->object)) return cell;
  const std::optional<SteadyValues::Source> source = statement.source_of({*cell, sizeof(void*)});
  return source && (source->place != place || source->term != address)
             ? holder_of(analysis, statement, source->place, source->term)
             : std::nullopt;
}

}  // namespace acctune::analysis
