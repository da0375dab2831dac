// The private, firstprivate and reduction clauses.
#include "directive/print.h"
#include "frontend/common/constructs.h"
#include "frontend/device/lowering.h"

namespace acctune::frontend {
namespace {

void add_fields(const Lowering& lowering, const Item& item, const Part& part, ir::Reduction& reduction) {
  const SourceLocation location = item.base->getExprLoc();
  if (const ConstantArrayType* array = lowering.context.getAsConstantArrayType(part.type)) {
    const std::int64_t stride = lowering.context.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (std::int64_t index = 0; index < array->getSExtSize(); ++index)
      add_fields(lowering, item, {part.offset + index * stride, array->getElementType()}, reduction);
  } else if (const RecordDecl* record = part.type->getAsRecordDecl()) {
    if (!has_plain_members(record))
      lowering.program.fail(location,
                            fmt::format("'{}' cannot be reduced: it holds a union, a bit-field or a virtual table",
                                        item.variable->whole.text));
    for (const Part& inner : parts_of(record))
      add_fields(lowering, item, {part.offset + inner.offset, inner.type}, reduction);
  } else {
    const ir::Type type = lowering.type_of(part.type, location);
    if (!can_reduce(reduction.reducer, type)) {
      lowering.program.fail(
          location,
          fmt::format("'{}' cannot reduce a value of type '{}'", ir::to_string(reduction.reducer),
                      type_name(lowering.context, part.type)),
          type == ir::Type::Pointer ? "to reduce what a pointer points to, name a section such as p[0:n]" : "");
    }
    reduction.fields.push_back({part.offset, type});
  }
}

/// Whether the item stands for what a pointer points to.
bool is_through_pointer(const Item& item) {
  return item.base->getType()->isPointerType() && (!item.is_whole() || !declared_array(item.base).isNull());
}

const DataPath& path_of(const Program& program, const Item& item) {
  if (item.path) return *item.path;
  program.fail(item.base->getExprLoc(), fmt::format("'{}' takes variables, their members and sections of those",
                                                    directive::to_string(item.kind())));
}

ir::Reduction reduction_of(Lowering& lowering, const Item& item) {
  const DataPath& path = path_of(lowering.program, item);
  ir::Reduction reduction{.reducer = reducer_of(item.clause->reduction)};
  const Section section = lowering.section(item);
  add_fields(lowering, item, {0, section.element}, reduction);
  const bool through_pointer = is_through_pointer(item);
  const Place target = lowering.place(item.base);
  if (!through_pointer && target.kind == Place::Kind::Variable) return {reduction.reducer, target.expr->variable};

  // The loop must reach the data through one variable, which the reduction can then point at a private copy.
  ir::Expr pointer = through_pointer ? lowering.builder.read(target) : lowering.builder.address(target);
  if (!pointer.is(ir::Op::Variable)) {
    const ir::Expr named = lowering.builder.declare({to_string(path), ir::Type::Pointer});
    lowering.builder.assign(named, std::exchange(pointer, named));
    lowering.bind(path, through_pointer ? Place::of(pointer) : Place::at(pointer, target.type));
  }
  reduction.variable = pointer->variable;
  reduction.stride = ir::as_integer(lowering.size_of(section.element)).value();
  reduction.first_byte = section.first_byte;
  reduction.count = section.bytes / reduction.stride;
  return reduction;
}

}  // namespace

Section Lowering::section(const Item& item) {
  QualType type = declared_array(item.base);
  if (type.isNull()) type = item.base->getType();
  const SourceLocation location = item.base->getExprLoc();
  const std::string& text = item.variable->whole.text;
  ir::Expr first_byte = int64(0);
  ir::Expr to_last = int64(0);  // From the first element to the last.
  for (const directive::Subscript& subscript : item.variable->subscripts) {
    const ArrayType* array = context.getAsArrayType(type);
    const bool is_first = &subscript == item.variable->subscripts.data();
    if (array == nullptr && (!is_first || !type->isPointerType()))
      program.fail(
          location,
          fmt::format("'{}' needs contiguous data, which '{}' is not", directive::to_string(item.kind()), text),
          "name the whole object, or a section of an array");
    type = element_of(context, type);
    const auto operand = [&](const directive::Text& bound) { return int64(value(item.construct->operand(bound))); };
    const ir::Expr lower = subscript.lower ? operand(*subscript.lower) : int64(0);
    ir::Expr length = int64(1);
    if (subscript.upper) {
      length = operand(*subscript.upper);
    } else if (subscript.is_range) {
      const ir::Expr extent = array != nullptr ? extent_of(array) : ir::Expr();
      if (!extent)
        program.fail(location, fmt::format("the length of '{}' is not known", text), "give it, as in a[0:n]");
      length = extent - lower;
    }
    first_byte = first_byte + lower * size_of(type);
    to_last = item.variable->subscripts.size() == 1 ? length * size_of(type) : to_last + (length - 1) * size_of(type);
  }
  return {first_byte, item.variable->subscripts.size() == 1 ? to_last : to_last + size_of(type),
          context.getBaseElementType(type)};
}

void Lowering::make_private(const Item& item, const ir::Expr& source) {
  const DataPath& path = path_of(program, item);
  const QualType type = item.base->getType();
  const SourceLocation location = item.base->getExprLoc();
  if (!is_through_pointer(item) && (item.is_whole() || type->isRecordType())) {
    const Place object = create(path, type, location);
    if (source) copy(object.expr, source, type);
    return;
  }
  const Section part = section(item);
  const int alignment = alignment_of(part.element);
  const ir::Expr storage = builder.storage(describe(path, type.getUnqualifiedType(), location), part.bytes, alignment);
  if (source) builder.emit(ir::Copy{storage, advance(source, part.first_byte), part.bytes, alignment});
  const ir::Expr origin = advance(storage, ir::unary(ir::Op::Negate, builder.snapshot(part.first_byte)));
  if (type->isArrayType()) {
    bind(path, Place::at(origin));
  } else if (functions.uses(function).may_change(item.construct->body(), path)) {
    builder.write(create(path, type, location), origin);
  } else {
    bind(path, Place::of(origin));
  }
}

std::vector<ir::Reduction> Lowering::reductions(const Construct& construct) {
  std::vector<ir::Reduction> found;
  for (const Item& item : construct.items)
    if (item.kind() == directive::ClauseKind::Reduction) found.push_back(reduction_of(*this, item));
  return found;
}

int Lowering::positive_constant(const Construct& construct, const directive::Text& argument) const {
  const Expr* expr = construct.operand(argument);
  const std::optional<ir::Expr> known = constant(expr);
  const std::int64_t number = known ? ir::as_integer(*known).value_or(0) : 0;
  if (number <= 0 || number > std::numeric_limits<int>::max())
    program.fail(expr->getExprLoc(), fmt::format("'{}' must be a positive integer constant here", argument.text));
  return static_cast<int>(number);
}

}  // namespace acctune::frontend
