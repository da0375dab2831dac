#pragma once

#include <string>

#include "codegen/emitting/names.h"
#include "codegen/target.h"

namespace acctune::codegen {

/// A pointer is `char*` unless it is a variable with a known element type.
std::string type_name(ir::Type type);
std::string type_name(const ir::Variable& variable);

/// Writes expressions as C++, with no more parentheses than they need.
class ExpressionWriter {
 public:
  ExpressionWriter(const ir::Procedure& code, const Target& target) : names(code), code_(code), target_(target) {}

  std::string value(const ir::Expr& expr) { return write(expr).text; }
  /// The value as that of a variable, whose pointer type may differ.
  std::string value_for(const ir::Variable& variable, const ir::Expr& expr);
  /// The object of this type at the address.
  std::string object(ir::Type type, const ir::Expr& address);
  std::string list(const std::vector<ir::Expr>& exprs);

  Names names;

 private:
  struct Text {
    std::string text;
    int binding = 0;  ///< As in C's grammar: the higher, the looser.
  };

  Text write(const ir::Expr& expr);
  std::string operand(const ir::Expr& expr, int loosest);
  std::string pointer_to(ir::Type type, const ir::Expr& base);
  Text address(const ir::Expr& expr);
  Text binary(const ir::Expr& expr);
  Text math(const ir::Expr& expr);
  static Text constant(const ir::Expr& expr);
  static Text narrowed(ir::Type type, Text text);

  const ir::Procedure& code_;
  const Target& target_;
};

}  // namespace acctune::codegen
