#include "frontend/fortran/nesting.h"

#include <fmt/format.h>

#include "directive/print.h"
#include "frontend/common/constructs.h"

namespace acctune::frontend::fortran {

using directive::Kind;

void Program::Nesting::nest(Block& block, const Construct* parent) {
  Block nested;
  for (Rest rest = block; !rest.empty();) take(rest, parent, nested);
  block = std::move(nested);
}

const directive::Directive* Program::Nesting::directive_at(const Rest& rest) const {
  const auto found = rest.empty() ? program_.directives_.end() : program_.directives_.find(rest.front().line);
  return found != program_.directives_.end() ? &found->second : nullptr;
}

void Program::Nesting::take(Rest& rest, const Construct* parent, Block& into) {
  const directive::Directive* written = directive_at(rest);
  Stmt stmt = std::move(rest.front());
  rest = rest.subspan(1);
  if (written == nullptr) {
    nest(stmt.body, parent);
    for (Branch& branch : stmt.branches) nest(branch.body, parent);
    into.push_back(std::move(stmt));
    return;
  }
  if (written->is_end) {
    // Where loops share their last statement, an inner one's end directive can only follow them all.
    if (directive::is_loop(written->kind)) return;
    program_.fail(stmt.line, fmt::format("'end {0}' has no '{0}' directive before it in the same block",
                                         directive::to_string(written->kind)));
  }
  if (parent != nullptr && parent->region() != nullptr)
    require_device_directive(written->kind, program_.position(stmt.line));
  program_.require_understood(stmt.line);
  Construct& construct = program_.add_construct(stmt.line, stmt.scope, &unit_, parent);
  const std::vector<const directive::Text*> operands = operands_of(construct.directive);
  for (size_t index = 0; index < operands.size(); ++index) {
    Expr typed = stmt.exprs.at(index).symbol->value;
    construct.operands.emplace(operands[index]->offset, typed.op == Op::Parentheses ? typed[0] : typed);
  }
  Stmt made{.kind = Stmt::Kind::Directive, .line = stmt.line, .scope = stmt.scope, .construct = &construct};
  if (directive::has_statement(construct.kind())) take_body(rest, construct, made.body);
  made.end_line = construct.end_line;
  into.push_back(std::move(made));
}

bool Program::Nesting::take_end(Rest& rest, Construct& construct) const {
  const directive::Directive* end = directive_at(rest);
  if (end == nullptr || !end->is_end) return false;
  // Programs also close `parallel loop` with `end parallel`.
  const bool is_alike = directive::is_compute(end->kind) && directive::is_compute(construct.kind()) &&
                        construct_of(end->kind) == construct_of(construct.kind()) &&
                        directive::is_loop(construct.kind());
  if (end->kind != construct.kind() && !is_alike) return false;
  construct.end_line = rest.front().line;
  rest = rest.subspan(1);
  return true;
}

void Program::Nesting::take_atomic_assignments(Rest& rest, Construct& construct, Block& body) {
  for (int count = construct.directive.has(directive::ClauseKind::Capture) ? 2 : 1; count > 0; --count) {
    if (!rest.empty()) program_.require_understood(rest.front().line);
    if (rest.empty() || rest.front().kind != Stmt::Kind::Assign)
      program_.fail(construct.line, "'atomic' must be followed by an assignment, and 'atomic capture' by two");
    take(rest, &construct, body);
  }
}

void Program::Nesting::take_body(Rest& rest, Construct& construct, Block& body) {
  const std::string_view name = directive::to_string(construct.kind());
  if (directive::is_loop(construct.kind())) {
    if (const directive::Directive* second = directive_at(rest); second != nullptr && !second->is_end) {
      program_.fail(rest.front().line, "a directive cannot stand between a loop directive and its loop",
                    "give the loop one directive with all the clauses");
    }
    if (rest.empty() || !is_loop(rest.front()))
      program_.fail(construct.line, fmt::format("'{}' must be followed by a 'do' loop", name));
    take(rest, &construct, body);
    take_end(rest, construct);
  } else if (construct.kind() == Kind::Atomic) {
    take_atomic_assignments(rest, construct, body);
    take_end(rest, construct);
  } else {
    while (!take_end(rest, construct)) {
      const directive::Directive* next = directive_at(rest);
      if (rest.empty() || (next != nullptr && next->is_end && !directive::is_loop(next->kind)))
        program_.fail(construct.line, fmt::format("'{0}' has no 'end {0}' directive after it in the same block", name));
      take(rest, &construct, body);
    }
  }
}

}  // namespace acctune::frontend::fortran
