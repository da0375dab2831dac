#include "runtime/diagnostics/first_reads.h"

#include <algorithm>

#include "ir/walk.h"

namespace acctune::runtime {
namespace {

struct Access {
  ir::Expr address;
  Position position;
  bool is_write = false;
  bool is_conditional = false;
};

std::optional<ir::VariableId> root_of(const ir::Expr& address) {
  if (address.is(ir::Op::Address)) return root_of(address[0]);
  return address.is(ir::Op::Variable) ? std::optional(address->variable) : std::nullopt;
}

/// Lists accesses in the order of the text.
class AccessLister {
 public:
  void add(const ir::Block& block, bool is_conditional) {
    for (const ir::Stmt& stmt : block) {
      ir::for_each_expr(stmt, [&](const ir::Expr& expr) { add_loads(expr, stmt, is_conditional); });
      add_own(stmt, is_conditional);
      ir::for_each_block(stmt, [&](const ir::Block& inner) { add(inner, is_conditional || !stmt.is<ir::Loop>()); });
    }
  }

  std::vector<Access> accesses;
  ir::VariableSet storage;  ///< Pointers to the kernel's own arrays.

 private:
  void add_loads(const ir::Expr& expr, const ir::Stmt& stmt, bool is_conditional) {
    const bool chooses = expr.is(ir::Op::Select) || expr.is(ir::Op::And) || expr.is(ir::Op::Or);
    for (const ir::Expr& operand : expr->operands) add_loads(operand, stmt, is_conditional || chooses);
    if (expr.is(ir::Op::Load)) {
      accesses.push_back({expr[0], expr->position.line > 0 ? expr->position : stmt.position, false, is_conditional});
    }
  }

  void add_own(const ir::Stmt& stmt, bool is_conditional) {
    const auto note = [&](const ir::Expr& address, bool is_write) {
      accesses.push_back({address, stmt.position, is_write, is_conditional});
    };
    if (const auto* store = stmt.as<ir::Store>()) note(store->address, true);
    if (const auto* copy = stmt.as<ir::Copy>()) {
      if (copy->source) note(copy->source, false);
      note(copy->destination, true);
    }
    if (const auto* atomic = stmt.as<ir::Atomic>(); atomic != nullptr && atomic->updated) {
      if (ir::mentions(atomic->updated, atomic->old) && !atomic->updated.is(ir::Op::Variable))
        note(atomic->address, false);
      note(atomic->address, true);
    }
    if (const auto* declare = stmt.as<ir::Declare>(); declare != nullptr && declare->bytes)
      storage.insert(declare->variable);
  }
};

std::optional<Position> first_read(const AccessLister& lister, const ir::VariableSet& known_roots, ir::VariableId array,
                                   bool is_written) {
  std::vector<const Access*> reads;
  for (const Access& access : lister.accesses) {
    const auto root = root_of(access.address);
    if (!access.is_write) {
      if (root == array && !is_written) return access.position;
      if (root == array && !access.is_conditional) reads.push_back(&access);
    } else if (is_written && (root == array || !root || !known_roots.contains(*root))) {
      const auto same = std::ranges::find(reads, access.address, &Access::address);
      return same != reads.end() ? std::optional((*same)->position) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::optional<Position>> first_reads(const codegen::Kernel& kernel) {
  AccessLister lister;
  lister.add(kernel.region.code.body, false);
  ir::VariableSet known_roots = lister.storage;
  for (const ir::Parameter& parameter : kernel.region.parameters) known_roots.insert(parameter.variable);

  std::vector<std::optional<Position>> reads(kernel.uses.size());
  for (size_t index = 0; index < reads.size(); ++index) {
    const codegen::ParameterUse& use = kernel.uses[index];
    if (!use.read) continue;
    reads[index] = first_read(lister, known_roots, kernel.region.parameters[index].variable, use.written);
    if (!reads[index] && !use.written) reads[index] = kernel.position;
  }
  return reads;
}

}  // namespace acctune::runtime
