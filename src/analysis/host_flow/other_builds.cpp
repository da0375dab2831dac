#include "analysis/host_flow/other_builds.h"

#include <algorithm>
#include <utility>

namespace acctune::analysis {
namespace {

/// Adds the object, and all that its pointers lead to at any remove.
void add_reachable(const PointsTo& pointers, ObjectId object, Objects& reached) {
  if (object == kOutside || !reached.insert(object)) return;
  for (const auto& [offset, targets] : pointers[object].cells)
    for (const Location& target : targets) add_reachable(pointers, target.object, reached);
}

}  // namespace

OtherBuilds::OtherBuilds(const HostAnalysis& analysis) : analysis_(analysis) {
  for (InstanceId id = 0; std::cmp_less(id, analysis.program.instances().size()); ++id) {
    for (const host::Variant& variant : analysis.program[id].function->variants) {
      if (variant.is_fixed) continue;
      Text& text = texts_.emplace_back(id, &variant);
      for (const int variable : variant.variables)
        add_reachable(analysis.pointers, analysis.pointers.variable(id, variable), text.named);
      named_.merge(text.named);
    }
  }
}

bool OtherBuilds::is_during(const Text& text, InstanceId root, std::span<const host::Step> steps) const {
  if (text.instance == root) return lies_between(text.variant->begin, steps.front().begin, steps.back().end);
  bool is_called = false;
  const auto note = [&](Place place) { is_called = is_called || place.instance == text.instance; };
  const Instance& instance = analysis_.program[text.instance];
  const auto body = analysis_.timeline.all().find({text.instance, &instance.function->body});
  const auto first = analysis_.timeline.all().find({root, &steps.front()});
  const auto end = analysis_.timeline.all().end();
  if (body != end && first != end && body->second.is_known() && first->second.is_known())
    return Period{first->second.whole.begin, analysis_.timeline[{root, &steps.back()}].whole.end}.contains(
        body->second.whole);
  // The timeline has neither recursive functions nor those that a device calls.
  const auto visit = [&](Place place) {
    note(place);
    if (place.step->kind == host::Kind::Compute)
      analysis_.effects.for_each_place({place.instance, &place.step->children.front()}, note);
  };
  for (const host::Step& step : steps) analysis_.effects.for_each_place({root, &step}, visit);
  return is_called;
}

std::optional<Obstacle> OtherBuilds::unseen_use(InstanceId root, std::span<const host::Step> steps,
                                                const Objects& objects) const {
  for (const Text& text : texts_) {
    const bool uses = intersect(text.named, objects);
    if ((uses || (text.variant->jumps && text.instance == root)) && is_during(text, root, steps))
      return Obstacle{text.variant->begin, uses ? "a build with other macros may use the data here"
                                                : "a build with other macros may jump from here"};
  }
  return std::nullopt;
}

bool OtherBuilds::varies(InstanceId root, std::span<const host::Step> steps) const {
  // Text that is left out, names no variable and does not jump can change nothing.
  return std::ranges::any_of(texts_, [&](const Text& text) {
    return (text.variant->is_compiled || text.variant->jumps || !text.named.empty()) && is_during(text, root, steps);
  });
}

std::optional<Obstacle> conditional_between(const host::Function& function, const Position& begin, const Position& end,
                                            bool with_braces) {
  for (const host::Variant& variant : function.variants) {
    if (variant.is_compiled && (with_braces || !variant.is_fixed) &&
        lies_between(begin, variant.begin, variant.end) != lies_between(end, variant.begin, variant.end))
      return Obstacle{variant.begin, "the directives would stand on different sides of a preprocessor conditional"};
  }
  return std::nullopt;
}

bool lies_between(const Position& position, const Position& begin, const Position& end) {
  const auto place = [](const Position& any) { return std::pair(any.line, any.column); };
  return position.file == begin.file && place(begin) <= place(position) && place(position) <= place(end);
}

}  // namespace acctune::analysis
