// The tables of a translation unit's host summary, while they are filled.
#pragma once

#include <memory>

#include "frontend/common/flow_terms.h"
#include "frontend/program.h"

namespace clang {
class ASTNameGenerator;
}

namespace acctune::frontend {

class FlowBuilder : public FlowTerms {
 public:
  explicit FlowBuilder(const Program& source);
  ~FlowBuilder();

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
  std::set<const FunctionDecl*> called_back;
  /// Some template of the system's is called, which may in turn call the user's methods, operators and lambdas.
  bool calls_system_templates = false;

 private:
  std::unique_ptr<ASTNameGenerator> names_;
  std::map<const VarDecl*, int> variables_;
  std::vector<const VarDecl*> declarations_;
  std::map<const Decl*, std::string> symbols_;
};

}  // namespace acctune::frontend
