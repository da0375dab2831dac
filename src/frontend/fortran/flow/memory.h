// A source's variables as the memory of a host-flow summary, and the terms that reach them.
#pragma once

#include <map>
#include <set>

#include "frontend/common/flow_terms.h"
#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

class Memory : public FlowTerms {
 public:
  explicit Memory(const Program& source);

  /// These two give kNone for an operand that is kNone.
  TermId arithmetic(Form form, TermId left, TermId right);
  /// Each integer from `first` to `last`.
  TermId counter(TermId first, TermId last, int variable);
  bool holds(TermId whole, TermId part) const;

  int temporary();
  /// For a dummy argument it holds the address, unless `is_copied`.
  int variable(const Symbol& symbol);
  bool is_known(const Symbol& symbol) const { return variables_.contains(&symbol); }
  /// The variable as a scope knows it, under a name that a directive there can use.
  int variable_named(const Symbol& symbol, const std::string& name);
  /// Where the variable lies, or its descriptor.
  TermId storage(const Symbol& symbol);
  /// What a bound that is no constant was on entry to the procedure.
  TermId bound_on_entry(const Symbol& array, int dimension, bool is_upper);

  /// A dummy scalar with intent(in) cannot change during the call, under any name, so it counts as a copy.
  static bool is_copied(const Symbol& dummy);
  /// Whether an internal procedure reaches it in its host.
  bool is_captured(const Symbol& symbol) const { return captured_.contains(&symbol); }
  std::string symbol_of(const Symbol& procedure) const;

  const Program& program;
  std::set<std::string> called_back;

 private:
  void find_captured();

  std::map<const Symbol*, int> variables_;
  std::map<std::pair<const Symbol*, std::string>, int> renamed_;
  std::map<std::tuple<const Symbol*, int, bool>, int> bounds_;
  std::set<const Symbol*> captured_;
};

/// Whether values of the type can lead to other memory.
bool may_hold_addresses(const Type& type);
/// Whether code of the user's may run, unwritten, when an object of the type is assigned to or ends.
bool may_be_finalised(const Type& type);
/// Whether its elements follow each other in memory, whatever it is associated with.
bool is_contiguous(const Symbol& array);

}  // namespace acctune::frontend::fortran
