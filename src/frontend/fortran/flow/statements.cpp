#include <algorithm>
#include <ranges>
#include <utility>

#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/flow/words.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using host::Use;
using Kind = Stmt::Kind;

bool is_input_or_output(std::string_view text) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"read", "write", "print", "open", "close", "inquire", "flush", "rewind",
                                              "backspace", "endfile"},
      [&](std::string_view keyword) { return text.starts_with(keyword); });
}

/// Whether the array is an operand of the whole expression, which then has its shape.
bool has_shape_of(const Expr& expr, const Expr& array) {
  const bool is_elementwise = expr.op >= Op::Convert && expr.op <= Op::MakeComplex;
  return is_same(expr, array) || (is_elementwise && std::ranges::any_of(expr.operands, [&](const Expr& operand) {
                                    return has_shape_of(operand, array);
                                  }));
}

bool is_understood(const Program& program, int line) {
  try {
    program.require_understood(line);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

/// The variables that live only as long as the scope runs.
std::vector<const Symbol*> locals_of(const Program& program, const Scope& scope) {
  std::vector<const Symbol*> locals;
  for (const auto& [name, symbol] : scope.names) {
    const bool is_result = scope.symbol != nullptr && scope.symbol->result == symbol;
    if (symbol->role == Role::Variable && symbol->owner == &scope && !symbol->is_dummy && !is_result &&
        !symbol->is_saved && symbol->common_block == nullptr &&
        (program.options().automatic || scope.symbol == nullptr))
      locals.push_back(symbol);
  }
  return locals;
}

}  // namespace

void Effects::give_up() {
  step_->barrier = "acctune cannot follow this statement";
  host::Call unknown{.number = calls_++, .symbol = "?", .name = "code that acctune cannot follow"};
  std::set<const Symbol*> named = symbols_in(memory.program, line_, scope_);
  for (std::vector<const Symbol*> pending(named.begin(), named.end()); !pending.empty();) {
    const Symbol& symbol = *pending.back();
    pending.pop_back();
    if (symbol.role == Role::Variable) unknown.arguments.push_back(memory.storage(symbol));
    if (symbol.role == Role::Procedure && is_internal(symbol)) memory.called_back.insert(memory.symbol_of(symbol));
    // An associate name or a statement function stands for other names.
    if (symbol.role == Role::Variable || symbol.role == Role::Constant) continue;
    walk(symbol.value, [&](const Expr& part) {
      if (part.op != Op::Component && part.symbol != nullptr && named.insert(part.symbol).second)
        pending.push_back(part.symbol);
    });
  }
  unknown.texts.resize(unknown.arguments.size());
  step_->calls.push_back(std::move(unknown));
}

void Effects::allocate(const Object& object, TermId source, bool is_filled) {
  const TermId made = memory.allocation();
  access(object.storage, descriptor::bytes(object.symbol->rank()), Use::Write);
  flow(object.storage, made);
  const Type& type = object.symbol->type;
  if (is_filled || type.category == Category::Derived)
    conditionally([&] { access(memory.somewhere(made), 0, Use::Write); });
  if (is_filled && may_hold_addresses(type)) flow(memory.somewhere(made), source);
  if (memory.program.is_declared(*object.symbol)) step_->barrier = "a declare directive maps what it allocates";
}

void Effects::release(const Object& object) {
  const Symbol& symbol = *object.symbol;
  if (may_be_finalised(symbol.type)) give_up();
  const TermId data = data_of(object);
  access(data, 0, Use::End);
  access_owned(symbol.rank() > 0 ? memory.somewhere(data) : data, symbol.type, Use::End);
  if (symbol.is_indirect()) access(object.storage, sizeof(void*), Use::Write);
  if (memory.program.is_declared(symbol)) step_->barrier = "a declare directive unmaps what it frees";
}

void Effects::manage_memory(const Stmt& stmt) {
  TermId source = kNone;
  for (const Expr& given : stmt.reads) source = memory.either(source, value(given));
  for (const Expr& status : stmt.defines) redefine(status);
  for (const Expr& named : stmt.exprs) {
    if (!is_designator(named)) {
      give_up();
    } else if (stmt.kind == Kind::Allocate) {
      allocate(object_of(named), source, contains(bare_text(memory.program, stmt.line), "source="));
    } else {
      release(object_of(named));
    }
  }
}

void Effects::assign(const Expr& target, const Expr& source) {
  const TermId given = value(source);
  const bool is_allocatable = (target.op == Op::Name || target.op == Op::Component) && target.symbol->is_allocatable &&
                              target.rank == target.symbol->rank() && is_designator(target);
  const bool is_on_device = std::ranges::any_of(
      open_, [](const Stmt* outer) { return outer->kind == Kind::Directive || outer->kind == Kind::Where; });
  const bool keeps_its_shape = is_allocatable && target.rank > 0 &&
                               (source.rank == 0 || has_shape_of(source, target)) && element_bytes(*target.symbol);
  if (is_allocatable && !is_on_device && !keeps_its_shape) {
    const Object object = object_of(target);
    conditionally([&] {
      release(object);
      allocate(object, given, true);
    });
    // As for a vector that grows: the array is freed, but has elements again afterwards.
    step_->throws = "it may allocate the array anew";
  }
  const Place place = place_of(target);
  if (target.type.category == Category::Derived) {
    if (may_be_finalised(target.type)) give_up();
    conditionally([&] { access_owned(place.address, target.type, Use::End); });
  }
  if (has_allocatables(target.type)) {
    // The copies of the components count as one object, and as the originals too.
    const TermId copies = memory.somewhere(memory.allocation());
    for (const TermId holder : {memory.somewhere(place.address), copies}) flow(holder, memory.either(copies, given));
  }
  access(place, Use::Write);
  const bool is_one_integer = target.rank == 0 && target.type.category == Category::Integer;
  if (is_one_integer || may_hold_addresses(target.type))
    flow(is_one_integer ? place.address : memory.somewhere(place.address), given);
}

TermId Effects::counter_for(const Expr& counter, const Expr& first, const Expr& last, const Expr& stride) {
  const TermId from = value(first);
  const TermId to = value(last);
  value(stride);
  if (!is_designator(counter)) {
    give_up();
    return kNone;
  }
  access(place_of(counter), Use::Write);
  const std::int64_t step = constant_of(stride).value_or(0);
  if (step == 0 || counter.type.category != Category::Integer) return kNone;
  return memory.counter(step > 0 ? from : to, step > 0 ? to : from, memory.variable(*counter.symbol));
}

void Effects::count(const Stmt& loop) {
  if (loop.kind == Kind::Do && is_designator(loop.exprs[0])) access(place_of(loop.exprs[0]), Use::Write);
  if (loop.kind == Kind::While && !loop.exprs.empty()) value(loop.exprs[0]);
}

void Effects::loop(const Stmt& stmt) {
  step_->repeats = true;
  const std::map<const Symbol*, TermId> outer = counters_;
  std::map<const Symbol*, TermId> own = outer;
  const std::span<const Expr> ranges =
      std::span(stmt.exprs).subspan(stmt.kind == Kind::Do || stmt.exprs.empty() ? 0 : 1);
  bool is_dense = stmt.kind == Kind::Do || (stmt.kind != Kind::While && !stmt.exprs[0] && stmt.locality.empty());
  for (size_t first = 0; first + 3 < ranges.size(); first += 4) {
    const TermId counter = counter_for(ranges[first], ranges[first + 1], ranges[first + 2], ranges[first + 3]);
    if (counter != kNone) own[ranges[first].symbol] = counter;
    is_dense = is_dense && counter != kNone && std::abs(*constant_of(ranges[first + 3])) == 1;
  }
  for (const Locality& local : stmt.locality) {
    value(reference_to(local.outside));
    conditionally([&] { access(place_of(reference_to(local.outside)), Use::Write); });
  }
  counters_ = std::move(own);
  conditions_ += static_cast<int>(!is_dense);
  if (stmt.kind != Kind::Do && !stmt.exprs.empty()) value(stmt.exprs[0]);
  block(stmt.body);
  conditions_ -= static_cast<int>(!is_dense);
  counters_ = outer;
}

void Effects::jump(const Stmt& stmt) {
  for (const Expr& expr : stmt.exprs) value(expr);
  skips_ = true;
  bool stays = false;
  if (stmt.kind == Kind::Cycle || stmt.kind == Kind::Exit) {
    stays = std::ranges::any_of(open_, [&](const Stmt* outer) {
      return outer != &stmt && (stmt.name.empty() ? is_loop(*outer) : outer->name == stmt.name);
    });
  } else if (stmt.kind != Kind::Return) {
    const Stmt& whole = *open_.front();
    const auto lines = std::views::iota(whole.line + 1, last_line(whole) + 1);
    stays = std::ranges::all_of(stmt.labels, [&](int label) {
      return std::ranges::any_of(lines, [&](int line) { return memory.program.label_at(line) == label; });
    });
    step_->repeats = step_->repeats || stays;
    has_jumps = has_jumps || !stays;
  }
  step_->jumps = step_->jumps || !stays;
}

void Effects::use_namelist(const Symbol& group, bool is_input) {
  bool is_found = false;
  for (int line = 1; std::cmp_less_equal(line, memory.program.source().statements.size()); ++line) {
    const std::string text = bare_text(memory.program, line);
    if (!text.starts_with("namelist/") || !contains(text, '/' + group.name + '/')) continue;
    is_found = group.line > 0;
    for (const Symbol* member : symbols_in(text, group.owner)) {
      if (member->role != Role::Variable) continue;
      if (member->type.category == Category::Derived) give_up();
      value(reference_to(member));
      if (is_input) redefine(reference_to(member));
    }
  }
  if (!is_found) give_up();
}

void Effects::transfer_data(const Stmt& stmt) {
  const std::string text = action_text(memory.program, stmt.line);
  step_->prints = true;
  // The counter of an implied loop is in no expression.
  for (const Symbol* counter : symbols_in(text, scope_, true)) {
    if (counter->role == Role::Variable && counter->type.category == Category::Integer && counter->rank() == 0) {
      step_->repeats = true;
      access(place_of(reference_to(counter)), Use::Write);
    }
  }
  for (const std::vector<Expr>* list : {stmt.kind == Kind::Print ? &stmt.exprs : &stmt.reads, &stmt.defines}) {
    for (const Expr& item : *list) {
      // A type may have a procedure of its own for this.
      if (item.type.category == Category::Derived) give_up();
      value(item);
      if (list == &stmt.defines) redefine(item);
    }
  }
  const std::string controls = text.substr(0, text.starts_with("print") ? text.find(',') : after_parentheses(text));
  for (const Symbol* named : symbols_in(controls, scope_)) {
    if (named->role == Role::Other && !contains(controls, named->name + '(') && !contains(controls, named->name + '='))
      use_namelist(*named, text.starts_with("read"));
  }
  if (contains(text, ",err=") || contains(text, ",end=") || contains(text, ",eor=") || contains(text, "(err=") ||
      contains(text, "(end="))
    step_->jumps = has_jumps = skips_ = true;
}

void Effects::head(const Stmt& stmt) {
  line_ = stmt.line;
  scope_ = stmt.scope;
  if (!is_understood(memory.program, stmt.line)) give_up();
  if (stmt.kind == Kind::Block) enter(*stmt.scope);
  if (stmt.kind == Kind::Other) give_up();
  for (size_t index = stmt.kind == Kind::Do ? 1 : 0; stmt.kind != Kind::While && index < stmt.exprs.size(); ++index) {
    stmt.kind == Kind::Associate&& is_designator(stmt.exprs[index]) ? object_of(stmt.exprs[index]).storage
                                                                    : value(stmt.exprs[index]);
  }
  for (const Branch& branch : stmt.branches) {
    line_ = branch.line;
    if (!is_understood(memory.program, branch.line)) give_up();
    conditions_ += static_cast<int>(&branch != stmt.branches.data());
    for (const Expr& test : branch.tests) value(test);
    conditions_ -= static_cast<int>(&branch != stmt.branches.data());
  }
}

void Effects::block(const Block& statements) {
  for (const Stmt& stmt : statements) statement(stmt);
}

void Effects::statement(const Stmt& stmt) {
  if (stmt.line == 0) return;
  line_ = stmt.line;
  scope_ = stmt.scope;
  open_.push_back(&stmt);
  const bool is_leaf = stmt.body.empty() && stmt.branches.empty();
  if (!is_understood(memory.program, stmt.line)) give_up();
  switch (stmt.kind) {
    case Kind::Continue: break;
    case Kind::Assign: assign(stmt.exprs[0], stmt.exprs[1]); break;
    case Kind::Call: value(stmt.exprs[0]); break;
    case Kind::PointerAssign:
    case Kind::Nullify: point(stmt); break;
    case Kind::Allocate:
    case Kind::Deallocate: manage_memory(stmt); break;
    case Kind::Print: transfer_data(stmt); break;
    case Kind::Do:
    case Kind::While:
    case Kind::Concurrent:
    case Kind::Forall: loop(stmt); break;
    case Kind::Cycle:
    case Kind::Exit:
    case Kind::Goto:
    case Kind::ComputedGoto:
    case Kind::ArithmeticIf:
    case Kind::Return: jump(stmt); break;
    case Kind::Stop:
      for (const Expr& code : stmt.reads) value(code);
      step_->calls.push_back({.number = calls_++, .symbol = "exit", .name = "stop", .is_system = true});
      break;
    case Kind::Directive: device_code(stmt); break;
    default:
      if (stmt.kind == Kind::Other && is_leaf && is_input_or_output(action_text(memory.program, stmt.line))) {
        transfer_data(stmt);
        break;
      }
      head(stmt);
      block(stmt.body);
      for (const Branch& branch : stmt.branches) conditionally([&] { block(branch.body); });
      if (stmt.kind == Kind::Block) leave(*stmt.scope);
  }
  // A call that has an alternate return is one that cannot be followed.
  const bool has_label_argument = !step_->barrier.empty() && (contains(bare_text(memory.program, stmt.line), ",*") ||
                                                              contains(bare_text(memory.program, stmt.line), "(*"));
  if (has_label_argument && action_text(memory.program, stmt.line).starts_with("call")) step_->jumps = has_jumps = true;
  open_.pop_back();
}

void Effects::point(const Stmt& stmt) {
  const bool assigns = stmt.kind == Kind::PointerAssign;
  for (const Expr& pointer : std::span(stmt.exprs).first(assigns ? 1 : stmt.exprs.size())) {
    if (!is_designator(pointer)) {
      give_up();
      continue;
    }
    const TermId storage = object_of(pointer).storage;
    access(storage, descriptor::bytes(pointer.symbol->rank()), Use::Write);
    if (!assigns) continue;
    const TermId target = target_of(stmt.exprs[1]);
    flow(storage, stmt.exprs.size() > 2 ? memory.somewhere(target) : target);
    for (const Expr& bounds : std::span(stmt.exprs).subspan(2)) value(bounds);
  }
}

void Effects::enter_dummy(const Symbol& dummy, bool is_interoperable) {
  const bool is_direct = dummy.role == Role::Variable && !Memory::is_copied(dummy) && !memory.is_captured(dummy);
  const int parameter = function_.parameters.emplace_back(is_direct ? memory.variable(dummy) : memory.temporary());
  if (!is_direct) function_.locals.push_back(parameter);
  if (dummy.role != Role::Variable) return;
  TermId given = memory.load(memory.address(parameter));
  // What C passes for these lies behind one more pointer.
  if (is_interoperable && (dummy.shape == Shape::AssumedShape || dummy.shape == Shape::AssumedRank ||
                           (dummy.is_value && dummy.type.record != nullptr))) {
    escape(given);
    flow(memory.address(parameter), memory.foreign());
  }
  if (is_direct) return;
  std::int64_t bytes = sizeof(void*);
  if (Memory::is_copied(dummy)) {
    bytes = fortran::size_of(dummy.type);
    access(given, bytes, Use::Read);
    given = memory.load(given, storage_type(dummy.type));
  }
  const TermId own = memory.address(memory.variable(dummy));
  access(own, bytes, Use::Write);
  flow(dummy.is_value && dummy.type.record != nullptr ? memory.somewhere(own) : own, given);
}

void Effects::enter(const Scope& scope) {
  if (scope.symbol != nullptr) {
    function_.result = function_.locals.emplace_back(memory.temporary());
    for (const Symbol* dummy : scope.symbol->dummies) {
      if (dummy != nullptr) enter_dummy(*dummy, scope.symbol->binding_label.has_value());
    }
  }
  for (const auto& [name, symbol] : scope.names) {
    if (symbol->role != Role::Variable || symbol->owner != &scope) continue;
    line_ = symbol->line;
    for (const auto& [lower, upper] : symbol->bounds) {
      for (const Expr* bound : {&lower, &upper}) value(*bound);
    }
    value(symbol->length);
    if (symbol->is_dummy && symbol->intent == Intent::Out && !symbol->is_indirect() && symbol->type.record != nullptr)
      redefine(reference_to(symbol));
    // A caller that cannot be seen may leave this to its callee.
    if (symbol->is_dummy && symbol->intent == Intent::Out && symbol->is_allocatable)
      conditionally([&] { release(object_of(*symbol)); });
  }
}

void Effects::leave(const Scope& scope) {
  if (scope.kind == Scope::Kind::Program) return;
  if (const Symbol* result = scope.symbol != nullptr ? scope.symbol->result : nullptr;
      result != nullptr && result->role == Role::Variable) {
    const Expr named = reference_to(result);
    flow(memory.address(function_.result), result->is_pointer ? target_of(named) : value(named));
    if (!result->is_pointer) access(data_of(object_of(*result)), 0, Use::End);
    if (!result->is_pointer) access_owned(place_of(named).address, result->type, Use::End);
  }
  for (const Symbol* local : locals_of(memory.program, scope)) {
    line_ = local->line;
    if (!memory.is_known(*local) && !may_be_finalised(local->type)) continue;
    if (!local->is_pointer) release(object_of(*local));
    access(memory.storage(*local), 0, Use::End);
  }
  if (scope.symbol == nullptr) return;
  for (const int parameter : function_.parameters) access(memory.address(parameter), 0, Use::End);
}

}  // namespace acctune::frontend::fortran
