#include "frontend/fortran/flow/structure.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "directive/print.h"
#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/flow/host_loops.h"

namespace acctune::frontend::fortran {
namespace {

using host::Step;
using Kind = Stmt::Kind;

constexpr const char* kOffloaded = "acctune_offloaded";

class Structure {
 public:
  Structure(FlowContext& context, const Unit& unit)
      : context_(context), unit_(unit), effects_(context.memory, function_) {}

  host::Function summarise() && {
    const Scope& scope = *unit_.scope;
    const Symbol* procedure = scope.symbol;
    function_.symbol = procedure != nullptr ? memory_.symbol_of(*procedure) : "main";
    function_.name = scope.name;
    function_.is_external = procedure == nullptr || !is_internal(*procedure);
    is_hooked_ = context_.leading_to_directives.contains(&unit_) && end_of_declarations(program_, unit_) > 0 &&
                 (procedure == nullptr || !(procedure->is_pure || procedure->is_elemental));

    Step start = effects_.step(&scope, unit_.line, [&] { effects_.enter(scope); });
    Step body = block(unit_.body, 0);
    Step cleanup = end_of(scope, unit_.body_end);
    add_declare_directives(start, cleanup);
    function_.body = {.kind = host::Kind::Block,
                      .begin = start.begin,
                      .children = {std::move(start), std::move(body), std::move(cleanup)}};
    function_.has_labels = effects_.has_jumps;
    if (!function_.has_labels) {
      host::for_each_step(function_.body, [](Step& step) {
        std::erase_if(step.children, [](const Step& child) { return child.kind == host::Kind::Label; });
      });
    }
    list_visible_variables();
    return std::move(function_);
  }

 private:
  /// The patch may name only what its procedure can see.
  void list_visible_variables() {
    const auto is_hidden_somewhere = [&](const std::string& name) {
      return std::ranges::any_of(program_.tree().scopes, [&](const Scope& inner) {
        return &inner != unit_.scope && inner.names.contains(name) && unit_of(&inner) == unit_.scope;
      });
    };
    for (const Scope* scope = unit_.scope; scope != nullptr && scope->kind != Scope::Kind::Global;
         scope = scope->parent) {
      for (const auto& [name, symbol] : scope->names) {
        const bool is_wanted =
            symbol->role == Role::Variable && symbol->common_block == nullptr && !symbol->is_faulty &&
            (symbol->owner == unit_.scope ? memory_.is_known(*symbol)
                                          : is_hooked_ && (symbol->rank() > 0 || symbol->type.record != nullptr));
        if (is_wanted && find_name(unit_.scope, name) == symbol && !is_hidden_somewhere(name))
          function_.locals.push_back(memory_.variable_named(*symbol, name));
      }
    }
  }

  void add_declare_directives(Step& start, Step& cleanup) {
    for (const Construct& construct : program_.constructs()) {
      if (construct.unit != &unit_ || construct.kind() != directive::Kind::Declare) continue;
      Step step = effects_.step(construct.scope, construct.line, [&] { effects_.directive(construct, nullptr); });
      step.kind = host::Kind::Directive;
      step.barrier = cleanup.barrier = "a declare directive maps data here";
      cleanup.accesses.insert(cleanup.accesses.end(), step.accesses.begin(), step.accesses.end());
      start.children.push_back(std::move(step));
    }
  }

  Step end_of(const Scope& scope, int line) {
    Step cleanup = effects_.step(&scope, line, [&] { effects_.leave(scope); });
    cleanup.kind = host::Kind::Cleanup;
    return cleanup;
  }

  std::string is_on(int hook) const { return fmt::format("if ({}({}) /= 0) ", context_.switches(), hook + 1); }

  /// The runtime gets one list: the hook's number, how many inputs it has, and those.
  int add_hook(Lines& lines, const std::vector<std::string>& values = {}, size_t inputs = 0) {
    const int number = memory_.summary.hook_count++;
    lines.push_back(fmt::format("{}call {}([{}_8, {}_8{}{}])", is_on(number), context_.entry(), number, inputs,
                                values.empty() ? "" : ", ", fmt::join(values, ", ")));
    context_.hooked.insert(&unit_);
    return number;
  }

  bool is_guarded(const Stmt& stmt) const { return stmt.line == guard_line_; }
  bool follows_foreign(const Stmt& stmt) const {
    return stmt.line > 1 && program_.statement(stmt.line - 1).kind == directive::LineKind::Foreign;
  }

  /// Another tool's directive must not lose its statement.
  void hook(Step& step, const Stmt& stmt) {
    if (!is_hooked_ || follows_foreign(stmt)) return;
    Lines lines;
    const std::vector<std::string> values = effects_.choose_inputs(step);
    step.hook = add_hook(lines, values, step.inputs.size());
    is_guarded(stmt) ? context_.editor.insert_before_action(stmt, lines)
                     : context_.editor.insert_before(stmt.line, lines);
  }

  void offer_to_device(Step& step, const Stmt& stmt) {
    const bool may_repeat = loop_ != nullptr || unit_.scope->symbol != nullptr;
    const bool is_loop = stmt.kind == Kind::Do || (stmt.kind == Kind::Assign && stmt.exprs[0].rank > 0);
    if (step.kind != host::Kind::Plain || step.hook == kNone || !may_repeat || !is_loop || context_.launches.empty() ||
        !step.throws.empty() || !step.barrier.empty())
      return;
    const std::optional<HostLoop> lowered =
        lower_host_loop(context_.device, unit_, stmt, context_.module, context_.companion, kOffloaded);
    if (!lowered) return;
    step.region = lowered->region;
    step.multiplies_and_adds = lowered->multiplies_and_adds;
    context_.editor.insert_before(stmt.line, {"block", fmt::format("logical {}", kOffloaded),
                                              fmt::format("{} = .false.", kOffloaded), is_on(step.hook) + "then"});
    context_.editor.insert_before(stmt.line, lowered->launch);
    context_.editor.insert_before(stmt.line, {"end if", fmt::format("if (.not. {}) then", kOffloaded)});
    context_.after[last_line(stmt)] = {"end if", "end block"};
  }

  bool shares_a_line(int first, int second) const {
    if (first < 1 || std::cmp_greater(second, program_.source().statements.size())) return false;
    const Position& end = program_.statement(first).end;
    const Position& begin = program_.statement(second).begin;
    return end.file == begin.file && end.line == begin.line;
  }

  void locate(Step& step, const Stmt& stmt, bool has_own_end) const {
    const int last = last_line(stmt);
    step.begin =
        stmt.construct != nullptr ? program_.site_of(*stmt.construct).position : program_.statement(stmt.line).begin;
    step.end = program_.statement(last).end;
    // An include file may be a part of other procedures too.
    const FileName file = program_.statement(unit_.end_line).begin.file;
    step.is_editable = has_own_end && step.begin.file == file && step.end.file == file &&
                       program_.label_at(stmt.line) == 0 && !shares_a_line(stmt.line - 1, stmt.line) &&
                       !shares_a_line(last, last + 1) && !follows_foreign(stmt);
  }

  /// The patch may make a block of a one-line `if`. Its statement then counts as beginning right behind the condition.
  void locate_guarded(const Stmt& stmt, Step& whole) const {
    whole.children[0].has_braces = false;
    Step& action = whole.children[0].children.at(0);
    constexpr int kThen = std::string_view(" then").size();
    const directive::FortranStatement& statement = program_.statement(stmt.line);
    action.begin = statement.position(action_offset(statement.text) - 1);
    const int columns = program_.source().layout.columns;
    action.is_editable = whole.is_editable && (columns == 0 || action.begin.column + kThen <= columns);
    ++action.begin.column;
  }

  /// `shared_end` is the last line of what holds the statements, where that may also be the last of one of them.
  Step block(const Block& statements, int shared_end) {
    Step step{.kind = host::Kind::Block};
    for (const Stmt& stmt : statements) {
      if (stmt.line == 0) continue;  // Flang closes a loop that ends at a label with a statement of its own.
      if (program_.label_at(stmt.line) != 0 && !is_guarded(stmt))
        step.children.push_back({.kind = host::Kind::Label, .begin = program_.statement(stmt.line).begin});
      const bool has_own_end = last_line(stmt) != shared_end && !is_guarded(stmt);
      Step child = statement(stmt);
      if (has_own_end) offer_to_device(child, stmt);
      locate(child, stmt, has_own_end);
      if (stmt.kind == Kind::If && stmt.end_line == 0) locate_guarded(stmt, child);
      if (is_hooked_ && has_own_end && context_.may_reach_directive(stmt))
        child.hook_after = add_hook(context_.after[last_line(stmt)]);
      step.children.push_back(std::move(child));
    }
    return step;
  }

  Step statement(const Stmt& stmt) {
    if (stmt.construct != nullptr && is_for_host(stmt.construct->kind())) return directive(stmt);
    const bool reaches = context_.may_reach_directive(stmt);
    if (stmt.construct != nullptr && reaches) return block(stmt.body, last_line(stmt));
    if (stmt.kind == Kind::If || stmt.kind == Kind::Select || (stmt.kind == Kind::Other && !stmt.branches.empty()))
      return branch(stmt);
    if (stmt.kind == Kind::Block || stmt.kind == Kind::Associate || (stmt.kind == Kind::Other && !stmt.body.empty()))
      return nested(stmt);
    return reaches && (stmt.kind == Kind::Do || stmt.kind == Kind::While) ? loop(stmt) : plain(stmt);
  }

  Step head(host::Kind kind, const Stmt& stmt) {
    // The names of a `block` are not yet there for its hook.
    Step step = effects_.step(stmt.kind == Kind::Block ? stmt.scope->parent : stmt.scope, stmt.line,
                              [&] { effects_.head(stmt); });
    step.kind = kind;
    hook(step, stmt);
    return step;
  }

  Step branch(const Stmt& stmt) {
    Step step = head(host::Kind::Branch, stmt);
    const int outer = std::exchange(guard_line_, stmt.end_line == 0 ? stmt.line : 0);
    for (const Branch& each : stmt.branches) step.children.push_back(block(each.body, 0));
    guard_line_ = outer;
    return step;
  }

  Step nested(const Stmt& stmt) {
    Step step = head(host::Kind::Block, stmt);
    step.children = block(stmt.body, 0).children;
    if (stmt.kind == Kind::Block) step.children.push_back(end_of(*stmt.scope, last_line(stmt)));
    return step;
  }

  Step loop(const Stmt& stmt) {
    Step step = head(host::Kind::Loop, stmt);
    step.children.push_back(effects_.step(stmt.scope, stmt.line, [&] { effects_.count(stmt); }));
    const Stmt* outer = std::exchange(loop_, &stmt);
    step.children.push_back(block(stmt.body, last_line(stmt)));
    loop_ = outer;
    return step;
  }

  host::Kind kind_of_leaf(const Stmt& stmt) {
    if (stmt.kind == Kind::Return) return host::Kind::Return;
    if (stmt.kind == Kind::Goto) return host::Kind::Goto;
    if (stmt.kind != Kind::Cycle && stmt.kind != Kind::Exit) return host::Kind::Plain;
    if (loop_ == nullptr || (!stmt.name.empty() && stmt.name != loop_->name)) return host::Kind::Goto;
    return stmt.kind == Kind::Exit ? host::Kind::Break : host::Kind::Continue;
  }

  Step plain(const Stmt& stmt) {
    Step step = effects_.step(stmt.scope, stmt.line, [&] { effects_.statement(stmt); });
    step.kind = kind_of_leaf(stmt);
    if (!step.accesses.empty() || !step.calls.empty() || !step.barrier.empty() || step.jumps) hook(step, stmt);
    return step;
  }

  Step directive(const Stmt& stmt) {
    using Directive = directive::Kind;
    const Construct& construct = *stmt.construct;
    const Directive kind = construct.kind();
    const auto region = context_.launches.find(&construct);
    const bool computes = region != context_.launches.end();
    Step step = effects_.step(stmt.scope, stmt.line, [&] {
      effects_.directive(construct, computes ? &context_.module.regions[region->second.usual.region] : nullptr);
    });
    step.kind = kind == Directive::Data ? host::Kind::Data : host::Kind::Directive;
    if (computes) {
      step.kind = host::Kind::Compute;
      step.region = region->second.usual.region;
      if (construct.directive.has(directive::ClauseKind::If) || construct.directive.has(directive::ClauseKind::Self))
        step.barrier = "its statements may run on the host";
    } else if (kind != Directive::Data && kind != Directive::Update && kind != Directive::Wait &&
               kind != Directive::EnterData && kind != Directive::ExitData) {
      step.barrier = fmt::format("it is a '{}' directive", directive::to_string(kind));
    }
    hook(step, stmt);
    if (computes) {
      step.children.push_back(effects_.step(stmt.scope, stmt.line, [&] { effects_.statement(stmt); }));
    } else if (!stmt.body.empty() || kind == Directive::Data) {
      // Under host_data a name stands for the device's copy, of which a hook must not learn.
      const bool was_hooked = std::exchange(is_hooked_, is_hooked_ && kind == Directive::Data);
      step.children.push_back(block(stmt.body, 0));
      is_hooked_ = was_hooked;
    }
    return step;
  }

  FlowContext& context_;
  Memory& memory_ = context_.memory;
  const Program& program_ = memory_.program;
  const Unit& unit_;
  host::Function function_;
  Effects effects_;
  bool is_hooked_ = false;
  int guard_line_ = 0;          ///< Of the one-line `if` whose statement is being read.
  const Stmt* loop_ = nullptr;  ///< The innermost one that is a step with children.
};

}  // namespace

bool FlowContext::may_reach_directive(const Stmt& stmt) const {
  bool reaches = false;
  const auto meet = [&](const Expr& expr) {
    if (expr.op != Op::Call || expr.symbol->is_pure || expr.symbol->value) return;
    const Unit* callee =
        expr.symbol->is_dummy || expr.symbol->is_pointer ? nullptr : memory.program.definition_of(*expr.symbol);
    reaches = reaches || callee == nullptr || leading_to_directives.contains(callee);
  };
  walk(stmt, [&](const Stmt& inner) {
    reaches = reaches || (inner.construct != nullptr && is_for_host(inner.construct->kind()));
    for_each_expr(inner, [&](const Expr& expr) { walk(expr, meet); });
    for (const Expr& item : inner.reads) walk(item, meet);
  });
  return reaches;
}

void FlowContext::find_ways_to_directives() {
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Unit& unit : memory.program.tree().units) {
      const auto reaches = [&](const Stmt& stmt) { return may_reach_directive(stmt); };
      if (!leading_to_directives.contains(&unit) && std::ranges::any_of(unit.body, reaches))
        grew = leading_to_directives.insert(&unit).second;
    }
  }
}

int end_of_declarations(const Program& program, const Unit& unit) {
  int line = unit.body.empty() ? 0 : unit.body.front().line - 1;
  while (line > 0 && program.statement(line).kind == directive::LineKind::Foreign) --line;
  // A main program with no `program` statement may follow another unit.
  return unit.line > 0 || line >= unit.scope->first_line ? std::max(line, 0) : 0;
}

host::Function summarise_unit(FlowContext& context, const Unit& unit) { return Structure(context, unit).summarise(); }

}  // namespace acctune::frontend::fortran
