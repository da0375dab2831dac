// A checked source, with each directive tied to the code that it applies to.
#pragma once

#include <set>

#include "frontend/fortran/shadow.h"
#include "frontend/fortran/walk.h"
#include "ir/clauses.h"

namespace acctune::frontend::fortran {

/// One symbol of a designator, with the source text that reaches it.
struct Part {
  const Symbol* symbol = nullptr;
  std::string text;     ///< Such as mesh(p)%mass.
  std::string element;  ///< The same with its subscripts, if another part follows.
};
using Designator = std::vector<Part>;

/// One entry of a clause's variable list.
struct Item {
  const Construct* construct = nullptr;
  const directive::Clause* clause = nullptr;
  const directive::Variable* variable = nullptr;
  Designator designator;
  Path path;  ///< Empty if subscripts stand before a component.

  directive::ClauseKind kind() const { return clause->kind; }
  const Symbol& symbol() const { return *designator.back().symbol; }
  bool is_whole() const { return variable->subscripts.empty(); }
};

struct Construct {
  int line = 0;
  int end_line = 0;  ///< Of its end directive, if it has one.
  directive::Directive directive;
  const Scope* scope = nullptr;
  const Unit* unit = nullptr;         ///< Null in a module.
  const Construct* parent = nullptr;  ///< The construct around it, or else the procedure's last declare directive.
  const Stmt* stmt = nullptr;         ///< Null for declare.
  std::map<size_t, Expr> operands;    ///< By their offset in the directive.
  std::vector<Item> items;

  directive::Kind kind() const { return directive.kind; }
  bool is_kernels() const { return kind() == directive::Kind::Kernels || kind() == directive::Kind::KernelsLoop; }
  const Block& body() const { return stmt->body; }
  const Expr& operand(const directive::Text& text) const { return operands.at(text.offset); }
  /// The compute construct that it is or lies in, or null.
  const Construct* region() const;
};

/// A module's integer on which the size of a routine's automatic array depends: its linker name and its kind.
using ModuleSize = std::pair<std::string, int>;

/// What a routine directive says. Those of other files come with their modules.
struct Routine {
  std::string target;                               ///< The linker name of what the device calls, which `bind` changes.
  const directive::Directive* directive = nullptr;  ///< Null if it is in another file.
  std::set<ModuleSize> sizes;                       ///< Only if it is.
};

class Program {
 public:
  Program(const directive::FortranSource& source, const Options& options, Directives directives, Checked checked,
          std::vector<Diagnostic>& warnings);

  const directive::FortranSource& source() const { return source_; }
  const Options& options() const { return options_; }
  const Tree& tree() const { return *checked_.tree; }
  const directive::FortranStatement& statement(int line) const { return source_.statements.at(line - 1); }
  /// Without end directives and routine directives. Outer ones come before those that they hold.
  const std::deque<Construct>& constructs() const { return constructs_; }

  std::string linker_name(const Symbol& symbol) const;
  /// Whether a declare directive of a module or on a common block, in any file, names the variable.
  bool is_declared(const Symbol& variable) const;
  /// Whether that directive puts it on the device whenever it is allocated.
  bool follows_allocation(const Symbol& variable) const;
  const Routine* routine_of(const Symbol& procedure) const { return routine_of(linker_name(procedure)); }
  const Routine* routine_of(const std::string& linker_name) const;
  /// These give null if the file does not define the procedure.
  const Unit* definition_of(const Symbol& procedure) const;
  const Unit* definition_of(const std::string& linker_name) const;
  /// Records the declare and routine directives of the file's modules, for the files that use them.
  void write_module_notes(const std::map<const Symbol*, std::set<ModuleSize>>& sizes) const;

  /// The name by which the scope knows the path.
  Designator designate(const Path& path, const Scope* scope, int line) const;
  /// The label of the statement, or 0.
  int label_at(int line) const;
  /// Whether the statement's text holds the name.
  bool spells(int line, const std::string& name) const;

  Position position(int line, size_t offset = 0) const;
  ir::DirectiveSite site_of(const Construct& construct) const;
  /// The site of a loop that has no directive.
  ir::DirectiveSite site_before(int line) const;

  [[noreturn]] void fail(int line, std::string message, std::string advice = {}) const;
  void warn(int line, std::string message, std::string advice = {}) const;
  void warn(Diagnostic warning) const;
  const std::vector<Problem>& problems() const { return checked_.problems; }
  /// These throw what Flang said, if it objected to the statement or to the symbol's declaration.
  void require_understood(int line) const;
  void require_understood(const Symbol& symbol, int used_at) const;

 private:
  class Nesting;

  const Scope* scope_at(int line) const;
  Construct& add_construct(int line, const Scope* scope, const Unit* unit, const Construct* parent);

  // designators.cpp
  void add_items(Construct& construct, const directive::Clause& clause, const directive::Variable& variable);
  Designator parse_designator(const Construct& construct, const directive::Variable& variable) const;

  // device_names.cpp
  /// The last declare directive of a procedure, or else of its host.
  const Construct* declare_around(const Scope* scope) const;
  void add_declare(int line);
  void add_routine(int line);
  std::string bound_name(const directive::Text& name, const Scope* scope) const;
  void read_module_notes();

  const directive::FortranSource& source_;
  const Options& options_;
  Directives directives_;
  Checked checked_;
  std::vector<Diagnostic>& warnings_;
  std::deque<Construct> constructs_;
  std::deque<directive::Variable> common_members_;
  std::map<const Scope*, const Construct*> last_declare_;
  /// By linker name, with the offset in a common block: whether the device follows its allocation.
  std::map<std::string, bool> declared_;
  std::map<std::string, Routine> routines_;  ///< By linker name.
  std::map<std::string, std::string> module_notes_;
};

/// Whether the clause of a declare directive keeps a variable on the device for as long as that exists.
bool follows_allocation(directive::ClauseKind clause);

/// In lower case and without blanks, as names are in the tree.
std::string normalised(std::string_view text);

}  // namespace acctune::frontend::fortran
