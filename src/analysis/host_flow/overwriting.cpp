#include "analysis/host_flow/overwriting.h"

#include <algorithm>

namespace acctune::analysis {
namespace {

using host::Form;
using host::Kind;
using host::kNone;
using host::TermId;

/// A steady value plus multiples of loop counters.
struct Affine {
  Polynomial constant;
  std::map<TermId, Polynomial> strides;
};

Affine scaled(Affine affine, const Polynomial& factor) {
  affine.constant = affine.constant * factor;
  for (auto& [counter, stride] : affine.strides) stride = stride * factor;
  return affine;
}

Affine sum(Affine left, const Affine& right) {
  left.constant += right.constant;
  for (const auto& [counter, stride] : right.strides) left.strides[counter] += stride;
  return left;
}

std::optional<Affine> affine_of(const HostAnalysis& analysis, SteadyValues& values, Place place, TermId id) {
  if (id == kNone) return std::nullopt;
  if (const std::optional<Polynomial> steady = values.value(place, id)) return Affine{*steady};
  const host::Term& term = analysis.program.term(place.instance, id);
  if (term.form == Form::Counter) return Affine{{}, {{id, Polynomial(1)}}};
  std::optional<Affine> left = affine_of(analysis, values, place, term.first);
  if (term.form == Form::Convert && ir::size_of(term.type) == sizeof(size_t)) return left;
  const std::optional<Affine> right = affine_of(analysis, values, place, term.second);
  if (!left || !right) return std::nullopt;
  switch (term.form) {
    case Form::Add: return sum(*left, *right);
    case Form::Subtract: return sum(*left, scaled(*right, Polynomial(-1)));
    case Form::Element:
      return term.number != 0 ? std::optional(sum(*left, scaled(*right, Polynomial(term.number)))) : std::nullopt;
    case Form::Multiply:
      if (left->strides.empty()) return scaled(*right, left->constant);
      return right->strides.empty() ? std::optional(scaled(*left, right->constant)) : std::nullopt;
    default: return std::nullopt;
  }
}

/// Nothing if it leaves gaps.
std::optional<Stretch> stretch_of(const HostAnalysis& analysis, SteadyValues& values, Place place,
                                  const host::Access& access) {
  std::optional<Affine> address = affine_of(analysis, values, place, access.address);
  if (!address) return std::nullopt;
  Polynomial length(access.bytes);
  while (!address->strides.empty()) {
    const auto next = std::ranges::find(address->strides, length, [](const auto& entry) { return entry.second; });
    if (next == address->strides.end()) return std::nullopt;
    const host::Term& counter = analysis.program.term(place.instance, next->first);
    const std::optional<Polynomial> first = values.value(place, counter.first);
    const std::optional<Polynomial> last = values.value(place, counter.second);
    if (!first || !last) return std::nullopt;
    address->constant += *first * length;
    length = length * (*last - *first + 1);
    address->strides.erase(next);
  }
  return Stretch{address->constant, address->constant + length};
}

bool is_at_most(const Polynomial& left, const Polynomial& right) {
  return (right - left).as_constant().value_or(-1) >= 0;
}

bool reads(const HostAnalysis& analysis, const std::set<Touch>& touches, const Objects& objects) {
  std::set<Touch> read;
  std::ranges::copy_if(touches, std::inserter(read, read.end()),
                       [](const Touch& touch) { return touch.use != host::Use::Write; });
  return intersect(analysis.effects.objects_of(read), objects);
}

/// The first compute construct in the step that touches the objects, if it is sure to be reached.
const host::Step* first_user(const HostAnalysis& analysis, Place construct, const Objects& objects) {
  if (construct.step->kind == Kind::Compute) return construct.step;
  for (const host::Step& child : construct.step->children.front().children) {
    const Effects all = analysis.effects.whole({construct.instance, &child});
    const bool uses = intersect(analysis.effects.objects_of(all.on_device), objects);
    if (uses && child.kind == Kind::Compute) return &child;
    bool jumps = false;
    host::for_each_step(child,
                        [&](const host::Step& step) { jumps = jumps || step.jumps || step.kind == Kind::Label; });
    if (uses || jumps || all.barrier || intersect(analysis.effects.objects_of(all.on_host), objects)) break;
  }
  return nullptr;
}

}  // namespace

std::optional<Stretch> stretch_of(const HostAnalysis& analysis, SteadyValues& values, Place place,
                                  const host::Item& item) {
  const std::optional<Polynomial> base = values.value(place, item.base);
  if (!base) return std::nullopt;
  const host::Term& term = analysis.program.term(place.instance, item.base);
  if (item.is_whole && term.form == Form::Address) {
    const host::Variable& array = analysis.program.unit_of(place.instance).variables[term.number];
    return array.bytes != 0 ? std::optional(Stretch{*base, *base + array.bytes}) : std::nullopt;
  }
  if (item.bounds.empty() || item.stride == 0) return std::nullopt;
  const std::optional<Polynomial> lower = values.value(place, item.bounds[0]);
  const std::optional<Polynomial> length = values.value(place, item.bounds[1]);
  if (!lower || !length) return std::nullopt;
  return Stretch{*base + *lower * Polynomial(item.stride), *base + (*lower + *length) * Polynomial(item.stride)};
}

bool overwrites(const HostAnalysis& analysis, SteadyValues& values, Place place, const Objects& objects,
                const Stretch& stretch) {
  const Place code = place.step->kind == Kind::Compute ? Place{place.instance, &place.step->children.front()} : place;
  if (reads(analysis, analysis.effects.with_callees(code).on_host, objects)) return false;
  return std::ranges::any_of(code.step->accesses, [&](const host::Access& access) {
    if (access.use != host::Use::Write || !access.is_certain || access.bytes == 0 ||
        !intersect(analysis.pointers.objects(place.instance, access.address), objects))
      return false;
    const std::optional<Stretch> written = stretch_of(analysis, values, place, access);
    return written && is_at_most(written->begin, stretch.begin) && is_at_most(stretch.end, written->end);
  });
}

bool is_overwritten(const HostAnalysis& analysis, Place construct, const host::Item& item) {
  if (construct.step->is_irregular || item.is_scalar || !item.is_plain || !analysis.timeline.all().contains(construct))
    return false;
  const Objects objects = analysis.pointers.objects(construct.instance, item.base);
  const Place user{construct.instance, first_user(analysis, construct, objects)};
  if (user.step == nullptr || user.step->is_irregular || reads(analysis, analysis.effects.own(user).on_device, objects))
    return false;
  SteadyValues values(analysis, construct.instance, {construct.step, 1});
  const std::optional<Stretch> section = stretch_of(analysis, values, construct, item);
  return section && overwrites(analysis, values, user, objects, *section);
}

}  // namespace acctune::analysis
