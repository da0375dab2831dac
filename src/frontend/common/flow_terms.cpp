#include "frontend/common/flow_terms.h"

namespace acctune::frontend {

TermId FlowTerms::term(const host::Term& made) {
  const auto [entry, is_new] = terms_.try_emplace(made, static_cast<TermId>(summary.terms.size()));
  if (is_new) summary.terms.push_back(made);
  return entry->second;
}

TermId FlowTerms::allocation(TermId bytes) {
  return term({Form::Allocation, ir::Type::Pointer, bytes, kNone, allocations_++});
}

TermId FlowTerms::member(TermId record, std::int64_t offset) {
  return offset == 0 ? record : derived({Form::Member, ir::Type::Pointer, record, kNone, offset});
}

TermId FlowTerms::element(TermId pointer, TermId index, std::int64_t stride) {
  return derived({Form::Element, ir::Type::Pointer, pointer, index, stride});
}

TermId FlowTerms::either(TermId first, TermId second) {
  return first == kNone && second == kNone ? kNone : term({Form::Either, ir::Type::Void, first, second});
}

}  // namespace acctune::frontend
