#include <algorithm>

#include <fmt/core.h>

#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using host::Use;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// A library that knows none of the program's names.
bool is_of_system(const Symbol& procedure) {
  const std::string& module = procedure.owner->name;
  return procedure.line == 0 && procedure.owner->kind == Scope::Kind::Module &&
         (module.starts_with("__fortran") || module.starts_with("ieee_") ||
          is_one_of(module, {"iso_c_binding", "iso_fortran_env", "openacc", "omp_lib", "mpi", "mpi_f08", "netcdf",
                             "pnetcdf", "hdf5"}));
}

bool is_whole(const Expr& expr) { return (expr.op == Op::Name || expr.op == Op::Component) && is_designator(expr); }

/// Whether a callee that wants contiguous memory gets the array itself, and not a copy.
bool is_simply_contiguous(const Expr& expr) {
  if (expr.rank == 0) return true;
  const Expr& whole = expr.op == Op::Subscripted ? expr[0] : expr;
  if (!is_whole(whole) || !is_contiguous(*whole.symbol) || (whole.op == Op::Component && whole[0].rank > 0))
    return false;
  bool is_full = true;
  for (size_t index = 1; expr.op == Op::Subscripted && index < expr.operands.size(); ++index) {
    const Expr& subscript = expr[index];
    const bool is_range = subscript.op == Op::Triplet;
    if (is_range ? !is_full || constant_of(subscript[2]) != 1 : subscript.rank > 0) return false;
    is_full = is_range && !subscript[0] && !subscript[1];
  }
  return true;
}

bool has_descriptor(const Symbol* dummy) {
  return dummy != nullptr && (dummy->shape == Shape::AssumedShape || dummy->shape == Shape::AssumedRank);
}

/// C passes and returns records in a way of its own, and finds an array through a descriptor.
bool differs_in_c(const Symbol* dummy, bool is_by_value) {
  const bool is_record =
      dummy != nullptr && dummy->type.record != nullptr && !dummy->type.record->name.ends_with("ptr");
  return has_descriptor(dummy) || (is_record && is_by_value);
}

/// How a directive in the caller could name the argument; empty if it could not.
std::string text_of(const Expr& actual) {
  return actual.op == Op::Name && actual.symbol->role == Role::Variable ? actual.symbol->name : "";
}

bool has_vector_subscript(const Expr& designator) {
  const auto is_vector = [](const Expr& subscript) { return subscript.op != Op::Triplet && subscript.rank > 0; };
  return designator.op == Op::Subscripted &&
         std::any_of(designator.operands.begin() + 1, designator.operands.end(), is_vector);
}

}  // namespace

TermId Effects::target_of(const Expr& expr) {
  if (expr.op == Op::Call) return call(expr);
  if (!is_designator(expr)) {
    value(expr);
    return kNone;
  }
  if (!is_whole(expr)) return expr.rank == 0 ? place_of(expr).address : memory.somewhere(place_of(expr).address);
  const Symbol& symbol = *expr.symbol;
  const TermId data = data_of(object_of(expr));
  const bool may_be_part = symbol.is_dummy && (symbol.shape == Shape::Explicit || symbol.shape == Shape::AssumedSize);
  return may_be_part ? memory.somewhere(data) : data;
}

TermId Effects::pass_value(const Expr& actual) {
  const TermId given = value(actual);
  const TermId copy = memory.address(function_.locals.emplace_back(memory.temporary()));
  const bool is_one = actual.rank == 0 && actual.type.category != Category::Derived;
  access(copy, is_one ? fortran::size_of(actual.type) : 0, Use::Write);
  flow(is_one ? copy : memory.somewhere(copy), given);
  if (!is_one) access(copy, 0, Use::End);
  // A function's result may be a pointer, whose target the callee then gets.
  const bool may_point = actual.op == Op::Call && actual.symbol->result != nullptr && actual.symbol->result->is_pointer;
  return may_point ? memory.either(copy, memory.somewhere(call(actual))) : copy;
}

void Effects::redefine(const Expr& designator) {
  if (may_be_finalised(designator.type)) give_up();
  const Place place = place_of(designator);
  conditionally([&] {
    access(place, Use::Write);
    access_owned(place.address, designator.type, Use::End);
  });
}

TermId Effects::pass_descriptor(const Expr& actual, const Symbol& dummy) {
  if (is_whole(actual) && (dummy.is_pointer ? actual.symbol->is_pointer : actual.symbol->is_allocatable)) {
    const Object object = object_of(actual);
    if (dummy.is_allocatable && dummy.intent == Intent::Out) conditionally([&] { release(object); });
    return object.storage;
  }
  const TermId descriptor = memory.address(function_.locals.emplace_back(memory.temporary()));
  access(descriptor, sizeof(void*), Use::Write);
  flow(descriptor, target_of(actual));
  return descriptor;
}

TermId Effects::pass(const Expr& actual, const Symbol* dummy, const Symbol& callee) {
  if (!actual) return kNone;
  if (callee.binding_label && dummy != nullptr && differs_in_c(dummy, dummy->is_value)) give_up();
  if (dummy != nullptr && dummy->is_indirect()) return pass_descriptor(actual, *dummy);
  if (dummy != nullptr && dummy->is_value) return value(actual);
  if (!is_designator(actual)) return pass_value(actual);

  if (dummy != nullptr && dummy->intent == Intent::Out && actual.type.category == Category::Derived) redefine(actual);
  const bool takes_strides =
      callee.is_elemental || (has_descriptor(dummy) && !dummy->is_contiguous && actual.op != Op::Component &&
                              (actual.op != Op::Subscripted || actual[0].op == Op::Name));
  if (has_vector_subscript(actual) || (!takes_strides && !is_simply_contiguous(actual))) {
    // The callee may get a copy, which is gone after the call. A use of the original keeps any plan out of it.
    conditionally([&] {
      value(actual);
      if (dummy == nullptr || dummy->intent != Intent::In) access(place_of(actual), Use::Write);
    });
    return memory.somewhere(target_of(actual));
  }
  if (callee.is_elemental && actual.rank > 0) return memory.somewhere(target_of(actual));
  return is_whole(actual) && !has_descriptor(dummy) ? data_of(object_of(actual)) : target_of(actual);
}

TermId Effects::call(const Expr& expr) {
  const Symbol& callee = *expr.symbol;
  if (callee.role != Role::Procedure || (callee.binding_label && differs_in_c(callee.result, true))) give_up();
  if (callee.value) {  // A statement function.
    const TermId given = operands(expr);
    return memory.either(given, value(callee.value));
  }
  const Unit* definition = callee.is_dummy || callee.is_pointer ? nullptr : memory.program.definition_of(callee);
  const Symbol& interface = !callee.has_interface && definition != nullptr ? *definition->scope->symbol : callee;
  const bool is_each = callee.is_elemental && std::ranges::any_of(expr.operands, &Expr::rank);
  host::Call made{.symbol = memory.symbol_of(callee),
                  .name = callee.name,
                  .is_system = is_of_system(callee),
                  .is_certain = conditions_ == 0 && counters_.empty() && !is_each};
  step_->repeats = step_->repeats || is_each;
  for (size_t index = 0; index < expr.operands.size(); ++index) {
    made.arguments.push_back(
        pass(expr[index], index < interface.dummies.size() ? interface.dummies[index] : nullptr, interface));
    made.texts.push_back(text_of(expr[index]));
  }
  if (may_be_finalised(expr.type)) give_up();
  made.number = calls_++;
  const bool leads_somewhere = (callee.result != nullptr && callee.result->is_pointer) ||
                               (expr.type.category != Category::None && may_hold_addresses(expr.type));
  const TermId result =
      leads_somewhere ? memory.term({Form::Result, ir::Type::Void, kNone, kNone, made.number}) : kNone;
  step_->calls.push_back(std::move(made));
  return result;
}

void Effects::redirect(const Expr& expr, bool moves) {
  const Object to = object_of(expr[1]);
  if (moves) release(to);
  flow(to.storage, moves ? target_of(expr[0]) : memory.somewhere(value(expr[0])));
  if (moves) access(object_of(expr[0]).storage, sizeof(void*), Use::Write);
  access(to.storage, descriptor::bytes(to.symbol->rank()), Use::Write);
  for (size_t index = 2; index < expr.operands.size(); ++index) value(expr[index]);
}

TermId Effects::intrinsic(const Expr& expr) {
  std::string_view name = expr.text;
  if (name.starts_with("__builtin_")) name.remove_prefix(std::string_view("__builtin_").size());
  if (is_one_of(name, {"loc", "c_loc"})) return memory.somewhere(target_of(expr[0]));
  if (is_one_of(name, {"allocated", "associated", "present", "size", "lbound", "ubound", "shape", "len", "sizeof",
                       "c_sizeof", "storage_size", "is_contiguous", "rank"})) {
    target_of(expr[0]);
    for (size_t index = 1; index < expr.operands.size(); ++index)
      name == "associated" ? target_of(expr[index]) : value(expr[index]);
    return kNone;
  }
  if (expr.type.category != Category::None || name == "null") return operands(expr);

  if (is_one_of(name, {"move_alloc", "c_f_pointer"}) && is_whole(expr[1]) &&
      (name == "c_f_pointer" || is_whole(expr[0]))) {
    redirect(expr, name == "move_alloc");
    return kNone;
  }
  if (is_one_of(name, {"system_clock", "cpu_time", "date_and_time", "etime", "second"})) {
    step_->barrier = fmt::format("'{}' reads a clock", name);
  } else if (!is_one_of(name, {"random_number", "random_seed", "mvbits", "get_command", "get_command_argument",
                               "get_environment_variable"})) {
    give_up();
  }
  for (const Expr& operand : expr.operands) {
    value(operand);
    if (is_designator(operand)) redefine(operand);
  }
  return kNone;
}

}  // namespace acctune::frontend::fortran
