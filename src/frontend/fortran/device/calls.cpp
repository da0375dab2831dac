// Calls on the device have a convention of our own, which follows from a procedure's interface alone:
//   a result that is no scalar number   its address, before the arguments
//   a `value` number                    its value
//   a pointer or an allocatable         the address of its descriptor
//   an assumed-shape array              its address, then extent and stride for each dimension
//   anything else                       its address, which is null if it is absent
// The sizes of DeviceCode::sizes_of come last.
// The length of a string follows its address. Internal procedures see their host's variables, so they are expanded.
#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"

namespace acctune::frontend::fortran {
namespace {

bool is_by_value(const Symbol& dummy) { return dummy.is_value && !dummy.is_optional && is_plain_scalar(dummy); }
bool has_hidden_result(const Symbol& procedure) {
  return procedure.result != nullptr && !is_plain_scalar(*procedure.result);
}

std::vector<ir::Variable> parameters_for(const Symbol& dummy) {
  if (is_by_value(dummy)) return {{dummy.name, storage_type(dummy.type)}};
  std::vector<ir::Variable> parameters = {
      {dummy.name, ir::Type::Pointer, dummy.is_indirect() ? ir::Type::Void : storage_type(dummy.type)}};
  if (dummy.type.category == Category::Character) parameters.push_back({dummy.name + "_length", ir::Type::Int64});
  for (int dimension = 1; dummy.shape == Shape::AssumedShape && dimension <= dummy.rank(); ++dimension) {
    parameters.push_back({fmt::format("{}_extent{}", dummy.name, dimension), ir::Type::Int64});
    parameters.push_back({fmt::format("{}_stride{}", dummy.name, dimension), ir::Type::Int64});
  }
  return parameters;
}

void bind_dummy(Lowering& lowering, const Symbol& dummy, std::span<const ir::Expr> given) {
  if (is_by_value(dummy)) {
    lowering.write(lowering.create({&dummy}, {.type = dummy.type}), given[0]);
    return;
  }
  if (dummy.is_indirect()) {
    lowering.objects[{&dummy}] = Object::described(dummy, given[0]);
    return;
  }
  Object object = lowering.declared(dummy);
  object.kind = Object::Kind::Memory;
  object.expr = given[0];
  if (dummy.type.category == Category::Character && !object.length) object.length = given[1];
  if (dummy.shape == Shape::AssumedShape) {
    const std::span<const ir::Expr> shape = given.last(2 * object.dimensions.size());
    for (size_t dimension = 0; dimension < object.dimensions.size(); ++dimension)
      object.dimensions[dimension] = {object.dimensions[dimension].lower, shape[2 * dimension],
                                      shape[2 * dimension + 1]};
  } else {
    pack(object);
  }
  lowering.objects[{&dummy}] = object;
}

/// One call whose arguments are evaluated.
class Call {
 public:
  Call(Lowering& lowering, const Expr& expr, const Symbol& callee)
      : lowering_(lowering), expr_(expr), callee_(callee) {}

  Object run(const std::vector<Object>& actuals) {
    if (callee_.value) return expand_statement_function(actuals);
    if (callee_.has_interface && callee_.dummies.size() != actuals.size()) {
      lowering_.program.fail(lowering_.line, fmt::format("'{}' has {} arguments, and this call gives {}", callee_.name,
                                                         callee_.dummies.size(), actuals.size()));
    }
    for (size_t index = 0; index < actuals.size(); ++index) pass(index, actuals[index]);
    Object result = has_hidden_result(callee_) ? make_result() : Object{.type = expr_.type};
    if (result.expr) arguments_.insert(arguments_.begin(), result.expr);
    const bool returns_value = expr_.type.category != Category::None && !result.expr;
    if (is_internal(callee_)) {
      const ir::Expr value = expand();
      if (returns_value) result.expr = value;
    } else {
      ir::Call call{symbol(), arguments_};
      for (const ModuleSize& size : lowering_.device.sizes_of(call.callee)) call.arguments.push_back(value_of(size));
      if (returns_value) {
        result.expr = builder_.declare({.type = lowering_.scalar_type(expr_.type)});
        call.result = result.expr->variable;
      }
      builder_.emit(std::move(call));
    }
    for (const auto& copy_back : afterwards_) copy_back();
    return result;
  }

 private:
  Object expand_statement_function(const std::vector<Object>& actuals) {
    const std::map<Path, Object> outer = lowering_.objects;
    for (size_t index = 0; index < actuals.size(); ++index) {
      const Object& actual = actuals[index];
      const bool is_string = actual.type.category == Category::Character;
      lowering_.objects[{callee_.dummies.at(index)}] =
          is_string ? actual : Object::of(actual.type, lowering_.named(lowering_.read(actual)));
    }
    const Object result = lowering_.evaluate(callee_.value);
    lowering_.objects = outer;
    return result.length ? result : Object::of(expr_.type, ir::cast(value_type(expr_.type), lowering_.read(result)));
  }

  ir::Expr expand() {
    const Unit* definition = lowering_.program.definition_of(callee_);
    if (definition == nullptr) lowering_.refuse("a call of an 'entry'");
    if (std::ranges::find(lowering_.frames, definition, &Frame::procedure) != lowering_.frames.end())
      lowering_.refuse("a recursive internal procedure", "move it into a module");
    for (ir::Expr& argument : arguments_) argument = builder_.snapshot(argument);
    const int line = lowering_.line;
    const std::map<Path, Object> outer = lowering_.objects;
    const ir::Expr value = lowering_.run_procedure(*definition, arguments_);
    lowering_.objects = outer;
    lowering_.move_to(line);
    return value;
  }

  std::string symbol() const {
    const Program& program = lowering_.program;
    const Routine* routine = program.routine_of(callee_);
    std::string target = routine != nullptr ? routine->target : program.linker_name(callee_);
    if (const Unit* definition = program.definition_of(target)) {
      lowering_.device.require(*definition);
    } else if (routine == nullptr) {
      program.fail(
          lowering_.line,
          fmt::format("'{}' is called on the device, but no routine directive for it is visible", callee_.name),
          fmt::format(
              "put '!$acc routine seq' in its definition; if that is in no module, also '!$acc routine({}) seq' here",
              callee_.name));
    }
    return target;
  }

  ir::Expr value_of(const ModuleSize& size) const {
    if (lowering_.inputs != nullptr) return lowering_.inputs->module_size(size);
    if (lowering_.sizes.contains(size)) return lowering_.sizes.at(size);
    return ir::load(storage_type({Category::Integer, size.second}), lowering_.device.require_size(size));
  }

  /// Its bounds are expressions of the dummy arguments.
  Object make_result() {
    const Symbol& result = *callee_.result;
    if (result.is_indirect()) lowering_.refuse("a function whose result is allocatable or a pointer");
    const std::map<Path, Object> outer = lowering_.objects;
    lowering_.bind_dummies(callee_, arguments_);
    Object model = lowering_.declared(result);
    lowering_.objects = outer;
    for (Dimension& dimension : model.dimensions) dimension.lower = int64(1);
    return lowering_.allocate("", model);
  }

  void pass(size_t index, const Object& actual) {
    const Symbol* dummy = callee_.has_interface ? callee_.dummies[index] : nullptr;
    if (dummy != nullptr && !expr_[index]) {
      for (const ir::Variable& parameter : parameters_for(*dummy))
        arguments_.push_back(ir::constant(parameter.type, 0));
      return;
    }
    if (dummy != nullptr && is_by_value(*dummy)) {
      arguments_.push_back(ir::cast(storage_type(dummy->type), lowering_.read(actual)));
      return;
    }
    const bool is_written = root_of(expr_[index]) != nullptr && lowering_.device.uses.may_write(callee_, index);
    const bool keeps_strides = dummy != nullptr && dummy->shape == Shape::AssumedShape && !dummy->is_contiguous;
    Object passed = actual;
    if (dummy != nullptr && dummy->is_indirect()) {
      passed.expr = actual.descriptor ? actual.descriptor : lowering_.new_pointer(*dummy, &actual).descriptor;
    } else if (actual.kind != Object::Kind::Memory || (dummy != nullptr && dummy->is_value)) {
      passed = copied(actual, is_written && actual.rank() > 0 && root_of(expr_[index])->role != Role::Constant);
    } else if (!keeps_strides) {
      passed = contiguous(actual, is_written);
    }
    if (actual.is_there && actual.rank() == 0 && dummy != nullptr && dummy->is_optional && !dummy->is_indirect())
      passed.expr = ir::select(actual.is_there, passed.expr, null_pointer());
    arguments_.push_back(passed.expr);
    if ((dummy != nullptr ? dummy->type : actual.type).category == Category::Character)
      arguments_.push_back(passed.length);
    if (dummy == nullptr || dummy->shape != Shape::AssumedShape) return;
    for (const Dimension& dimension : passed.dimensions)
      arguments_.insert(arguments_.end(), {dimension.extent, dimension.stride});
  }

  Object copied(const Object& actual, bool is_written) {
    Object copy = lowering_.materialise(actual);
    if (is_written) afterwards_.emplace_back([=, this] { lowering_.copy(actual, copy); });
    return copy;
  }

  /// An array that has gaps goes by a copy. If only the strides at run time tell, they decide.
  Object contiguous(const Object& actual, bool is_written) {
    const ir::Expr is_packed = actual.is_contiguous();
    if (const auto known = ir::as_integer(is_packed)) return *known != 0 ? actual : copied(actual, is_written);
    Object model = actual;
    model.dimensions.back().extent = ir::select(is_packed, int64(0), model.dimensions.back().extent);
    Object copy = lowering_.allocate("", model);
    lowering_.copy(copy, actual);
    if (is_written)
      afterwards_.emplace_back(
          [=, this] { lowering_.when(ir::unary(ir::Op::Not, is_packed), [&] { lowering_.copy(actual, copy); }); });
    copy.expr = ir::select(is_packed, actual.expr, copy.expr);
    copy.dimensions.back().extent = actual.dimensions.back().extent;
    return copy;
  }

  Lowering& lowering_;
  CodeBuilder& builder_ = lowering_.builder;
  const Expr& expr_;
  const Symbol& callee_;
  std::vector<ir::Expr> arguments_;
  std::vector<std::function<void()>> afterwards_;
};

}  // namespace

Object Lowering::call(const Expr& expr) {
  const Symbol& callee = device.uses.interface_of(*expr.symbol);
  if (callee.name == "acc_on_device" && expr.operands.size() == 1)
    return Object::of(expr.type, ir::unary(ir::Op::OnDevice, ir::cast(ir::Type::Int32, value(expr[0]))));
  if (callee.is_dummy || callee.is_pointer) refuse("a call through a procedure pointer or a dummy procedure");
  program.require_understood(callee, line);
  if (callee.has_interface) parameters_of(callee);
  std::vector<Object> actuals;
  actuals.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) {
    const bool is_written = root_of(operand) != nullptr && device.uses.may_write(callee, actuals.size());
    if (is_written) {
      actuals.push_back(evaluate_target(operand));
    } else {
      actuals.push_back(operand ? evaluate(operand) : Object());
    }
  }
  const auto run = [this, &expr, &callee](const std::vector<Object>& given) {
    return Call(*this, expr, callee).run(given);
  };
  if (!callee.is_elemental) return run(actuals);
  const Object results = elementwise(expr.type, std::move(actuals), run);
  if (callee.result == nullptr) for_each(results.extents(), [&](const Indices& indices) { results.element(indices); });
  return results;
}

std::vector<ir::Variable> Lowering::parameters_of(const Symbol& procedure) const {
  std::vector<ir::Variable> parameters;
  if (has_hidden_result(procedure))
    parameters.push_back({procedure.result->name, ir::Type::Pointer, storage_type(procedure.result->type)});
  for (const Symbol* dummy : procedure.dummies) {
    if (dummy == nullptr) refuse("an alternate return");
    if (dummy->role != Role::Variable) refuse(fmt::format("the dummy procedure '{}'", dummy->name));
    if (dummy->shape == Shape::AssumedRank) refuse("an array of assumed rank");
    program.require_understood(*dummy, line);
    std::ranges::move(parameters_for(*dummy), std::back_inserter(parameters));
  }
  return parameters;
}

void Lowering::bind_dummies(const Symbol& procedure, std::span<const ir::Expr> arguments) {
  std::vector<std::pair<const Symbol*, std::span<const ir::Expr>>> dummies;
  for (const Symbol* dummy : procedure.dummies) {
    const size_t count = parameters_for(*dummy).size();
    dummies.emplace_back(dummy, arguments.first(count));
    arguments = arguments.subspan(count);
  }
  // Bounds may depend on scalars, and on the bounds of arrays that are declared earlier.
  std::ranges::sort(dummies, {}, [](const auto& entry) {
    const Symbol& dummy = *entry.first;
    return std::tuple(dummy.rank() > 0 || dummy.length,
                      dummy.shape == Shape::Explicit || dummy.shape == Shape::AssumedSize, dummy.line, dummy.name);
  });
  for (const auto& [dummy, given] : dummies) bind_dummy(*this, *dummy, given);
}

ir::Expr Lowering::run_procedure(const Unit& procedure, std::span<const ir::Expr> arguments) {
  const Symbol& symbol = *procedure.scope->symbol;
  const Symbol* result = symbol.result;
  move_to(procedure.line);
  bind_dummies(symbol, arguments.subspan(has_hidden_result(symbol) ? 1 : 0));
  if (has_hidden_result(symbol)) {
    if (result->is_indirect() || (result->type.category == Category::Character && !result->length))
      refuse("a function whose result is allocatable, a pointer or of assumed length");
    bind_dummy(*this, *result, arguments.first(1));
    initialise_by_default(objects.at({result}));
  } else if (result != nullptr) {
    create({result}, {.type = result->type});
  }
  for (const Symbol* dummy : symbol.dummies)
    if (dummy->intent == Intent::Out && !dummy->is_indirect() && !dummy->is_optional &&
        dummy->shape != Shape::AssumedSize)
      initialise_by_default(objects.at({dummy}));
  declare_locals(*procedure.scope);
  run_frame(procedure.body, &procedure, [&] {
    statements(procedure.body);
    place_label(procedure.end_line);
  });
  if (result == nullptr || has_hidden_result(symbol)) return {};
  return ir::cast(storage_type(result->type), read(objects.at({result})));
}

}  // namespace acctune::frontend::fortran
