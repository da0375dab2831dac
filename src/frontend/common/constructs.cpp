#include "frontend/common/constructs.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "directive/print.h"

namespace acctune::frontend {

using directive::ClauseKind;
using directive::Kind;
using directive::Operator;
using ir::Promise;

ir::Construct construct_of(Kind kind) {
  if (kind == Kind::Kernels || kind == Kind::KernelsLoop) return ir::Construct::Kernels;
  return kind == Kind::Serial || kind == Kind::SerialLoop ? ir::Construct::Serial : ir::Construct::Parallel;
}

ir::Sizes region_sizes(const directive::Directive& directive, const SizeReader& size) {
  const auto size_of = [&](ClauseKind kind) {
    const directive::Clause* clause = directive.find(kind);
    if (clause == nullptr) return ir::Expr();
    Factors factors;
    factors.reserve(clause->arguments.size());
    for (const directive::Argument& argument : clause->arguments) factors.push_back(&argument.value);
    return size(factors);
  };
  return {size_of(ClauseKind::NumGangs), size_of(ClauseKind::NumWorkers), size_of(ClauseKind::VectorLength)};
}

Promise loop_promise(const directive::Directive& directive, bool is_in_kernels, const directive::Directive* routine) {
  if (directive.has(ClauseKind::Seq) || (routine != nullptr && routine->has(ClauseKind::Seq))) return Promise::Seq;
  if (directive.has(ClauseKind::Independent)) return Promise::Independent;
  return directive.has(ClauseKind::Auto) || is_in_kernels ? Promise::Auto : Promise::Independent;
}

ir::LoopClauses loop_clauses(const directive::Directive& directive, Promise promise, const Position& position,
                             const ArgumentReader& reader) {
  const auto size_of = [&](ClauseKind level) {
    const directive::Clause* clause = directive.find(level);
    const directive::Text* size = clause != nullptr ? clause->argument() : nullptr;
    return size != nullptr ? reader.size({size}) : ir::Expr();
  };
  ir::LoopClauses clauses;
  if (promise != Promise::Seq) {
    clauses.levels = {directive.has(ClauseKind::Gang), directive.has(ClauseKind::Worker),
                      directive.has(ClauseKind::Vector)};
    clauses.sizes = {size_of(ClauseKind::Gang), size_of(ClauseKind::Worker), size_of(ClauseKind::Vector)};
  }
  if (const directive::Clause* gang = directive.find(ClauseKind::Gang)) {
    const directive::Text* chunk = gang->argument(directive::Label::Static);
    clauses.static_gangs = chunk != nullptr;
    if (chunk != nullptr && chunk->text != "*") clauses.static_chunk = reader.size({chunk});
    const directive::Text* dimension = gang->argument(directive::Label::Dim);
    if (dimension != nullptr && reader.positive_constant(*dimension) > 3)
      throw UserError(position, "a gang dimension must be 1, 2 or 3");
  }
  if (const directive::Clause* collapse = directive.find(ClauseKind::Collapse))
    clauses.collapse = reader.positive_constant(*collapse->argument());
  if (const directive::Clause* tile = directive.find(ClauseKind::Tile)) {
    for (const directive::Argument& size : tile->arguments)
      clauses.tile.push_back(size.value.text == "*" ? 0 : reader.tile_size(size.value));
  }
  return clauses;
}

ir::Reducer reducer_of(Operator written) {
  switch (written) {
    case Operator::Multiply: return ir::Reducer::Multiply;
    case Operator::Max: return ir::Reducer::Max;
    case Operator::Min: return ir::Reducer::Min;
    case Operator::BitAnd: return ir::Reducer::BitAnd;
    case Operator::BitOr: return ir::Reducer::BitOr;
    // From a private value of false, both add up by exclusive or, as x .eqv. y is x .neqv. (.not. y).
    case Operator::Eqv:
    case Operator::Neqv:
    case Operator::BitXor: return ir::Reducer::BitXor;
    case Operator::And: return ir::Reducer::And;
    case Operator::Or: return ir::Reducer::Or;
    default: return ir::Reducer::Add;
  }
}

bool can_reduce(ir::Reducer reducer, ir::Type type) {
  using enum ir::Reducer;
  if (type == ir::Type::Pointer) return false;
  if (reducer == BitAnd || reducer == BitOr || reducer == BitXor) return !ir::is_floating(type);
  return reducer == Add || reducer == Multiply || !ir::is_complex(type);
}

void require_device_directive(Kind kind, const Position& position) {
  if (!directive::is_for_host(kind)) return;
  throw UserError(position, fmt::format("'{}' cannot stand inside a compute construct", directive::to_string(kind)),
                  directive::is_loop(kind) ? "write 'loop' alone for an inner loop" : "");
}

void require_nested_levels(const directive::Directive& outer, const directive::Directive& inner,
                           const Position& position) {
  constexpr std::array kLevels{ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector};
  const auto widest = [&](const directive::Directive& directive) {
    return std::ranges::find_if(kLevels, [&](ClauseKind level) { return directive.has(level); });
  };
  if (widest(outer) == kLevels.end() || widest(inner) >= widest(outer)) return;
  throw UserError(
      position,
      fmt::format("a '{}' loop cannot stand inside a '{}' loop", to_string(*widest(inner)), to_string(*widest(outer))),
      "from the outside in, the levels are gang, worker and vector");
}

Diagnostic not_rectangular(const Position& position, const std::string& counter) {
  return {Severity::Warning, position,
          fmt::format("the bounds of a loop that this directive joins depend on '{}', which OpenACC forbids", counter),
          "acctune runs each iteration once all the same; for other compilers, give the inner loop a directive of its "
          "own"};
}

}  // namespace acctune::frontend
