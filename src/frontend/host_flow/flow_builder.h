// The tables of a translation unit's host summary, while they are filled.
#pragma once

#include <memory>

#include "frontend/program.h"
#include "ir/host_flow.h"

namespace clang {
class ASTNameGenerator;
}

namespace acctune::frontend {

namespace host = ir::host;
using host::Form;
using host::kNone;
using host::TermId;

class FlowBuilder {
 public:
  explicit FlowBuilder(const Program& source);
  ~FlowBuilder();

  /// Equal terms have one number.
  TermId term(const host::Term& made);
  const host::Term& operator[](TermId id) const { return summary.terms[id]; }
  TermId constant(std::int64_t number) { return term({Form::Constant, ir::Type::Int64, kNone, kNone, number}); }
  TermId foreign() { return term({Form::Foreign, ir::Type::Pointer}); }
  TermId address(int variable) { return term({Form::Address, ir::Type::Pointer, kNone, kNone, variable}); }
  TermId load(TermId address, ir::Type type = ir::Type::Pointer) { return term({Form::Load, type, address}); }
  TermId member(TermId record, std::int64_t offset);
  TermId element(TermId pointer, TermId index, std::int64_t stride);
  /// Some place in the object that the pointer leads into.
  TermId somewhere(TermId pointer) { return element(pointer, kNone, 0); }
  TermId either(TermId first, TermId second);
  TermId allocation(TermId bytes) { return term({Form::Allocation, ir::Type::Pointer, bytes, kNone, allocations_++}); }

  int variable(const VarDecl* declaration);
  int temporary(std::string name = {});
  /// Null for a temporary.
  const VarDecl* declaration_of(int variable) const { return declarations_[variable]; }
  std::string symbol(const NamedDecl* declaration);

  /// 0 if it is not a constant.
  std::int64_t size_of(QualType type) const;
  /// The expression as it stands in the source; empty if it is only a part of a macro, or if an implicit conversion
  /// may give it another value than the text has.
  std::string text_of(const Expr* expr) const;
  /// Whether it belongs to the system, and not to the user.
  bool is_system(const Decl* declaration) const;

  const Program& program;
  host::Summary summary;
  std::set<const FunctionDecl*> called_back;
  /// Some template of the system's is called, which may in turn call the user's methods, operators and lambdas.
  bool calls_system_templates = false;

 private:
  std::unique_ptr<ASTNameGenerator> names_;
  std::map<host::Term, TermId> terms_;
  std::map<const VarDecl*, int> variables_;
  std::vector<const VarDecl*> declarations_;
  std::map<const Decl*, std::string> symbols_;
  std::int64_t allocations_ = 0;
};

}  // namespace acctune::frontend
