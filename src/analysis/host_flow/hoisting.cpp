#include "analysis/host_flow/hoisting.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include <fmt/core.h>

#include "analysis/host_flow/existence.h"
#include "analysis/host_flow/fortran_names.h"
#include "analysis/host_flow/lengths.h"
#include "analysis/host_flow/swapped_pointers.h"

namespace acctune::analysis {
namespace {

using host::Action;
using host::Kind;
using host::Step;
using Verdict = std::optional<Obstacle>;

bool maps(const ArrayUse& use) {
  return use.item != nullptr && !use.is_inside_data && use.item->action != Action::Lookup;
}

/// Whether no input can make a length negative, of a section that lies inside its object with `slack` bytes after it.
bool has_valid_lengths(std::span<const Polynomial> bounds, std::int64_t slack) {
  const bool spans_object = slack == 0 && bounds[0].is_zero();
  return std::ranges::all_of(bounds.subspan(spans_object ? 2 : 1),
                             [](const Polynomial& bound) { return bound.as_constant().value_or(-1) >= 0; });
}

class Prover {
 public:
  Prover(const HostAnalysis& analysis, SteadyValues& values, InstanceId root, const Array& array)
      : analysis_(analysis), values_(values), root_(root), array_(array), result_{&array} {
    std::ranges::copy_if(array.uses, std::back_inserter(mappings_), maps);
  }

  std::variant<Hoisted, Obstacle> prove() && {
    for (Verdict (Prover::*check)() :
         {&Prover::check_objects, &Prover::check_absence, &Prover::check_items, &Prover::check_host_uses,
          &Prover::find_names, &Prover::check_swapped_uses, &Prover::find_section}) {
      if (const Verdict obstacle = (this->*check)()) return *obstacle;
    }
    return std::move(result_);
  }

 private:
  Obstacle at_first(std::string reason) const { return {mappings_.front().place.step->begin, std::move(reason)}; }
  bool is_touched(const std::set<Touch>& touches, bool only_changed) const {
    return intersect(effects_.objects_of(touches, only_changed), array_.objects);
  }

  Verdict check_objects() {
    for (const ArrayUse& use : mappings_) {
      for (const Location& location : analysis_.pointers.locations(use.place.instance, use.item->base)) {
        if (location.object == kOutside ||
            (analysis_.pointers[location.object].has_escaped && analysis_.program.is_open()))
          return Obstacle{use.place.step->begin, "code that cannot be seen into may reach the data"};
        if (location.offset != 0)
          return Obstacle{use.place.step->begin, "the pointer may lead into the middle of an array"};
      }
    }
    return std::nullopt;
  }

  /// Were it present already, the inner clauses would move nothing, but the new updates would.
  Verdict check_absence() {
    for (const auto& [place, timing] : analysis_.timeline.all()) {
      const auto ends = [&](const Touch& touch) {
        return touch.use == host::Use::End && array_.objects.contains(touch.location.object);
      };
      // A vector that grows frees its elements, but has others afterwards.
      const bool matters = timing.own.begin <= values_.period().end &&
                           (place.step->throws.empty() || timing.own.end >= values_.period().begin);
      if (matters && std::ranges::any_of(effects_.own(place).on_host, ends))
        return Obstacle{place.step->begin, "the data may be freed here"};
      for (const host::Item& item : place.step->items) {
        const bool may_hold = item.action == Action::Other || !timing.is_known() ||
                              (timing.whole.contains(values_.period()) && timing.whole != values_.period());
        if (may_hold && intersect(analysis_.pointers.objects(place.instance, item.base), array_.objects))
          return Obstacle{place.step->begin, "the program may map or update the data itself here"};
      }
    }
    return std::nullopt;
  }

  /// Whether the device writes the array inside the construct only through pointers that the construct copies out.
  bool writes_only_outputs(Place construct) const {
    const Effects inside = effects_.whole(construct);
    const auto is_harmless = [&](const host::Access& access) {
      host::TermId base = access.address;
      if (access.use != host::Use::Write ||
          !intersect(analysis_.pointers.objects(construct.instance, base), array_.objects))
        return true;
      const auto& terms = analysis_.program.unit_of(construct.instance).terms;
      while (terms[base].form == host::Form::Element) base = terms[base].first;
      const bool is_variable =
          terms[base].form == host::Form::Load && terms[terms[base].first].form == host::Form::Address;
      return is_variable && !effects_.may_change(inside.on_host, construct.instance, terms[base]) &&
             !effects_.may_change(inside.on_device, construct.instance, terms[base]) &&
             std::ranges::any_of(construct.step->items, [&](const host::Item& item) {
               return item.base == base && (item.action == Action::Copy || item.action == Action::Copyout);
             });
    };
    bool are_harmless = true;
    effects_.for_each_place(construct, [&](Place place) {
      if (!is_touched(effects_.own(place).on_device, true)) return;
      const Step& code = place.step->children.front();
      are_harmless = are_harmless && place.instance == construct.instance && code.calls.empty() &&
                     std::ranges::all_of(code.accesses, is_harmless);
    });
    return are_harmless;
  }

  Verdict check_items() {
    result_.is_scratch = std::ranges::all_of(array_.uses, [](const ArrayUse& use) {
      return use.item != nullptr && (!maps(use) || use.item->action == Action::Create);
    });
    for (const ArrayUse& use : array_.uses) {
      if (use.item == nullptr) continue;
      const Position& here = use.place.step->begin;
      if (use.place.step->is_irregular) return Obstacle{here, "the directive has an async, wait, if or self clause"};
      if (!maps(use)) continue;
      if (!use.item->is_plain || use.item->is_scalar) return Obstacle{here, "the data holds pointers"};
      const bool discards = use.item->action == Action::Copyin || use.item->action == Action::Create;
      if (discards && !result_.is_scratch && !writes_only_outputs(use.place))
        return Obstacle{here, "the device may write the data, and this clause discards what it writes"};
    }
    return std::nullopt;
  }

  Verdict check_host_uses() {
    for (const ArrayUse& use : array_.uses) {
      if (use.item != nullptr) continue;
      const Step& step = *use.place.step;
      if (use.is_inside_data) return Obstacle{step.begin, "the host uses its own copy while the data is present"};
      if (use.statement.step != &step || !use.statement.can_be_preceded)
        return Obstacle{step.begin, "the host uses the data where no update directive can stand"};
      const Effects all = effects_.with_callees(use.place);
      if (all.has_directive && !step.calls.empty())
        return Obstacle{step.begin, "one statement both uses the data and calls a function with directives"};
      if (is_touched(all.on_host, true) && (step.kind != Kind::Plain || step.jumps))
        return Obstacle{step.begin, "the host writes the data where no update directive can follow"};
    }
    return std::nullopt;
  }

  /// All of the array is taken, so every region must come to it by the same name.
  Verdict find_fortran_name() {
    for (const ArrayUse& use : mappings_) {
      const std::optional<std::string> name = fortran_name(analysis_, root_, use.place, *use.item);
      if (!name) return Obstacle{use.place.step->begin, "the data has no name outside the statements"};
      if (!values_.value(use.place, use.item->base))
        return Obstacle{use.place.step->begin, "the array may be another one from one region to the next"};
      if (!result_.names.empty() && result_.names[0] != *name)
        return Obstacle{use.place.step->begin, "two names may or may not lead to the same data"};
      result_.names = {*name};
      result_.stride = use.item->stride;
    }
    result_.is_whole = true;
    result_.are_sections_alike = std::ranges::all_of(mappings_, [](const ArrayUse& use) { return use.item->is_whole; });
    return std::nullopt;
  }

  Verdict find_names() {
    const auto is_in_fortran = [&](const ArrayUse& use) { return is_fortran(analysis_, use.place.instance); };
    if (is_fortran(analysis_, root_) || std::ranges::any_of(mappings_, is_in_fortran)) return find_fortran_name();
    std::optional<Polynomial> pointer;
    for (const ArrayUse& use : mappings_) {
      const std::optional<Polynomial> own = values_.value(use.place, use.item->base);
      if (!own) return find_swapped_names();
      if (pointer && own != pointer)
        return Obstacle{use.place.step->begin, "two pointers may or may not lead to the same data"};
      pointer = own;
      const auto name = values_.spell(use.place, use.item->base_text, {&use.item->base, 1});
      if (result_.names.empty() && name && fits_a_clause(*name)) result_.names = {*name};
    }
    return result_.names.empty() ? Verdict(at_first("the data has no name outside the statements")) : std::nullopt;
  }

  Verdict find_swapped_names() {
    SwappedPointers pointers(analysis_, values_, root_);
    for (const ArrayUse& use : mappings_) {
      if (!pointers.add(use.place, use.item->base, use.item->base_text))
        return Obstacle{use.place.step->begin, "the pointer may change between one region and the next"};
    }
    result_.swapped = pointers.held_before();
    result_.names.clear();
    for (const auto& [cell, name] : result_.swapped) result_.names.push_back(name);
    if (result_.names.empty() || !std::ranges::all_of(result_.names, fits_a_clause))
      return at_first("the data has no name outside the statements");
    return std::nullopt;
  }

  /// An update reaches only the arrays that the swapped pointers lead to just then.
  Verdict check_swapped_uses() {
    for (const ArrayUse& use : array_.uses) {
      if (use.item != nullptr || result_.swapped.empty()) continue;
      const SteadyValues statement(analysis_, root_, {use.place.step, 1});
      const Effects during = effects_.with_callees(use.place);
      const auto is_changed = [&](const Location& cell) {
        return std::ranges::any_of(during.on_host, [&](const Touch& touch) {
          return touch.use != host::Use::Read && effects_.may_overlap(touch, {cell, sizeof(void*)});
        });
      };
      bool is_named = std::ranges::none_of(std::views::keys(result_.swapped), is_changed);
      effects_.for_each_own_place(use.place, [&](Place place) {
        for (const host::Access& access : place.step->accesses) {
          if (!intersect(analysis_.pointers.objects(place.instance, access.address), array_.objects)) continue;
          const std::optional<Location> holder = holder_of(analysis_, statement, place, access.address);
          is_named = is_named && holder && result_.swapped.contains(*holder);
        }
      });
      if (!is_named)
        return Obstacle{use.place.step->begin,
                        "the host may use the data through another pointer than those that are swapped"};
    }
    return std::nullopt;
  }

  /// Whether its pointers are set even if no region is reached, as they might not be for an optional array.
  bool are_pointers_set(const ArrayUse& use) const {
    const bool is_always_used = std::ranges::any_of(mappings_, std::not_fn(&ArrayUse::is_conditional));
    Existence existence(analysis_, values_, is_always_used);
    return existence.is_set(use.place, use.item->base) &&
           std::ranges::all_of(std::views::keys(result_.swapped),
                               [&](const Location& cell) { return existence.holds_pointer(cell, values_.period()); }) &&
           std::ranges::all_of(use.item->bounds,
                               [&](host::TermId bound) { return existence.can_read(use.place, bound); });
  }

  std::optional<std::vector<Polynomial>> bounds_of(const ArrayUse& use) {
    std::vector<Polynomial> bounds;
    for (const host::TermId bound : use.item->bounds) {
      const std::optional<Polynomial> value = values_.value(use.place, bound);
      if (!value) return std::nullopt;
      bounds.push_back(*value);
    }
    return bounds.empty() ? std::nullopt : std::optional(bounds);
  }

  /// The bytes of every object after a section that begins at a constant; nothing if it may not lie inside them.
  std::optional<std::int64_t> slack_after(const ArrayUse& use, std::span<const Polynomial> bounds) {
    if (bounds[0].as_constant().value_or(-1) < 0 || use.item->stride == 0) return std::nullopt;
    std::int64_t most = 0;
    for (const ObjectId object : array_.objects) {
      const host::Variable* variable = analysis_.pointers[object].variable;
      const std::optional<Polynomial> size =
          variable != nullptr ? Polynomial(variable->bytes) : values_.size_of(object);
      const std::int64_t slack =
          size ? (*size - (bounds[0] + bounds[1]) * Polynomial(use.item->stride)).as_constant().value_or(-1) : -1;
      if (slack < 0) return std::nullopt;
      most = std::max(most, slack);
    }
    return most;
  }

  bool are_sections_alike() {
    const ArrayUse& first = mappings_.front();
    return std::ranges::all_of(mappings_, [&](const ArrayUse& use) {
      return use.item->is_whole
                 ? first.item->is_whole
                 : bounds_of(use) && bounds_of(use) == bounds_of(first) && use.item->stride == first.item->stride;
    });
  }

  static bool is_vague(const ArrayUse& use) {
    return use.item != nullptr && !use.is_inside_data && use.item->action == Action::Lookup;
  }

  /// Whether the use is sure to be reached, with the pointer that the region names, once the statements have begun.
  bool is_reached(const ArrayUse& use) const {
    return !use.is_conditional && !use.loop && result_.swapped.empty() &&
           !analysis_.timeline.may_stop({values_.period().begin, analysis_.timeline[use.place].own.begin - 1});
  }

  /// All of the object, in the words of a section that leaves out a constant number of its elements; or else empty.
  std::string widened(const std::string& subscripts, std::span<const Polynomial> bounds, std::int64_t slack) const {
    const size_t colon = subscripts.find(':');
    if (array_.objects.size() != 1 || bounds.size() != 2 || slack % result_.stride != 0 || colon == std::string::npos ||
        colon != subscripts.rfind(':'))
      return {};
    return fmt::format("[0:({}) + {}]", subscripts.substr(colon + 1, subscripts.size() - colon - 2),
                       bounds[0].as_constant().value_or(0) + (slack / result_.stride));
  }

  /// A section must exist even if no region inside is reached, and must hold all of theirs.
  Verdict find_section() {
    if (is_fortran(analysis_, root_)) return std::nullopt;
    result_.are_sections_alike = are_sections_alike();
    result_.is_single =
        array_.objects.size() == 1 && values_.is_single(*array_.objects.begin()) && result_.swapped.empty();
    bool exists = false;
    std::string whole;
    for (const ArrayUse& use : mappings_) {
      result_.stride = use.item->stride;
      const std::optional<std::vector<Polynomial>> bounds = bounds_of(use);
      const std::optional<std::string> text =
          bounds ? values_.spell(use.place, use.item->subscripts, use.item->bounds) : std::nullopt;
      const std::optional<std::int64_t> slack =
          text && are_pointers_set(use) ? slack_after(use, *bounds) : std::nullopt;
      result_.stretch = stretch_of(analysis_, values_, use.place, *use.item);
      const bool is_array = use.item->is_whole && result_.swapped.empty() && use.item->base_text == result_.names[0] &&
                            use.item->base_text.find_first_of(".>[") == std::string::npos;
      if (is_array || (slack == 0 && bounds->size() == 2 && bounds->front().is_zero())) {
        result_.subscripts = is_array ? "" : *text;
        result_.is_whole = true;
        return std::nullopt;
      }
      if (!text) continue;
      result_.subscripts = *text;
      exists = exists || (slack && has_valid_lengths(*bounds, *slack)) || is_reached(use);
      if (slack && whole.empty()) whole = widened(*text, *bounds, *slack);
    }
    return exists && is_section_known() ? std::nullopt : find_whole(whole);
  }

  bool is_section_known() const {
    return result_.are_sections_alike && !result_.subscripts.empty() && std::ranges::none_of(array_.uses, is_vague);
  }

  /// `widened_section` serves if no limit of a loop spells the object's length.
  Verdict find_whole(const std::string& widened_section) {
    if (take_whole_object()) return std::nullopt;
    if (!is_section_known()) return at_first("no one section is known to hold all that the regions use");
    if (widened_section.empty()) return at_first("the section is not known to exist when the region is not reached");
    take_whole(widened_section);
    return std::nullopt;
  }

  /// For pointers that no clause gives a section, and for sections that differ.
  bool take_whole_object() {
    const std::int64_t stride = mappings_.front().item->stride;
    const auto fits = [&](const ArrayUse& use) { return use.item->stride == stride && are_pointers_set(use); };
    if (stride == 0 || !std::ranges::all_of(mappings_, fits)) return false;
    const host::Variable* array = analysis_.pointers[*array_.objects.begin()].variable;
    const bool is_named = result_.is_single && array != nullptr && array->name == result_.names[0];
    const std::optional<std::string> length = is_named ? "" : spell_length(analysis_, values_, array_, stride);
    if (!length) return false;
    take_whole(is_named ? "" : "[0:" + *length + ']');
    return true;
  }

  void take_whole(std::string subscripts) {
    result_.subscripts = std::move(subscripts);
    result_.stretch.reset();
    result_.is_whole = true;
    result_.are_sections_alike = false;
  }

  const HostAnalysis& analysis_;
  const EffectTable& effects_ = analysis_.effects;
  SteadyValues& values_;
  InstanceId root_;
  const Array& array_;
  std::vector<ArrayUse> mappings_;
  Hoisted result_;
};

}  // namespace

bool fits_a_clause(const std::string& name) {
  for (size_t at = name.find('-'); at != std::string::npos; at = name.find('-', at + 1))
    if (name[at + 1] != '>') return false;
  return !name.empty() && name.find_first_of("(&*+?, ") == std::string::npos;
}

bool is_worth_hoisting(const Array& array) {
  std::set<Place> places;
  for (const ArrayUse& use : array.uses) {
    if (!maps(use)) continue;
    if (use.loop) return true;
    places.insert(use.place);
  }
  return places.size() > 1;
}

std::variant<Hoisted, Obstacle> hoist(const HostAnalysis& analysis, SteadyValues& values, InstanceId root,
                                      const Array& array) {
  return Prover(analysis, values, root, array).prove();
}

}  // namespace acctune::analysis
