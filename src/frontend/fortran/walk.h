// Traversals of the tree, and questions about designators.
#pragma once

#include <functional>

#include "frontend/fortran/tree.h"

namespace acctune::frontend::fortran {

/// Visits the expression and then all those inside it.
void walk(const Expr& expr, const std::function<void(const Expr&)>& visit);
/// Visits each statement and then all those inside it.
void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visit);
void walk(const Block& block, const std::function<void(const Stmt&)>& visit);
/// Visits the expressions that the statement itself holds, not those of its blocks.
void for_each_expr(const Stmt& stmt, const std::function<void(const Expr&)>& visit);

/// The statement's last line, with all that it holds.
int last_line(const Stmt& stmt);
bool is_loop(const Stmt& stmt);
/// The counters of a `do`, `do concurrent` or `forall`; empty for any other statement.
std::vector<const Symbol*> counters_of(const Stmt& stmt);

/// Whether both are written alike and name the same things.
bool is_same(const Expr& first, const Expr& second);
std::string name_of(const Unit& unit);
bool mentions(const Expr& expr, const Symbol* symbol);

/// A variable, then components of it, with no subscripts between.
using Path = std::vector<const Symbol*>;

/// Empty if the expression is not of that form.
Path path_of(const Expr& expr);
/// The variable that a designator is a part of, or null.
const Symbol* root_of(const Expr& expr);
bool starts_with(const Path& path, const Path& prefix);
/// Whether one is the other or a part of it.
bool are_nested(const Path& one, const Path& other);
/// Such as a%b.
std::string to_string(const Path& path);

/// What the name means in the scope, or null.
const Symbol* find_name(const Scope* scope, const std::string& name);
/// The procedure, main program or module that the scope is or lies in.
const Scope* unit_of(const Scope* scope);
/// Whether the procedure is contained in another or in a main program, whose variables it sees.
bool is_internal(const Symbol& procedure);
bool encloses(const Scope* outer, const Scope* inner);

}  // namespace acctune::frontend::fortran
