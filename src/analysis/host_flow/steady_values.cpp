#include "analysis/host_flow/steady_values.h"

#include <algorithm>
#include <cctype>

#include "analysis/host_flow/existence.h"
#include "analysis/host_flow/other_builds.h"
#include "support/text.h"

namespace acctune::analysis {
namespace {

using host::Form;
using host::kNone;
using host::TermId;

constexpr int kDeepest = 24;

void collect_variables(const host::Summary& unit, TermId id, std::set<int>& variables) {
  if (id == kNone) return;
  const host::Term& term = unit.terms[id];
  if (term.form == Form::Address) variables.insert(static_cast<int>(term.number));
  collect_variables(unit, term.first, variables);
  collect_variables(unit, term.second, variables);
}

/// Whether it needs no parentheses as an operand: a name, a number, or members of a name.
bool is_primary(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("->")) {
      ++at;
    } else if (!is_name_letter(text[at]) && text[at] != '.') {
      return false;
    }
  }
  return true;
}

/// Adds `replacement` in place of a name that `rest` follows.
void substitute(std::string& spelt, const std::string& replacement, std::string_view& rest) {
  const bool is_whole_bound = (spelt.empty() || spelt.ends_with('[') || spelt.ends_with(':')) &&
                              (rest.empty() || rest.starts_with(']') || rest.starts_with(':')) &&
                              replacement.find('?') == std::string::npos;
  if (rest.starts_with("->") && replacement.starts_with('&') && is_primary(replacement.substr(1))) {
    spelt += replacement.substr(1) + '.';
    rest.remove_prefix(2);
  } else {
    spelt += is_whole_bound || is_primary(replacement) ? replacement : '(' + replacement + ')';
  }
}

}  // namespace

SteadyValues::SteadyValues(const HostAnalysis& analysis, InstanceId root, std::span<const host::Step> steps)
    : analysis_(analysis),
      root_(root),
      begin_(steps.front().begin),
      end_(steps.back().end),
      period_{analysis.timeline[{root, &steps.front()}].whole.begin,
              analysis.timeline[{root, &steps.back()}].whole.end},
      loop_(analysis.timeline[{root, &steps.back()}].loop) {
  const host::Function& function = *analysis.program[root].function;
  for (const int local : function.locals) {
    const Position& declared = analysis.program.unit_of(root).variables[local].position;
    const Position& first = steps.front().begin;
    if (declared.file != first.file || std::pair(declared.line, declared.column) >= std::pair(first.line, first.column))
      declared_inside_.insert(local);
  }
}

std::optional<Place> SteadyValues::allocating_step(ObjectId object) const {
  const Object& made = analysis_.pointers[object];
  if (made.allocation == kNone) return std::nullopt;
  for (const auto& [place, timing] : analysis_.timeline.all()) {
    const auto holds = [&](TermId id) {
      while (id != kNone && id != made.allocation) id = analysis_.program.term(place.instance, id).first;
      return id != kNone;
    };
    if (place.instance == made.instance && std::ranges::any_of(place.step->flows, holds, &host::Flow::value))
      return place;
  }
  return std::nullopt;
}

/// One that stands for a single place in memory, and not for the same member of many records.
std::optional<Location> SteadyValues::only_location(InstanceId instance, TermId address) const {
  const Locations locations = analysis_.pointers.locations(instance, address);
  if (locations.size() != 1 || locations.begin()->offset == kAnyOffset || locations.begin()->object == kOutside)
    return std::nullopt;
  return is_single(locations.begin()->object) ? std::optional(*locations.begin()) : std::nullopt;
}

bool SteadyValues::is_single(ObjectId id) const {
  const Object& object = analysis_.pointers[id];
  if (object.instance != kNone && analysis_.program[object.instance].is_shared) return false;
  if (object.variable != nullptr) return true;
  const std::optional<Place> made = allocating_step(id);
  return made && !analysis_.timeline[*made].loop;
}

bool SteadyValues::is_made_inside(ObjectId id) const {
  const Object& object = analysis_.pointers[id];
  if (object.variable == nullptr || object.instance == kNone) return false;
  if (object.instance == root_)
    return is_declared_inside(static_cast<int>(object.variable - analysis_.program.unit_of(root_).variables.data()));
  return period_.contains(
      analysis_.timeline[{object.instance, &analysis_.program[object.instance].function->body}].whole);
}

std::optional<SteadyValues::Source> SteadyValues::argument_of(ObjectId object) const {
  const InstanceId instance = analysis_.pointers[object].instance;
  if (instance == kNone) return std::nullopt;
  const Instance& owner = analysis_.program[instance];
  const std::vector<int>& parameters = owner.function->parameters;
  const size_t index =
      std::ranges::find(parameters, object, [&](int id) { return analysis_.pointers.variable(instance, id); }) -
      parameters.begin();
  if (index == parameters.size() || owner.call == nullptr || owner.is_shared || index >= owner.call->arguments.size())
    return std::nullopt;
  return Source{{owner.caller, owner.calling_step}, owner.call->arguments[index], owner.call->texts[index]};
}

std::optional<SteadyValues::Source> SteadyValues::source_of(const Touch& touch) const {
  const Object& object = analysis_.pointers[touch.location.object];
  // A global has a value before its first assignment.
  if (object.instance == kNone) return std::nullopt;
  const std::vector<Place>& writers = analysis_.writers_of(touch);
  const std::vector<int>& parameters = analysis_.program[object.instance].function->parameters;
  const auto is_it = [&](int id) { return analysis_.pointers.variable(object.instance, id) == touch.location.object; };
  if (std::ranges::any_of(parameters, is_it))
    return writers.empty() ? argument_of(touch.location.object) : std::nullopt;
  return writers.size() == 1 ? source_in(writers.front(), touch) : std::nullopt;
}

std::optional<SteadyValues::Source> SteadyValues::last_source(const Touch& touch, Place reader) const {
  const Timeline& timeline = analysis_.timeline;
  const std::vector<Place>& writers = analysis_.writers_of(touch);
  const auto last = std::ranges::max_element(writers, {}, [&](Place writer) { return timeline[writer].own.end; });
  if (last == writers.end() || timeline[*last].loop || !timeline.precedes(*last, timeline[reader].own) ||
      !surely_writes(analysis_, *last, touch.location, touch.bytes))
    return std::nullopt;
  return source_in(*last, touch);
}

std::optional<SteadyValues::Source> SteadyValues::source_in(Place writer, const Touch& touch) const {
  std::vector<const host::Flow*> flows;
  for (const host::Flow& flow : writer.step->flows)
    if (analysis_.pointers.locations(writer.instance, flow.address).contains(touch.location)) flows.push_back(&flow);
  if (flows.size() != 1 || writer.step->repeats || only_location(writer.instance, flows[0]->address) != touch.location)
    return std::nullopt;
  return Source{writer, flows[0]->value, flows[0]->text};
}

std::optional<Polynomial> SteadyValues::loaded(Place place, const host::Term& load) {
  const std::optional<Location> location = only_location(place.instance, load.first);
  if (!location || load.type == ir::Type::Void) return std::nullopt;
  const Touch touch{*location, ir::size_of(load.type)};
  // What the statements assign has no value yet where a directive in front of them would name it.
  std::optional<Source> source = source_of(touch);
  if (!source) source = last_source(touch, place);
  if (source && (is_made_inside(location->object) || analysis_.timeline[source->place].own.begin < period_.begin)) {
    if (std::optional<Polynomial> given = value(source->place, source->term)) return given;
  }
  const Timing& timing = analysis_.timeline[place];
  Period steady = period_;
  if (!period_.contains(timing.own)) {
    // What the step itself writes, such as n in `int n = f(), *a = malloc(n)`, is a change like any other.
    steady = {std::min(timing.loop.value_or(timing.own).begin, loop_.value_or(period_).begin),
              loop_.value_or(period_).end};
    if (timing.own.begin > period_.end) return std::nullopt;
  }
  const Object& object = analysis_.pointers[location->object];
  // A parameter gets a new value at each call, which is no write.
  const bool is_renewed = object.variable != nullptr && object.instance != kNone &&
                          ((object.instance != root_ && is_made_inside(location->object)) ||
                           (timing.loop && !period_.contains(timing.own)));
  const auto is_during = [&](Place writer) { return analysis_.timeline[writer].own.overlaps(steady); };
  if (is_renewed || std::ranges::any_of(analysis_.writers_of(touch), is_during)) return std::nullopt;
  return Polynomial::of(atoms_.try_emplace({*location, true}, atoms_.size()).first->second);
}

std::optional<Polynomial> SteadyValues::value(Place place, TermId id) {
  if (id == kNone || depth_ > kDeepest || !analysis_.timeline.all().contains(place)) return std::nullopt;
  const host::Term& term = analysis_.program.term(place.instance, id);
  if (term.form == Form::Constant) return Polynomial(term.number);
  if (term.form == Form::Address || term.form == Form::Member) {
    const std::optional<Location> location = only_location(place.instance, id);
    return location ? std::optional(Polynomial::of(atoms_.try_emplace({*location, false}, atoms_.size()).first->second))
                    : std::nullopt;
  }
  ++depth_;
  std::optional<Polynomial> left = term.form == Form::Load ? loaded(place, term) : value(place, term.first);
  const std::optional<Polynomial> right = value(place, term.second);
  --depth_;
  if (term.form == Form::Load || (term.form == Form::Convert && ir::size_of(term.type) == sizeof(size_t))) return left;
  if (!left || !right) return std::nullopt;
  switch (term.form) {
    case Form::Add: return *left + *right;
    case Form::Subtract: return *left - *right;
    case Form::Multiply: return *left * *right;
    default: return std::nullopt;
  }
}

std::optional<Polynomial> SteadyValues::size_of(ObjectId object) {
  const std::optional<Place> made = allocating_step(object);
  return made ? value(*made, analysis_.program.term(made->instance, analysis_.pointers[object].allocation).first)
              : std::nullopt;
}

bool SteadyValues::is_unambiguous(const host::Variable& variable) const {
  const host::Summary& unit = analysis_.program.unit_of(root_);
  return std::ranges::none_of(analysis_.program[root_].function->locals, [&](int local) {
    const host::Variable& other = unit.variables[local];
    return &other != &variable && other.name == variable.name;
  });
}

bool SteadyValues::is_in_scope(InstanceId instance, std::string_view word, bool is_qualified) const {
  const host::Function& function = *analysis_.program[root_].function;
  return std::ranges::all_of(analysis_.program.unit_of(root_).names, [&](const host::Name& name) {
    if (name.text != word) return true;
    if (instance == root_) return !lies_between(name.position, begin_, end_);
    return !name.is_local && name.token <= function.first_token &&
           (is_qualified || function.scope.starts_with(name.scope));
  });
}

std::optional<std::string> SteadyValues::spell_variable(Place place, int variable, bool is_factor) const {
  const host::Variable& named = analysis_.program.unit_of(place.instance).variables[variable];
  const bool is_global = named.storage != host::Storage::Automatic;
  const bool is_visible = is_global ? analysis_.program[place.instance].unit == analysis_.program[root_].unit
                                    : place.instance == root_ && !is_declared_inside(variable);
  if (is_visible) return is_unambiguous(named) ? std::optional(named.name) : std::nullopt;
  const std::optional<Source> source = source_of({{analysis_.pointers.variable(place.instance, variable), 0}});
  if (!source || source->text.empty() || source->term == kNone || source->place == place) return std::nullopt;
  std::optional<std::string> text = spell(source->place, source->text, {&source->term, 1}, is_factor);
  // A product of the narrower values could overflow.
  const ir::Type given = analysis_.program.term(source->place.instance, source->term).type;
  if (text && is_factor && named.bytes == sizeof(long) && (given == ir::Type::Int32 || given == ir::Type::UInt32))
    text = "(long)" + (is_primary(*text) ? *text : '(' + *text + ')');
  return text;
}

std::optional<std::string> SteadyValues::spell(Place place, const std::string& text, std::span<const TermId> terms,
                                               bool is_factor) const {
  is_factor = is_factor || text.find('*') != std::string::npos;
  const host::Summary& unit = analysis_.program.unit_of(place.instance);
  std::set<int> unnamed;
  for (const TermId term : terms) collect_variables(unit, term, unnamed);
  const std::vector<int>& locals = analysis_.program[place.instance].function->locals;
  // The terms do not show a local constant, since its value is known.
  std::vector<int> nameable(unnamed.begin(), unnamed.end());
  nameable.insert(nameable.end(), locals.begin(), locals.end());
  std::string spelt;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = std::max<size_t>(std::ranges::find_if_not(rest, is_name_letter) - rest.begin(), 1);
    const std::string_view word = rest.substr(0, length);
    rest.remove_prefix(length);
    const bool is_name =
        is_name_letter(word[0]) && std::isdigit(word[0]) == 0 && !spelt.ends_with('.') && !spelt.ends_with("->");
    const auto named =
        std::ranges::find_if(nameable, [&](int id) { return is_name && unit.variables[id].name == word; });
    const bool is_automatic = named != nameable.end() && unit.variables[*named].storage == host::Storage::Automatic;
    if (is_name && !is_automatic && !is_in_scope(place.instance, word, spelt.ends_with("::"))) return std::nullopt;
    if (named != nameable.end()) {
      const std::optional<std::string> replacement = spell_variable(place, *named, is_factor);
      if (!replacement) return std::nullopt;
      unnamed.erase(*named);
      substitute(spelt, *replacement, rest);
      continue;
    }
    // A macro or a constant of another file may be something else here.
    if (is_name && (&unit != &analysis_.program.unit_of(root_) || !is_unambiguous({.name = std::string(word)})))
      return std::nullopt;
    spelt += word;
  }
  // A macro or an implied `this` hides these, which matters unless the text stays in its own function.
  const bool stays = place.instance == root_ && std::ranges::none_of(unnamed, [&](int id) {
                       return is_declared_inside(id) && unit.variables[id].name != "this";
                     });
  return unnamed.empty() || stays ? std::optional(spelt) : std::nullopt;
}

}  // namespace acctune::analysis
