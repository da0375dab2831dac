#include "analysis/host_flow/region_directives.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/host_flow/fortran_names.h"
#include "analysis/host_flow/independence.h"
#include "analysis/host_flow/swapped_pointers.h"

namespace acctune::analysis {
namespace {

using host::Action;
using host::Form;
using host::kNone;
using host::Step;
using Sections = std::vector<std::string>;

/// Each is a transfer of its own, so more cost as much as a whole array.
constexpr size_t kMostElements = 8;

void add_once(Sections& sections, const std::string& section) {
  if (std::ranges::count(sections, section) == 0) sections.push_back(section);
}

std::string clause(std::string_view name, const Sections& sections) {
  return sections.empty() ? "" : fmt::format(" {}({})", name, fmt::join(sections, ", "));
}

class Speller {
 public:
  Speller(const HostAnalysis& analysis, const RegionPlan& plan) : analysis_(analysis), plan_(plan) {}

  StatementEdits spell(std::vector<Obstacle>& remarks) && {
    if (plan_.offloads) offload_loops(remarks);
    for (const Hoisted& array : plan_.arrays) add_array(array);
    StatementEdits inside;
    for (const auto& [step, updates] : updates_) {
      ir::StatementEdit& edit = inside[updates.statement];
      if (!updates.self.empty()) edit.before.push_back("update" + clause("self", updates.self));
      if (!updates.device.empty()) edit.after.push_back("update" + clause("device", updates.device));
      if (!updates.present.empty()) edit.before.push_back("parallel loop" + clause("present", updates.present));
    }
    const auto& [create, copyin, copyout, copy] = clauses_;
    StatementEdits edits;
    if (plan_.is_one_block() && !inside.has(plan_.steps[0])) {
      edits[{&plan_.steps.front()}].before = {"data" + clause("copy", copy) + clause("copyin", copyin) +
                                              clause("copyout", copyout) + clause("create", create)};
      edits.add(inside);
      return edits;
    }
    const auto both = [](Sections first, const Sections& second) {
      first.insert(first.end(), second.begin(), second.end());
      return first;
    };
    const std::string leaving =
        "exit data" + clause("copyout", both(copy, copyout)) + clause("delete", both(copyin, create));
    edits[{&plan_.steps.front(), true, plan_.needs_braces}].before = {
        "enter data" + clause("copyin", both(copy, copyin)) + clause("create", both(copyout, create))};
    edits[{&plan_.steps.back(), true, plan_.needs_braces}].after = {leaving};
    for (const Statement& exit : plan_.exits) inside[exit].before.push_back(leaving);
    edits.add(inside);
    return edits;
  }

 private:
  struct Updates {
    Statement statement;
    Sections self;
    Sections device;
    Sections present;
  };

  const host::Term& term(host::TermId id) const { return analysis_.program.term(plan_.root, id); }

  const Hoisted* array_of(const host::Access& access) const {
    const Objects objects = analysis_.pointers.objects(plan_.root, access.address);
    const auto found = std::ranges::find_if(
        plan_.arrays, [&](const Hoisted& array) { return std::ranges::includes(array.array->objects, objects); });
    return found != plan_.arrays.end() && !objects.empty() ? &*found : nullptr;
  }

  bool varies(const Step& step) const { return plan_.other_builds->varies(plan_.root, {&step, 1}); }

  /// Empty unless all the loop's arrays are whole on the device.
  Sections arrays_of_loop(const Step& loop) const {
    Sections present;
    for (const host::Access& access : loop.accesses) {
      if (access.address != kNone && term(access.address).form == Form::Address) continue;
      const Hoisted* array = array_of(access);
      if (array == nullptr || !array->is_whole || !array->swapped.empty()) return {};
      add_once(present, array->section());
    }
    return present;
  }

  void offload_loops(std::vector<Obstacle>& remarks) {
    for (const Hoisted& array : plan_.arrays) {
      for (const ArrayUse& use : array.array->uses) {
        const Step& step = *use.place.step;
        if (use.item != nullptr || step.kind != host::Kind::Plain || step.region == kNone || updates_.contains(&step))
          continue;
        const Sections present = arrays_of_loop(step);
        if (present.empty() || varies(step) || !is_plainly_independent(analysis_, use.place)) continue;
        if (step.multiplies_and_adds) {
          remarks.push_back({step.begin,
                             "the loop stays on the host: no directive can forbid fused multiply-adds, which would "
                             "change its last bits"});
        } else {
          updates_[&step] = {.statement = use.statement, .present = present};
          written_.merge(analysis_.effects.objects_of(analysis_.effects.own(use.place).on_host, true));
        }
      }
    }
  }

  bool is_offloaded(const Step& step) const { return updates_.contains(&step) && !updates_.at(&step).present.empty(); }

  /// Whether the host's copy of some hoisted array would be read to work the term out.
  bool reads_hoisted(InstanceId instance, host::TermId id) const {
    if (id == kNone) return false;
    const host::Term& part = analysis_.program.term(instance, id);
    const auto is_hoisted = [&](const Hoisted& array) {
      return intersect(array.array->objects, analysis_.pointers.objects(instance, part.first));
    };
    return (part.form == Form::Load && std::ranges::any_of(plan_.arrays, is_hoisted)) ||
           reads_hoisted(instance, part.first) || reads_hoisted(instance, part.second);
  }

  /// Whether the index has one value throughout the statement, and can be worked out before it.
  bool is_steady(SteadyValues& statement, Place place, host::TermId index) const {
    if (index == kNone || reads_hoisted(place.instance, index)) return false;
    const host::Term& part = analysis_.program.term(place.instance, index);
    if (part.form == Form::Constant) return true;
    if (part.form == Form::Load) {
      const std::optional<Location> cell = statement.only_location(place.instance, part.first);
      if (!cell || !statement.is_made_inside(cell->object)) return statement.value(place, index).has_value();
      const std::optional<SteadyValues::Source> source = statement.source_of({*cell});
      return source && source->place != place && is_steady(statement, source->place, source->term);
    }
    const bool is_arithmetic = part.form >= Form::Add && part.form <= Form::Convert;
    return is_arithmetic && is_steady(statement, place, part.first) &&
           (part.form == Form::Convert || is_steady(statement, place, part.second));
  }

  /// The one element that an access of the statement or its callees surely touches, as a section; or else empty.
  std::string element_of(const Hoisted& array, SteadyValues& statement, Place place, const host::Access& access) const {
    const host::Term& element = analysis_.program.term(place.instance, access.address);
    const Timing& timing = analysis_.timeline[place];
    const bool is_reached = timing.branch.contains(statement.period()) && timing.unskipped.contains(statement.period());
    if (!array.is_whole || !access.is_certain || (place.instance != plan_.root && !is_reached) ||
        access.index.empty() || access.bytes != array.stride || element.form != Form::Element ||
        !is_steady(statement, place, element.second))
      return {};
    // An update in front of the statement would come before a check of the index that ends the program.
    const Period before{statement.period().begin, access.is_unguarded ? timing.own.begin - 1 : timing.own.end};
    if (access.use == host::Use::Read && analysis_.timeline.may_stop(before)) return {};
    // In Fortran the index is the whole designator, since another name for the array may have other bounds.
    if (is_fortran(analysis_, plan_.root) || is_fortran(analysis_, place.instance))
      return place.instance == plan_.root && access.index.starts_with(array.names[0] + '(') ? access.index : "";
    const Locations starts = analysis_.pointers.locations(place.instance, element.first);
    if (!std::ranges::all_of(starts, [](const Location& start) { return start.offset == 0; })) return {};
    // With one object that is made once, every pointer to its start is the same.
    std::string name = array.is_single && starts.size() == 1 ? array.names[0] : "";
    if (const auto holder = holder_of(analysis_, statement, place, access.address);
        holder && array.swapped.contains(*holder))
      name = array.swapped.at(*holder);
    const std::optional<std::string> index = place.instance == plan_.root && access.is_computable
                                                 ? access.index
                                                 : statement.spell(place, access.index, {&element.second, 1});
    const bool fits = !name.empty() && index && index->find_first_of(",?") == std::string::npos;
    return fits ? fmt::format("{}[{}:1]", name, *index) : std::string();
  }

  /// Those that the statement reads and writes. False if it may touch others.
  bool find_elements(const Hoisted& array, const ArrayUse& use, Sections& self, Sections& device) const {
    SteadyValues statement(analysis_, plan_.root, {use.place.step, 1});
    bool is_exact = true;
    analysis_.effects.for_each_own_place(use.place, [&](Place place) {
      for (const host::Access& access : place.step->accesses) {
        if (!intersect(analysis_.pointers.objects(place.instance, access.address), array.array->objects)) continue;
        const bool is_one_call =
            place.instance == plan_.root || (use.place.step->calls.size() == 1 && use.place.step->calls[0].is_certain);
        const std::string element = is_one_call ? element_of(array, statement, place, access) : "";
        is_exact = is_exact && !element.empty();
        add_once(access.use == host::Use::Read ? self : device, element);
      }
    });
    return is_exact && self.size() + device.size() <= kMostElements;
  }

  /// Returns whether the statement leaves all of the array on the device, whatever was there.
  bool add_updates(const Hoisted& array, const ArrayUse& use, bool device_writes) {
    const Effects during = analysis_.effects.with_callees(use.place);
    const Objects& objects = array.array->objects;
    Sections self;
    Sections device;
    // Another build may leave out some of the statement's writes.
    const bool is_same_everywhere = !varies(*use.place.step);
    const bool is_exact = is_same_everywhere && find_elements(array, use, self, device);
    const bool writes = intersect(analysis_.effects.objects_of(during.on_host, true), objects);
    if (!is_exact) {
      self.clear();
      for (size_t index = 0; index < array.names.size(); ++index) self.push_back(array.section(index));
      device = writes ? self : Sections();
    }
    if (!device_writes ||
        (array.stretch && is_same_everywhere &&
         overwrites(analysis_, *plan_.values, use.place, objects, *array.stretch) && array.swapped.empty()))
      self.clear();
    if (self.empty() && device.empty()) return false;
    Updates& updates = updates_[use.place.step];
    updates.statement = use.statement;
    for (const std::string& section : self) add_once(updates.self, section);
    for (const std::string& section : device) add_once(updates.device, section);
    return !is_exact && self.empty();
  }

  /// Whether the first use comes before each of the others, on every path.
  bool comes_first(const Array& array) const {
    const ArrayUse& first = array.uses.front();
    return !first.is_conditional && (!first.loop || std::ranges::all_of(array.uses, [&](const ArrayUse& other) {
      return analysis_.timeline[*first.loop].whole.contains(analysis_.timeline[other.place].own);
    }));
  }

  void add_array(const Hoisted& array) {
    const std::vector<ArrayUse>& uses = array.array->uses;
    const bool device_writes = intersect(written_, array.array->objects) && !array.is_scratch;
    bool is_filled_first = false;
    for (const ArrayUse& use : uses) {
      if (use.item != nullptr || is_offloaded(*use.place.step)) continue;
      is_filled_first = (add_updates(array, use, device_writes) && &use == &uses.front()) || is_filled_first;
    }
    const bool comes_out = device_writes && (intersect(live_, array.array->objects) ||
                                             intersect(plan_.other_builds->named(), array.array->objects));
    const ArrayUse& first = uses.front();
    const auto is_output = [&](const ArrayUse& use) {
      return use.place != first.place || (use.item != nullptr && (use.item->action == Action::Copyout ||
                                                                  is_overwritten(analysis_, use.place, *use.item)));
    };
    if (first.item != nullptr && array.are_sections_alike && std::ranges::all_of(uses, is_output))
      is_filled_first = true;
    const bool needs_no_values = array.is_scratch || (is_filled_first && array.swapped.empty() &&
                                                      !plan_.other_builds->varies(plan_.root, plan_.steps) &&
                                                      comes_first(*array.array) && (!comes_out || !first.loop));
    for (size_t index = 0; index < array.names.size(); ++index)
      clauses_[(needs_no_values ? 0 : 1) + (comes_out ? 2 : 0)].push_back(array.section(index));
  }

  const HostAnalysis& analysis_;
  const RegionPlan& plan_;
  Objects written_ = analysis_.effects.objects_of(analysis_.effects_of(plan_.root, plan_.steps).on_device, true);
  Objects live_ = analysis_.live_after({&plan_.root, 1}, plan_.steps);
  std::map<const Step*, Updates> updates_;
  std::array<Sections, 4> clauses_;  ///< create, copyin, copyout and copy.
};

}  // namespace

ir::StatementEdit& StatementEdits::operator[](const Statement& statement) {
  ir::StatementEdit& edit =
      edits_.try_emplace(statement.step, statement.step->begin, statement.step->end).first->second;
  edit.needs_braces = edit.needs_braces || statement.needs_braces;
  return edit;
}

void StatementEdits::add(const StatementEdits& inner) {
  for (const auto& [step, more] : inner.edits_) {
    ir::StatementEdit& edit = (*this)[{step, true, more.needs_braces}];
    edit.before.insert(edit.before.end(), more.before.begin(), more.before.end());
    edit.after.insert(edit.after.begin(), more.after.begin(), more.after.end());
    if (!more.clause.empty()) edit.clause = more.clause;
    edit.narrowed.insert(edit.narrowed.end(), more.narrowed.begin(), more.narrowed.end());
  }
}

std::vector<ir::StatementEdit> StatementEdits::list() const {
  std::vector<ir::StatementEdit> all;
  all.reserve(edits_.size());
  for (const auto& [step, edit] : edits_) all.push_back(edit);
  std::ranges::sort(all, {}, [](const ir::StatementEdit& edit) {
    return std::tie(edit.begin.file.path(), edit.begin.line, edit.begin.column);
  });
  return all;
}

StatementEdits spell_region(const HostAnalysis& analysis, const RegionPlan& plan, std::vector<Obstacle>& remarks) {
  return Speller(analysis, plan).spell(remarks);
}

}  // namespace acctune::analysis
