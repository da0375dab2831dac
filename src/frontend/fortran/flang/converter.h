// Turns Flang's symbols and typed expressions into those of the tree.
#pragma once

#include <flang/Evaluate/expression.h>
#include <flang/Semantics/scope.h>
#include <flang/Semantics/symbol.h>

#include <functional>

#include "frontend/fortran/tree.h"

namespace acctune::frontend::fortran {

namespace evaluate = Fortran::evaluate;
namespace parser = Fortran::parser;
namespace semantics = Fortran::semantics;

/// Whether `Member<T>` exists. Flang's headers are C++17, and so this folder is.
template <template <class> class Member, class T, class = void>
inline constexpr bool kHas = false;
template <template <class> class Member, class T>
inline constexpr bool kHas<Member, T, std::void_t<Member<T>>> = true;

class Converter {
 public:
  /// The line of a place in the source; 0 in a module file.
  std::function<int(const char*)> line_of;
  std::function<bool(const semantics::Symbol&)> is_faulty;
  Tree& tree;

  explicit Converter(Tree& filled) : tree(filled) {}

  /// Null stands for an expression that Flang found wrong.
  Expr expr(const semantics::SomeExpr* typed);
  Expr integer(const semantics::SubscriptIntExpr& typed);
  Expr call(const evaluate::ProcedureRef& reference);
  Expr name(const semantics::Symbol* named);
  const Symbol* symbol(const semantics::Symbol& named);
  /// The variable is declared with the literal 1 as its last extent.
  void note_last_extent_one(const semantics::Symbol& named);
  const Scope* scope(const semantics::Scope& original);
  /// Fills in the names of a scope of this file, and of those in it.
  void list_names(const semantics::Scope& original);

 private:
  class Visitor;

  Type type(const std::optional<evaluate::DynamicType>& dynamic);
  const Record* record(const semantics::DerivedTypeSpec& spec);
  void describe_object(const semantics::Symbol& original, Symbol& made);
  void describe_procedure(const semantics::Symbol& original, Symbol& made);

  std::map<const semantics::Symbol*, Symbol*> symbols_;
  std::map<const semantics::Scope*, Scope*> scopes_;
  std::map<const semantics::Scope*, const Record*> records_;
};

}  // namespace acctune::frontend::fortran
