#include "frontend/fortran/flow/memory.h"

#include <algorithm>

#include <fmt/core.h>

#include "frontend/fortran/flow/words.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

bool may_be_finalised(const Type& type, std::set<const Record*>& seen) {
  if (type.is_polymorphic) return true;
  if (type.record == nullptr || !seen.insert(type.record).second) return false;
  return type.record->has_final || std::ranges::any_of(type.record->components, [&](const Symbol* component) {
           return !component->is_pointer && may_be_finalised(component->type, seen);
         });
}

}  // namespace

Memory::Memory(const Program& source) : FlowTerms(ir::Language::Fortran), program(source) { find_captured(); }

/// By their text, since not every statement shows its variables in the tree.
void Memory::find_captured() {
  for (const Unit& unit : program.tree().units) {
    if (unit.scope->symbol == nullptr || !is_internal(*unit.scope->symbol)) continue;
    for (const auto& [name, symbol] : unit.scope->parent->names) {
      if (symbol->is_target && symbol->owner == unit.scope->parent)
        captured_.insert(symbol);  // It may be in a namelist.
    }
    for (int line = unit.line; line <= unit.end_line; ++line) {
      for (const Symbol* symbol : symbols_in(program, line, unit.scope->parent)) {
        if (unit_of(symbol->owner) == unit_of(unit.scope->parent)) captured_.insert(symbol);
      }
    }
  }
}

TermId Memory::arithmetic(Form form, TermId left, TermId right) {
  if (left == kNone || right == kNone) return kNone;
  if (right == constant(form == Form::Add || form == Form::Subtract ? 0 : 1)) return left;
  return term({form, ir::Type::Int64, left, right});
}

TermId Memory::counter(TermId first, TermId last, int variable) {
  return first == kNone || last == kNone ? kNone : term({Form::Counter, ir::Type::Int64, first, last, variable});
}

bool Memory::holds(TermId whole, TermId part) const {
  return whole == part || (whole != kNone && (holds((*this)[whole].first, part) || holds((*this)[whole].second, part)));
}

int Memory::temporary() {
  summary.variables.emplace_back();
  return static_cast<int>(summary.variables.size()) - 1;
}

int Memory::variable(const Symbol& symbol) {
  const auto [entry, is_new] = variables_.try_emplace(&symbol, static_cast<int>(summary.variables.size()));
  if (!is_new) return entry->second;
  host::Variable made{.name = symbol.name, .is_pointer = symbol.is_pointer || symbol.shape == Shape::AssumedSize};
  if (symbol.line > 0) made.position = program.statement(symbol.line).begin;
  const bool is_common_block = symbol.role == Role::Other;
  if (is_common_block || symbol.owner->kind == Scope::Kind::Module) {
    made.storage = host::Storage::External;
    made.symbol = linker_name(symbol, program.options());
    made.is_defined = is_common_block || symbol.line > 0;
  } else if (is_captured(symbol) || (!symbol.is_dummy && (symbol.is_saved || !program.options().automatic))) {
    made.storage = host::Storage::Internal;
  }
  const bool has_fixed_size = std::ranges::all_of(
      symbol.bounds, [](const Bounds& bounds) { return constant_of(bounds.lower) && constant_of(bounds.upper); });
  if (!is_common_block && !symbol.is_dummy && has_fixed_size) made.bytes = storage_bytes(symbol);
  // Old programs declare a dummy array as a(1) and use all that they are given.
  if (symbol.is_dummy && symbol.rank() > 0 && constant_of(symbol.bounds.back().upper) == 1) made.is_pointer = true;
  summary.variables.push_back(std::move(made));
  return entry->second;
}

int Memory::variable_named(const Symbol& symbol, const std::string& name) {
  const int own = variable(symbol);
  if (name == symbol.name) return own;
  const auto [entry, is_new] = renamed_.try_emplace({&symbol, name}, static_cast<int>(summary.variables.size()));
  if (is_new) {
    host::Variable renamed = summary.variables[own];
    renamed.name = name;
    summary.variables.push_back(std::move(renamed));
  }
  return entry->second;
}

TermId Memory::storage(const Symbol& symbol) {
  if (symbol.common_block != nullptr) return member(address(variable(*symbol.common_block)), symbol.common_offset);
  const TermId own = address(variable(symbol));
  return symbol.is_dummy && !symbol.is_value && !is_copied(symbol) ? load(own) : own;
}

TermId Memory::bound_on_entry(const Symbol& array, int dimension, bool is_upper) {
  const auto [entry, is_new] = bounds_.try_emplace({&array, dimension, is_upper});
  if (is_new) entry->second = temporary();
  return load(address(entry->second), ir::Type::Int64);
}

bool Memory::is_copied(const Symbol& dummy) {
  return dummy.is_dummy && dummy.intent == Intent::In && dummy.rank() == 0 && dummy.shape == Shape::Scalar &&
         !dummy.is_indirect() && !dummy.is_target && !dummy.is_value && storage_type(dummy.type) != ir::Type::Void;
}

std::string Memory::symbol_of(const Symbol& procedure) const {
  if (procedure.is_dummy || procedure.is_pointer) return {};
  const std::string name = program.linker_name(procedure);
  return is_internal(procedure) ? fmt::format(".{}.{}", unit_of(procedure.owner)->first_line, procedure.name) : name;
}

bool may_hold_addresses(const Type& type) {
  return type.category == Category::Derived || type.category == Category::None ||
         (type.category == Category::Integer && type.kind == sizeof(void*));
}

bool may_be_finalised(const Type& type) {
  std::set<const Record*> seen;
  return may_be_finalised(type, seen);
}

bool is_contiguous(const Symbol& array) {
  return array.role == Role::Variable && (array.shape == Shape::Explicit || array.shape == Shape::AssumedSize ||
                                          array.is_allocatable || array.is_contiguous);
}

}  // namespace acctune::frontend::fortran
