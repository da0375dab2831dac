#include "directive/validate.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

#include <fmt/core.h>

#include "directive/print.h"
#include "directive/vocabulary.h"

namespace acctune::directive {
namespace {

using enum ClauseKind;

bool is_among(ClauseKind kind, std::initializer_list<ClauseKind> kinds) {
  return std::ranges::find(kinds, kind) != kinds.end();
}

bool may_repeat(const Clause& clause) { return !clause.variables.empty() || is_among(clause.kind, {Wait, DeviceType}); }

bool exclude_each_other(Kind directive, ClauseKind first, ClauseKind second) {
  const auto both = [&](std::initializer_list<ClauseKind> kinds) {
    return is_among(first, kinds) && is_among(second, kinds);
  };
  const bool levels_conflict = directive == Kind::Routine || first == Seq || second == Seq;
  return both({Seq, Independent, Auto}) || both({Read, Write, Update, Capture}) ||
         (levels_conflict && both({Gang, Worker, Vector, Seq}));
}

void check_combinations(const Directive& directive, const Context& context) {
  std::map<std::vector<std::string>, std::vector<ClauseKind>> groups;
  for (const Clause& clause : directive.clauses) {
    const std::string_view name = to_string(clause.kind);
    if (!clause.device_types.empty() && !may_follow_device_type(clause.kind)) {
      context.fail(clause.whole.offset, fmt::format("'{}' cannot follow 'device_type'", name),
                   "move it in front of the first device_type clause");
    }
    if (may_repeat(clause)) continue;
    std::vector<ClauseKind>& group = groups[clause.device_types];
    for (const ClauseKind earlier : group) {
      if (earlier == clause.kind) context.fail(clause.whole.offset, fmt::format("'{}' appears twice", name));
      if (exclude_each_other(directive.kind, earlier, clause.kind)) {
        context.fail(clause.whole.offset, fmt::format("'{}' cannot be combined with '{}'", name, to_string(earlier)));
      }
    }
    group.push_back(clause.kind);
  }
}

void check_private_reductions(const Directive& directive, const Context& context) {
  std::set<std::string> privates;
  for (const Clause& clause : directive.clauses) {
    for (const Variable& variable : clause.variables)
      if (clause.kind == Private) privates.insert(variable.whole.text);
  }
  for (const Clause& clause : directive.clauses) {
    for (const Variable& variable : clause.variables) {
      if (clause.kind != Reduction || !privates.contains(variable.whole.text)) continue;
      context.fail(variable.whole.offset,
                   fmt::format("'{}' is both private and reduced, so its result would be lost", variable.whole.text),
                   "remove it from the private clause: a reduction makes private copies by itself");
    }
  }
}

void check_level(Kind directive, const Clause& clause, const Context& context) {
  const std::string_view name = to_string(clause.kind);
  for (const auto& [label, value] : clause.arguments) {
    if (directive == Kind::Routine && label != Label::Dim) {
      context.fail(value.offset, fmt::format("'{}' takes no size on 'routine'", name));
    }
    if (label == Label::None && (directive == Kind::ParallelLoop || directive == Kind::SerialLoop)) {
      context.warn(value.offset, fmt::format("a size in '{}' is standard only under 'kernels'", name),
                   "on 'parallel', write num_gangs, num_workers or vector_length");
    }
    if (value.text == "*" && label != Label::Static) context.fail(value.offset, "expected an expression, not '*'");
  }
}

void check_arguments(Kind directive, const Clause& clause, const Context& context) {
  const auto& arguments = clause.arguments;
  if (is_among(clause.kind, {Gang, Worker, Vector})) check_level(directive, clause, context);
  const size_t gang_dimensions = directive == Kind::Kernels || directive == Kind::KernelsLoop ? 1 : 3;
  if (clause.kind == NumGangs && arguments.size() > gang_dimensions) {
    context.fail(arguments.back().value.offset, "'num_gangs' takes at most three sizes, and one on 'kernels'");
  }
  if (clause.kind == Default &&
      (arguments.size() != 1 || (arguments[0].value.text != "none" && arguments[0].value.text != "present"))) {
    context.fail(arguments.back().value.offset, "expected default(none) or default(present)");
  }
  if (clause.kind == DeviceType && directive == Kind::Set && arguments.size() > 1) {
    context.fail(arguments[1].value.offset, "'set' takes one device type");
  }
}

void check_needed_clauses(const Directive& directive, const Context& context) {
  const auto has_any = [&](std::initializer_list<ClauseKind> kinds) {
    return std::ranges::any_of(directive.clauses, [&](const Clause& clause) { return is_among(clause.kind, kinds); });
  };
  const bool has_list =
      std::ranges::any_of(directive.clauses, [](const Clause& clause) { return !clause.variables.empty(); });
  const size_t offset = directive.name.offset;
  switch (directive.kind) {
    case Kind::EnterData:
    case Kind::ExitData:
    case Kind::HostData:
    case Kind::Update:
    case Kind::Declare:
      if (!has_list) context.fail(offset, fmt::format("'{}' needs a clause that names data", directive.name.text));
      break;
    case Kind::Data:
      if (!has_list && !has_any({Default})) context.warn(offset, "this 'data' construct names no data");
      break;
    case Kind::Set:
      if (!has_any({DefaultAsync, DeviceNum, DeviceType})) {
        context.fail(offset, "'set' needs default_async, device_num or device_type");
      }
      break;
    case Kind::Routine:
      if (!has_any({Gang, Worker, Vector, Seq})) context.warn(offset, "'routine' names no level; it is taken as 'seq'");
      break;
    default: break;
  }
}

}  // namespace

void validate(const Directive& directive, const Context& context) {
  if (directive.is_end) return;
  check_combinations(directive, context);
  check_private_reductions(directive, context);
  for (const Clause& clause : directive.clauses) check_arguments(directive.kind, clause, context);
  check_needed_clauses(directive, context);
}

}  // namespace acctune::directive
