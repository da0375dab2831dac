// What the directives of compute constructs and loops mean in the IR, in any language.
#pragma once

#include <functional>

#include "directive/directive.h"
#include "ir/module.h"
#include "support/error.h"

namespace acctune::frontend {

ir::Construct construct_of(directive::Kind kind);

/// The arguments of a clause, whose product is a size.
using Factors = std::vector<const directive::Text*>;
using SizeReader = std::function<ir::Expr(const Factors&)>;

/// Only a front end can evaluate a clause's arguments.
struct ArgumentReader {
  SizeReader size;
  std::function<int(const directive::Text&)> positive_constant;
  std::function<int(const directive::Text&)> tile_size;
};

ir::Sizes region_sizes(const directive::Directive& directive, const SizeReader& size);

/// `routine` is the directive of the procedure that holds a loop outside any compute construct.
ir::Promise loop_promise(const directive::Directive& directive, bool is_in_kernels,
                         const directive::Directive* routine);
ir::LoopClauses loop_clauses(const directive::Directive& directive, ir::Promise promise, const Position& position,
                             const ArgumentReader& reader);

ir::Reducer reducer_of(directive::Operator written);
bool can_reduce(ir::Reducer reducer, ir::Type type);

/// Throws UserError if the directive cannot stand inside a compute construct.
void require_device_directive(directive::Kind kind, const Position& position);

/// Throws UserError if a loop asks for a wider level than one that a loop around it has. A level that both have is
/// two dimensions of it, as programs write `gang vector` twice.
void require_nested_levels(const directive::Directive& outer, const directive::Directive& inner,
                           const Position& position);

/// The warning for a loop under `collapse` or `tile` whose bounds mention an outer loop's counter.
Diagnostic not_rectangular(const Position& position, const std::string& counter);

}  // namespace acctune::frontend
