// The terms of a host summary, while it is filled.
#pragma once

#include <map>

#include "ir/host_flow.h"

namespace acctune::frontend {

namespace host = ir::host;
using host::Form;
using host::kNone;
using host::TermId;

/// Stored plans are found by a hash of the terms, so the two places where the languages differ must stay.
class FlowTerms {
 public:
  explicit FlowTerms(ir::Language language) : is_fortran_(language == ir::Language::Fortran) {}

  /// Equal terms have one number.
  TermId term(const host::Term& made);
  const host::Term& operator[](TermId id) const { return summary.terms[id]; }
  TermId constant(std::int64_t number) { return term({Form::Constant, ir::Type::Int64, kNone, kNone, number}); }
  TermId address(int variable) { return term({Form::Address, ir::Type::Pointer, kNone, kNone, variable}); }
  TermId foreign() { return term({Form::Foreign, is_fortran_ ? ir::Type::Void : ir::Type::Pointer}); }
  TermId allocation(TermId bytes = kNone);
  TermId either(TermId first, TermId second);

  /// In Fortran, these give kNone for an address that is kNone.
  TermId load(TermId from, ir::Type type = ir::Type::Pointer) { return derived({Form::Load, type, from}); }
  TermId member(TermId record, std::int64_t offset);
  TermId element(TermId pointer, TermId index, std::int64_t stride);
  /// Some place in the object that the pointer leads into.
  TermId somewhere(TermId pointer) { return element(pointer, kNone, 0); }

  host::Summary summary;

 private:
  TermId derived(const host::Term& made) { return is_fortran_ && made.first == kNone ? kNone : term(made); }

  bool is_fortran_;
  std::map<host::Term, TermId> terms_;
  std::int64_t allocations_ = 0;
};

}  // namespace acctune::frontend
