#include "frontend/common/flow_directives.h"

#include <algorithm>
#include <array>

namespace acctune::frontend {

using directive::ClauseKind;
using host::Action;

std::optional<Action> flow_action(directive::Kind construct, const directive::Clause& clause) {
  const bool is_structured = construct == directive::Kind::Data || directive::is_compute(construct);
  if (!is_structured || clause.zero) return Action::Other;
  switch (clause.kind) {
    case ClauseKind::Copy: return Action::Copy;
    case ClauseKind::Copyin: return Action::Copyin;
    case ClauseKind::Copyout: return Action::Copyout;
    case ClauseKind::Create: return Action::Create;
    case ClauseKind::Present: return Action::Lookup;
    case ClauseKind::Private:
    case ClauseKind::Firstprivate:
    case ClauseKind::Reduction: return std::nullopt;
    default: return Action::Other;
  }
}

bool is_irregular(const directive::Directive& directive) {
  using enum ClauseKind;
  return std::ranges::any_of(std::array{Async, Wait, If, Self, Deviceptr},
                             [&](ClauseKind kind) { return directive.has(kind); });
}

void add_pointed_to_items(FlowTerms& terms, host::Step& step) {
  constexpr int kDeepest = 3;
  const Action action = step.items.back().action == Action::Other ? Action::Other : Action::Lookup;
  for (int depth = 0; depth < kDeepest; ++depth) {
    const TermId inner = terms.load(terms.somewhere(step.items.back().base));
    step.items.push_back({.action = action, .base = inner, .is_implied = true});
  }
}

}  // namespace acctune::frontend
