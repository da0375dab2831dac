#include "frontend/fortran/uses.h"

#include <algorithm>
#include <utility>

#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using Kind = Stmt::Kind;

/// The longest path that a designator begins with.
Path leading_path(const Expr& expr) {
  if (root_of(expr) == nullptr) return {};
  Path path = path_of(expr);
  return path.empty() ? leading_path(expr[0]) : path;
}

const Expr& unconverted(const Expr& expr [[clang::lifetimebound]]) {
  const bool converts = expr.op == Op::Convert || (expr.op == Op::Intrinsic && expr.text == "real");
  return converts ? unconverted(expr[0]) : expr;
}

/// What happens first to a variable's value on the way through some code.
enum class Fate : std::uint8_t { Kept, Read, Replaced };

class Liveness {
 public:
  Liveness(const Program& program, const Symbol& variable, bool on_host)
      : program_(program), variable_(variable), on_host_(on_host) {}

  Fate through(std::span<const Stmt> block) const {
    for (const Stmt& stmt : block)
      if (const Fate fate = through(stmt); fate != Fate::Kept) return fate;
    return Fate::Kept;
  }

  /// From just after `start` to the end of the block; nullopt if the block does not hold it.
  std::optional<Fate> after(const Block& block, const Stmt* start) const {
    for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
      std::optional<Fate> fate = &*stmt == start ? Fate::Kept : after(stmt->body, start);
      for (const Branch& branch : stmt->branches) fate = fate ? fate : after(branch.body, start);
      if (!fate) continue;
      const bool repeats = is_loop(*stmt) && &*stmt != start;
      if (repeats && *fate != Fate::Read) {
        // An exit or a cycle may have passed the statement that replaces the value.
        fate = reads(*stmt) || through(stmt->body) == Fate::Read ? Fate::Read : Fate::Kept;
      }
      return *fate == Fate::Kept ? through({stmt + 1, block.end()}) : *fate;
    }
    return std::nullopt;
  }

  bool reads(const Stmt& stmt) const {
    if (stmt.kind == Kind::Directive) return is_read_by(*stmt.construct);
    const bool is_opaque = stmt.kind == Kind::Other || stmt.kind == Kind::Stop || stmt.kind == Kind::Allocate ||
                           stmt.kind == Kind::Deallocate || stmt.kind == Kind::Block;
    bool found = false;
    bool is_understood = true;
    for_each_expr(stmt, [&](const Expr& root) {
      const bool is_target =
          (stmt.kind == Kind::Assign || stmt.kind == Kind::Do) && &root == stmt.exprs.data() && root.op == Op::Name;
      walk(root, [&](const Expr& expr) {
        is_understood = is_understood && expr.op != Op::Unsupported;
        const bool is_indirect =
            expr.symbol != nullptr && expr.symbol->role != Role::Constant && mentions(expr.symbol->value, &variable_);
        found = found || (expr.symbol == &variable_ && !is_target) || is_indirect;
      });
    });
    const int last = stmt.kind == Kind::Block && !stmt.body.empty() ? stmt.body[0].line - 1 : stmt.line;
    for (int line = stmt.line; line <= last && (is_opaque || !is_understood); ++line)
      found = found || program_.spells(line, variable_.name);
    return found;
  }

 private:
  bool is_own(const Item& item) const { return item.kind() == ClauseKind::Private && item.path == Path{&variable_}; }

  bool is_read_by(const Construct& construct) const {
    return program_.spells(construct.line, variable_.name) &&
           std::ranges::none_of(construct.items, [&](const Item& item) { return is_own(item); });
  }

  Fate through(const Stmt& stmt) const {
    if (stmt.kind == Kind::Directive) return through(*stmt.construct);
    if (reads(stmt)) return Fate::Read;
    if ((stmt.kind == Kind::Assign || stmt.kind == Kind::Do) && stmt.exprs[0].op == Op::Name &&
        stmt.exprs[0].symbol == &variable_)
      return Fate::Replaced;
    const auto is_read = [&](const Branch& branch) { return through(branch.body) == Fate::Read; };
    if (through(stmt.body) == Fate::Read || std::ranges::any_of(stmt.branches, is_read)) return Fate::Read;
    const auto replaces = [&](const Branch& branch) { return through(branch.body) == Fate::Replaced; };
    const bool is_complete = stmt.kind == Kind::If && stmt.branches.back().tests.empty();
    return is_complete && std::ranges::all_of(stmt.branches, replaces) ? Fate::Replaced : Fate::Kept;
  }

  /// What a construct assigns may be its own copy, so it never replaces the value.
  Fate through(const Construct& construct) const {
    if (on_host_ && construct.region() != nullptr) return Fate::Kept;
    if (is_read_by(construct)) return Fate::Read;
    if (std::ranges::any_of(construct.items, [&](const Item& item) { return is_own(item); })) return Fate::Kept;
    return through(construct.body()) == Fate::Read ? Fate::Read : Fate::Kept;
  }

  const Program& program_;
  const Symbol& variable_;
  bool on_host_;
};

}  // namespace

class UseFinder::Visitor {
 public:
  explicit Visitor(UseFinder& finder) : finder_(finder) {}

  Uses run(const Block& block) && {
    visit(block);
    for (const Symbol* counter : counted_)
      if (uses_.named.contains(counter)) uses_.changed.insert({counter});
    return std::move(uses_);
  }

  void visit_declarations(const Scope& scope) {
    for (const auto& [name, symbol] : scope.names) {
      if (symbol->owner != &scope || symbol->role != Role::Variable) continue;
      visit(symbol->length);
      for (const auto& [lower, upper] : symbol->bounds) {
        visit(lower);
        visit(upper);
      }
    }
  }

 private:
  bool is_counting(const Symbol* symbol) const { return std::ranges::find(counters_, symbol) != counters_.end(); }

  void visit(const Block& block) {
    for (const Stmt& stmt : block) visit(stmt);
  }

  void visit(const Stmt& stmt) {
    const std::vector<const Symbol*> counters = counters_of(stmt);
    if (stmt.kind == Kind::Do) {
      for (const Expr& bound : std::span(stmt.exprs).subspan(1)) visit(bound);
    }
    counters_.insert(counters_.end(), counters.begin(), counters.end());
    counted_.insert(counters.begin(), counters.end());
    if (stmt.kind != Kind::Do) for_each_expr(stmt, [&](const Expr& expr) { visit(expr); });
    note_effects(stmt);
    visit(stmt.body);
    for (const Branch& branch : stmt.branches) visit(branch.body);
    counters_.resize(counters_.size() - counters.size());
  }

  void note_effects(const Stmt& stmt) {
    if (stmt.kind == Kind::Assign) add(uses_.changed, stmt.exprs[0]);
    if (stmt.kind == Kind::Block) visit_declarations(*stmt.scope);
    if (stmt.kind == Kind::PointerAssign) {
      add(uses_.repointed, stmt.exprs[0]);
      add(uses_.changed, stmt.exprs[0]);
      expose(stmt.exprs[1]);
    }
    for (size_t index = 0; stmt.kind == Kind::Nullify && index < stmt.exprs.size(); ++index)
      add(uses_.repointed, stmt.exprs[index]);
    if (stmt.kind != Kind::Directive) return;
    for (const auto& [offset, operand] : stmt.construct->operands) visit(operand);
    if (stmt.construct->kind() == directive::Kind::Atomic)
      add(uses_.addressed, *atomic_form(finder_.program_, *stmt.construct).target);
  }

  void add(std::set<Path>& paths, const Expr& designator) {
    const Path path = leading_path(designator);
    if (path.empty() || is_counting(path[0])) return;
    paths.insert(path);
    if (path[0]->role == Role::Association) add(paths, path[0]->value);
  }

  void expose(const Expr& designator) {
    if (root_of(designator) == nullptr) return;
    add(uses_.changed, designator);
    add(uses_.addressed, designator);
  }

  void visit(const Expr& expr) {
    if (const Path path = path_of(expr); !path.empty()) {
      if (!is_counting(path[0])) uses_.named.insert(path[0]);
      uses_.whole.insert(path);
      return;
    }
    for (const Expr& operand : expr.operands) visit(operand);
    if (expr.op == Op::Intrinsic && expr.text == "mvbits") add(uses_.changed, expr[3]);
    const bool asks =
        expr.op == Op::Intrinsic && (expr.text == "present" || expr.text == "allocated" || expr.text == "associated");
    for (size_t index = 0; (asks || expr.op == Op::Call) && index < expr.operands.size(); ++index)
      uses_.asked_for.insert(path_of(expr[index]));
    if (expr.op == Op::Call) visit_call(expr);
  }

  void note_changes_by(const Symbol& callee) {
    const Unit* definition = finder_.program_.definition_of(callee);
    if (definition == nullptr || finder_.unfinished_.contains(definition)) {
      uses_.calls_unseen = true;
      return;
    }
    const Uses& inner = finder_.of(*definition);
    uses_.calls_unseen |= inner.calls_unseen;
    uses_.changed_by_callees.insert(inner.changed_by_callees.begin(), inner.changed_by_callees.end());
    for (const Path& path : inner.changed) {
      uses_.changed_by_callees.insert(path[0]);
      // Each procedure has its own symbols for a common block.
      uses_.calls_unseen |= path[0]->common_block != nullptr;
    }
  }

  void visit_call(const Expr& call) {
    const Symbol& callee = finder_.interface_of(*call.symbol);
    for (size_t index = 0; index < call.operands.size(); ++index) {
      if (!finder_.may_write(callee, index)) continue;
      expose(call[index]);
      if (index < callee.dummies.size() && callee.dummies[index] != nullptr && callee.dummies[index]->is_pointer)
        add(uses_.repointed, call[index]);
    }
    if (!is_internal(callee)) {
      uses_.calls = true;
      if (!callee.is_pure) note_changes_by(callee);
    } else if (entered_.insert(&callee).second) {
      // The caller's loops are not around its other calls.
      const std::vector<const Symbol*> counters = std::exchange(counters_, {});
      visit(callee.value);
      if (const Unit* definition = finder_.program_.definition_of(callee)) {
        visit_declarations(*definition->scope);
        visit(definition->body);
      }
      counters_ = counters;
    }
  }

  UseFinder& finder_;
  Uses uses_;
  std::vector<const Symbol*> counters_;
  std::set<const Symbol*> counted_;
  std::set<const Symbol*> entered_;
};

bool Uses::may_change(const Path& path) const {
  return std::ranges::any_of(changed, [&](const Path& other) { return are_nested(path, other); });
}

Uses UseFinder::of(const Block& block) { return Visitor(*this).run(block); }

const Uses& UseFinder::of(const Unit& unit) {
  if (const auto found = units_.find(&unit); found != units_.end()) return found->second;
  unfinished_.insert(&unit);
  Visitor visitor(*this);
  visitor.visit_declarations(*unit.scope);
  Uses uses = std::move(visitor).run(unit.body);
  unfinished_.erase(&unit);
  return units_[&unit] = std::move(uses);
}

const Symbol& UseFinder::interface_of(const Symbol& procedure [[clang::lifetimebound]]) const {
  const Unit* definition = procedure.has_interface ? nullptr : program_.definition_of(procedure);
  return definition != nullptr ? *definition->scope->symbol : procedure;
}

bool UseFinder::may_write(const Symbol& procedure, size_t argument) {
  if (procedure.value) return false;
  const Symbol* dummy = argument < procedure.dummies.size() ? procedure.dummies[argument] : nullptr;
  if (dummy == nullptr) return true;
  // The intent of a pointer says nothing of its target, or of the targets of a record's pointers.
  const bool may_point = dummy->is_pointer || dummy->type.category == Category::Derived;
  if (!may_point && (dummy->is_value || dummy->intent == Intent::In)) return false;
  const Routine* routine = program_.routine_of(procedure);
  const Unit* definition = program_.definition_of(procedure);
  const bool is_bound = routine != nullptr && routine->target != program_.linker_name(procedure);
  if (definition == nullptr || is_bound || unfinished_.contains(definition))
    return procedure.result == nullptr || !procedure.is_pure;
  const std::vector<const Symbol*>& own = definition->scope->symbol->dummies;
  return argument >= own.size() || of(*definition).may_change({own[argument]});
}

AtomicForm atomic_form(const Program& program, const Construct& construct) {
  const Stmt& first = construct.body().front();
  const Stmt& last = construct.body().back();
  const auto reads = [](const Stmt& capture, const Stmt& update) {
    return is_same(unconverted(capture.exprs[1]), update.exprs[0]);
  };
  AtomicForm form;
  if (construct.directive.has(ClauseKind::Read)) {
    form = {&unconverted(first.exprs[1]), nullptr, &first};
  } else if (&first == &last) {
    form = {first.exprs.data(), &first};
  } else if (reads(first, last)) {
    form = {last.exprs.data(), &last, &first};
  } else if (reads(last, first)) {
    form = {first.exprs.data(), &first, &last, true};
  }
  if (form.target == nullptr || root_of(*form.target) == nullptr || form.target->rank > 0 ||
      storage_type(form.target->type) == ir::Type::Void) {
    program.fail(first.line, "this statement has no form that 'atomic' takes",
                 "read: v = x; write: x = e; update: x = x op e; capture: v = x before or after an update or a write");
  }
  return form;
}

bool escapes(const Program& program, const Unit& unit, const Symbol& variable) {
  const bool is_kept = (variable.is_saved || !program.options().automatic) && unit.scope->kind != Scope::Kind::Program;
  if (unit_of(variable.owner) != unit.scope || variable.is_dummy || is_kept || variable.is_target ||
      variable.is_indirect() || variable.common_block != nullptr || variable.role == Role::Association ||
      (unit.scope->symbol != nullptr && unit.scope->symbol->result == &variable))
    return true;
  for (const Unit& inner : program.tree().units) {
    if (inner.scope->parent != unit.scope || find_name(inner.scope, variable.name) != &variable) continue;
    for (int line = inner.line; line < inner.end_line; ++line)
      if (program.spells(line, variable.name)) return true;
  }
  return std::ranges::any_of(program.constructs(), [&](const Construct& construct) {
    return construct.kind() == directive::Kind::EnterData &&
           std::ranges::any_of(construct.items,
                               [&](const Item& item) { return item.designator[0].symbol == &variable; });
  });
}

bool is_read_on_entry(const Program& program, const Block& block, const Symbol& variable) {
  return Liveness(program, variable, false).through(block) == Fate::Read;
}

bool is_read_after(const Program& program, const Construct& construct, const Symbol& variable, bool on_host) {
  const Liveness liveness(program, variable, on_host);
  bool jumps = false;
  bool is_read_elsewhere = false;
  walk(construct.unit->body, [&](const Stmt& stmt) {
    if (stmt.line > construct.line && stmt.line <= last_line(*construct.stmt)) return;
    jumps = jumps || program.label_at(stmt.line) != 0 || stmt.kind == Kind::Exit || stmt.kind == Kind::Cycle;
    is_read_elsewhere = is_read_elsewhere || (&stmt != construct.stmt && liveness.reads(stmt));
  });
  if (liveness.after(construct.unit->body, construct.stmt) == Fate::Read) return true;
  // With jumps, the order of the text says too little. That would make too many warnings, though.
  return jumps && is_read_elsewhere && !on_host;
}

}  // namespace acctune::frontend::fortran
