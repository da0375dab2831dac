// What a statement's text shows where the tree does not. It errs towards finding too much.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// In lower case, without blanks and without what its strings hold.
std::string bare_text(const Program& program, int line);

/// The same of the statement that a one-line `if` guards, or else of the whole.
std::string action_text(const Program& program, int line);

/// What the names in such a text may mean in the scope. With `only_assigned`, just those that an '=' follows.
std::set<const Symbol*> symbols_in(std::string_view text, const Scope* scope, bool only_assigned = false);
std::set<const Symbol*> symbols_in(const Program& program, int line, const Scope* scope);

/// The index after the parenthesis that closes the first one.
size_t after_parentheses(std::string_view text);

/// An integer expression as a directive can hold it; empty if it is not that simple.
std::string spelling_of(const Expr& expr, const Scope* scope);

}  // namespace acctune::frontend::fortran
