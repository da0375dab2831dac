#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/flow/words.h"
#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

using host::Use;

constexpr int kDeepestOwner = 4;

bool can_compute(const Memory& memory, TermId id, const std::map<TermId, std::string>& known,
                 std::set<TermId>& inputs) {
  if (id == kNone) return false;
  if (known.contains(id)) {
    inputs.insert(id);
    return true;
  }
  const host::Term& term = memory[id];
  switch (term.form) {
    case Form::Constant: return true;
    case Form::Member: return can_compute(memory, term.first, known, inputs);
    case Form::Element:
    case Form::Add:
    case Form::Subtract:
    case Form::Multiply:
    case Form::Divide:
    case Form::Counter:
      return can_compute(memory, term.first, known, inputs) && can_compute(memory, term.second, known, inputs);
    default: return false;
  }
}

/// Whether a bound has the same value throughout its procedure.
bool is_fixed(const Expr& bound) {
  bool fixed = static_cast<bool>(bound);
  walk(bound, [&](const Expr& part) {
    const bool is_arithmetic = part.op == Op::Constant || part.op == Op::Convert || part.op == Op::Parentheses ||
                               part.op == Op::Add || part.op == Op::Subtract || part.op == Op::Multiply;
    fixed = fixed && (is_arithmetic || (part.op == Op::Name && Memory::is_copied(*part.symbol)));
  });
  return fixed;
}

}  // namespace

bool is_designator(const Expr& expr) {
  if (expr.op == Op::Name) {
    return expr.symbol->role == Role::Variable || expr.symbol->role == Role::Association;
  }
  const bool is_part = expr.op == Op::Component || expr.op == Op::Subscripted || expr.op == Op::Substring ||
                       expr.op == Op::RealPart || expr.op == Op::ImaginaryPart;
  return is_part && is_designator(expr[0]);
}

host::Step Effects::step(const Scope* scope, int line, const std::function<void()>& add) {
  host::Step made;
  if (line > 0) made.begin = memory.program.statement(line).begin;
  step_ = &made;
  hook_scope_ = scope_ = scope;
  line_ = line;
  skips_ = false;
  spellings_.clear();
  own_arrays_.clear();
  add();
  for (host::Access& each : made.accesses) each.is_certain = each.is_certain && !skips_;
  for (host::Call& each : made.calls) each.is_certain = each.is_certain && !skips_;
  step_ = nullptr;
  return made;
}

std::vector<std::string> Effects::choose_inputs(host::Step& made) const {
  for (const char* needed : {"loc", "lbound", "ubound", "int"}) {
    const Symbol* own = find_name(hook_scope_, needed);
    if (own != nullptr && (own->role != Role::Procedure || own->has_interface)) return {};
  }
  std::set<TermId> inputs;
  for (host::Access& each : made.accesses) {
    if (each.bytes == 0 || memory[each.address].form == Form::Address) continue;
    std::set<TermId> more = inputs;
    each.is_computable = can_compute(memory, each.address, spellings_, more) && more.size() <= kMostInputs;
    if (each.is_computable) inputs = std::move(more);
  }
  std::vector<std::string> texts;
  for (const TermId input : inputs) {
    made.inputs.push_back(input);
    texts.push_back(spellings_.at(input));
  }
  // gfortran trusts a callee not to keep an address, and would move loads of such an array above the hook.
  for (const std::string& address : own_arrays_) {
    if (std::ranges::count(texts, address) == 0) texts.push_back(address);
  }
  return texts;
}

void Effects::access(const Place& place, Use use) {
  if (place.address == kNone) return;
  const auto is_in_address = [&](const auto& counter) { return memory.holds(place.address, counter.second); };
  const bool is_certain = conditions_ == 0 && place.is_dense && std::ranges::all_of(counters_, is_in_address);
  const auto is_same = [&](const host::Access& other) {
    return std::tie(other.address, other.bytes, other.use, other.is_certain) ==
           std::tie(place.address, place.bytes, use, is_certain);
  };
  if (std::ranges::none_of(step_->accesses, is_same)) {
    step_->accesses.push_back(
        {.address = place.address, .bytes = place.bytes, .use = use, .is_certain = is_certain, .index = place.element});
  }
}

void Effects::flow(TermId address, TermId stored, std::string text) {
  if (address != kNone) step_->flows.push_back({address, stored, std::move(text)});
}

void Effects::conditionally(const std::function<void()>& add) {
  ++conditions_;
  add();
  --conditions_;
}

Effects::Object Effects::object_of(const Symbol& symbol) {
  if (symbol.role == Role::Association) {
    // Its subscripts were worked out earlier, so only the object that it is a part of is known.
    TermId reached = kNone;
    conditionally(
        [&] { reached = is_designator(symbol.value) ? place_of(symbol.value).address : pass_value(symbol.value); });
    return {&symbol, memory.somewhere(reached)};
  }
  if (symbol.is_faulty) give_up();
  const TermId storage = memory.storage(symbol);
  if (symbol.is_equivalenced) {
    escape(storage);
    return {&symbol, memory.either(storage, memory.foreign())};
  }
  const bool has_name =
      !symbol.is_optional && !symbol.type.is_polymorphic && find_name(hook_scope_, symbol.name) == &symbol;
  return {&symbol, storage, has_name ? symbol.name : ""};
}

Effects::Object Effects::component_of(const Object& parent, TermId record, const Symbol& component) {
  const Record* type = parent.symbol->type.record;
  const bool has_offset = type != nullptr && !type->has_length_parameters;
  const bool has_name = !parent.spelling.empty() && !parent.symbol->is_indirect() && parent.symbol->rank() == 0 &&
                        !component.type.is_polymorphic && !component.is_parent_component;
  return {&component, has_offset ? memory.member(record, offset_of(*type, component)) : memory.somewhere(record),
          has_name ? parent.spelling + '%' + component.name : ""};
}

Effects::Object Effects::object_of(const Expr& expr) {
  if (expr.op == Op::Name) return object_of(*expr.symbol);
  const Expr& parent = expr[0].op == Op::Subscripted ? expr[0][0] : expr[0];
  return component_of(object_of(parent), place_of(expr[0]).address, *expr.symbol);
}

TermId Effects::data_of(const Object& object) {
  TermId data = object.storage;
  if (object.symbol->is_indirect() && object.symbol->role == Role::Variable) {
    access(object.storage, sizeof(void*), Use::Read);
    data = memory.load(object.storage);
  }
  const bool needs_address = object.symbol->rank() > 0 || (data != kNone && memory[data].form != Form::Address);
  if (!object.spelling.empty() && needs_address && object.symbol->shape != Shape::AssumedRank) {
    spellings_.emplace(data, fmt::format("loc({})", object.spelling));
    const bool is_own = object.symbol->rank() > 0 && !object.symbol->is_dummy && !is_global(*object.symbol);
    if (is_own && is_contiguous(*object.symbol)) own_arrays_.insert(spellings_.at(data));
  }
  return data;
}

TermId Effects::bound_of(const Object& array, int dimension, bool is_upper) {
  const Symbol& symbol = *array.symbol;
  if (symbol.role != Role::Variable || dimension >= symbol.rank()) return kNone;
  const Expr& declared = is_upper ? symbol.bounds[dimension].upper : symbol.bounds[dimension].lower;
  if (is_fixed(declared)) return value(declared);
  if (is_upper && symbol.shape == Shape::AssumedSize && dimension + 1 == symbol.rank()) return kNone;
  const std::int64_t field = is_upper ? descriptor::upper(dimension) : descriptor::lower(dimension);
  const TermId bound = symbol.is_indirect() ? memory.load(memory.member(array.storage, field), ir::Type::Int64)
                                            : memory.bound_on_entry(symbol, dimension, is_upper);
  if (!array.spelling.empty()) {
    spellings_.emplace(bound, fmt::format("{}bound({}, {}, 8)", is_upper ? 'u' : 'l', array.spelling, dimension + 1));
  }
  return bound;
}

TermId Effects::extent_of(const Object& array, int dimension) {
  const TermId lower = bound_of(array, dimension, false);
  const TermId upper = bound_of(array, dimension, true);
  if (lower == memory.constant(1)) return upper;
  return memory.arithmetic(Form::Add, memory.arithmetic(Form::Subtract, upper, lower), memory.constant(1));
}

TermId Effects::size_of(const Object& array) {
  TermId size = extent_of(array, 0);
  for (int dimension = 1; dimension < array.symbol->rank(); ++dimension)
    size = memory.arithmetic(Form::Multiply, size, extent_of(array, dimension));
  return size;
}

Effects::Place Effects::place_of(const Object& object) {
  const Symbol& symbol = *object.symbol;
  const TermId data = data_of(object);
  const std::int64_t bytes = symbol.role == Role::Variable ? element_bytes(symbol).value_or(0) : 0;
  const bool is_own = !private_.contains(&symbol);
  if (symbol.shape == Shape::Scalar) return {data, bytes, is_own};
  if (bytes == 0 || !is_contiguous(symbol)) return {memory.somewhere(data)};
  const TermId last = memory.arithmetic(Form::Subtract, size_of(object), memory.constant(1));
  return {memory.element(data, memory.counter(memory.constant(0), last, memory.variable(symbol)), bytes), bytes,
          is_own};
}

Effects::Place Effects::subscripted(const Expr& expr) {
  const Object array = object_of(expr[0]);
  const Symbol& symbol = *array.symbol;
  const TermId data = data_of(array);
  Place place{.bytes = is_contiguous(symbol) ? element_bytes(symbol).value_or(0) : 0,
              .is_dense = !private_.contains(&symbol)};
  TermId index = memory.constant(0);
  std::vector<std::string> texts;
  for (int dimension = static_cast<int>(expr.operands.size()) - 2; dimension >= 0; --dimension) {
    const Expr& subscript = expr[dimension + 1];
    TermId own = kNone;
    if (subscript.op == Op::Triplet) {
      TermId first = subscript[0] ? value(subscript[0]) : bound_of(array, dimension, false);
      TermId last = subscript[1] ? value(subscript[1]) : bound_of(array, dimension, true);
      value(subscript[2]);
      const std::int64_t stride = constant_of(subscript[2]).value_or(0);
      if (stride < 0) std::swap(first, last);
      if (stride != 0) own = memory.counter(first, last, memory.temporary());
      place.is_dense = place.is_dense && stride == 1;
    } else if (const TermId given = value(subscript); subscript.rank == 0) {
      own = given;
    }
    const TermId steps = memory.arithmetic(Form::Subtract, own, bound_of(array, dimension, false));
    index = dimension + 1 == symbol.rank()
                ? steps
                : memory.arithmetic(Form::Add, memory.arithmetic(Form::Multiply, index, extent_of(array, dimension)),
                                    steps);
    texts.insert(texts.begin(), spelling_of(subscript, hook_scope_));
  }
  place.address = place.bytes != 0 ? memory.element(data, index, place.bytes) : memory.somewhere(data);
  if (!array.spelling.empty() && std::ranges::none_of(texts, &std::string::empty)) {
    place.element = fmt::format("{}({})", array.spelling, fmt::join(texts, ", "));
  }
  return place;
}

Effects::Place Effects::place_of(const Expr& designator) {
  if (!is_designator(designator)) return {memory.somewhere(target_of(designator))};
  if (designator.op == Op::Name || designator.op == Op::Component) {
    Place place = place_of(object_of(designator));
    place.is_dense = place.is_dense && designator.op == Op::Name;
    return place;
  }
  if (designator.op == Op::Subscripted) {
    Place place = subscripted(designator);
    place.is_dense = place.is_dense && designator[0].op == Op::Name;
    return place;
  }
  // A part of a string or of a complex number stands for the whole.
  for (size_t index = 1; index < designator.operands.size(); ++index) value(designator[index]);
  const Place whole = place_of(designator[0]);
  return {whole.address, whole.bytes, false};
}

void Effects::access_owned(TermId record, const Type& type, Use use, int depth) {
  if (type.record == nullptr || record == kNone) return;
  if (depth == kDeepestOwner || type.is_polymorphic) {
    escape(memory.load(memory.somewhere(record), ir::Type::Void));
    access(memory.foreign(), 0, use);
    return;
  }
  for (const Symbol* component : type.record->components) {
    if (!component->is_allocatable && (component->is_pointer || !has_allocatables(component->type))) continue;
    const bool has_offset = !type.record->has_length_parameters;
    TermId inner = has_offset ? memory.member(record, offset_of(*type.record, *component)) : memory.somewhere(record);
    if (component->is_allocatable) inner = memory.load(inner);
    if (component->rank() > 0) inner = memory.somewhere(inner);
    if (component->is_allocatable) access(inner, 0, use);
    access_owned(inner, component->type, use, depth + 1);
  }
}

TermId Effects::read(const Expr& designator) {
  if (const auto counter = counters_.find(designator.symbol); designator.op == Op::Name && counter != counters_.end())
    return counter->second;
  const Place place = place_of(designator);
  access(place, Use::Read);
  access_owned(place.address, designator.type, Use::Read);
  const ir::Type type = storage_type(designator.type);
  if (designator.type.category != Category::Integer || designator.rank > 0 || type == ir::Type::Void) {
    return may_hold_addresses(designator.type) ? memory.load(memory.somewhere(place.address), ir::Type::Void) : kNone;
  }
  const TermId loaded = memory.load(place.address, type);
  if (designator.op != Op::Subscripted && !designator.symbol->is_indirect()) {
    if (const std::string name = object_of(designator).spelling; !name.empty())
      spellings_.emplace(loaded, fmt::format("int({}, 8)", name));
  }
  return loaded;
}

TermId Effects::operands(const Expr& expr) {
  TermId held = kNone;
  for (const Expr& operand : expr.operands) {
    const TermId given = value(operand);
    if (given != kNone && (may_hold_addresses(operand.type) || operand.op == Op::Field))
      held = memory.either(held, given);
  }
  return held;
}

TermId Effects::value(const Expr& expr) {
  if (is_designator(expr)) return read(expr);
  const bool is_integer = expr.type.category == Category::Integer && expr.rank == 0;
  switch (expr.op) {
    case Op::Absent:
    case Op::Name: return kNone;
    case Op::Constant: return expr.type.category == Category::Integer ? memory.constant(expr.integer) : kNone;
    case Op::Unsupported: give_up(); return memory.foreign();
    case Op::Intrinsic: return intrinsic(expr);
    case Op::Call: {
      const TermId result = call(expr);
      if (expr.symbol->result == nullptr || !expr.symbol->result->is_pointer) return result;
      access(memory.somewhere(result), 0, Use::Read);
      access_owned(memory.somewhere(result), expr.type, Use::Read);
      return memory.load(memory.somewhere(result), ir::Type::Void);
    }
    case Op::Field: return expr.symbol->is_pointer ? target_of(expr[0]) : value(expr[0]);
    case Op::LowerBound:
    case Op::Extent:
    case Op::Length: {
      if (!is_designator(expr[0])) return kNone;
      const Object array = object_of(expr[0]);
      data_of(array);
      if (expr.op == Op::Length) return kNone;
      const int dimension = static_cast<int>(expr.integer);
      return expr.op == Op::Extent ? extent_of(array, dimension) : bound_of(array, dimension, false);
    }
    case Op::Convert:
    case Op::Parentheses: {
      const bool narrows = expr[0].type.category != expr.type.category || expr[0].type.kind > expr.type.kind;
      const TermId given = value(expr[0]);
      return narrows ? kNone : given;
    }
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide: {
      if (!is_integer) return operands(expr);
      const std::map<Op, Form> forms = {{Op::Add, Form::Add},
                                        {Op::Subtract, Form::Subtract},
                                        {Op::Multiply, Form::Multiply},
                                        {Op::Divide, Form::Divide}};
      const TermId left = value(expr[0]);
      const TermId right = value(expr[1]);
      return left != kNone && right != kNone ? memory.arithmetic(forms.at(expr.op), left, right)
                                             : memory.either(left, right);
    }
    case Op::ImpliedDo: {
      TermId held = kNone;
      conditionally([&] { held = operands(expr); });
      return held;
    }
    default: return operands(expr);
  }
}

}  // namespace acctune::frontend::fortran
