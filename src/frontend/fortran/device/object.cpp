#include "frontend/fortran/device/object.h"

#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

/// A subscript of default kind stays that narrow where it can, as it does in C.
ir::Expr from_zero(const ir::Expr& subscript, const ir::Expr& lower) {
  const bool is_widened = subscript.is(ir::Op::Cast) && subscript[0]->type == ir::Type::Int32;
  const std::optional<std::int64_t> first = ir::as_integer(lower);
  return is_widened && first && std::abs(*first) < INT32_MAX / 2 ? subscript[0] - *first : subscript - lower;
}

}  // namespace

std::vector<ir::Expr> Object::extents() const {
  std::vector<ir::Expr> all;
  all.reserve(dimensions.size());
  for (const Dimension& dimension : dimensions) all.push_back(dimension.extent);
  return all;
}

ir::Expr Object::limit(size_t dimension) const {
  return is_open_ended && dimension + 1 == dimensions.size() ? ir::Expr() : dimensions[dimension].extent;
}

Object Object::element(const Indices& indices) const {
  if (dimensions.empty()) return *this;
  if (at) return at(indices);
  Object found = in_memory(type, expr);
  found.length = length;
  for (size_t dimension = dimensions.size(); dimension-- > 0;)
    found.expr = ir::element(found.expr, {indices[dimension], dimensions[dimension].stride, limit(dimension)});
  return found;
}

Object Object::subscripted(const Indices& subscripts) const {
  Indices indices;
  for (const ir::Expr& subscript : subscripts)
    indices.push_back(from_zero(int64(subscript), dimensions[indices.size()].lower));
  return element(indices);
}

ir::Expr Object::element_bytes() const { return length ? length : int64(size_of(type)); }

ir::Expr Object::count() const {
  ir::Expr product = int64(1);
  for (const Dimension& dimension : dimensions) product = product * dimension.extent;
  return product;
}

ir::Expr Object::is_contiguous() const {
  if (kind != Kind::Memory) return truth(false);
  Object packed = *this;
  pack(packed);
  ir::Expr all = truth(true);
  for (size_t dimension = 0; dimension < dimensions.size(); ++dimension) {
    const ir::Expr& stride = dimensions[dimension].stride;
    if (stride != packed.dimensions[dimension].stride)
      all = ir::binary(ir::Op::And, all, ir::binary(ir::Op::Equal, stride, packed.dimensions[dimension].stride));
  }
  return all;
}

Object Object::computed(const Type& type, const std::vector<ir::Expr>& extents,
                        std::function<Object(const Indices&)> element) {
  if (extents.empty()) return element({});
  Object made{.type = type, .at = std::move(element)};
  for (const ir::Expr& extent : extents) made.dimensions.push_back({int64(1), extent});
  return made;
}

Object Object::described(const Symbol& symbol, const ir::Expr& descriptor) {
  const auto word = [&](std::int64_t offset) { return ir::load(ir::Type::Int64, ir::member(descriptor, offset)); };
  Object made = in_memory(symbol.type, ir::load(ir::Type::Pointer, descriptor));
  made.descriptor = descriptor;
  if (symbol.type.category == Category::Character) made.length = int64(constant_of(symbol.length).value_or(0));
  const bool is_packed = (symbol.is_allocatable || symbol.is_contiguous) && !symbol.type.is_polymorphic;
  for (int dimension = 0; dimension < symbol.rank(); ++dimension) {
    const ir::Expr lower = word(descriptor::lower(dimension));
    made.dimensions.push_back({lower, at_least_zero(word(descriptor::upper(dimension)) - lower + 1),
                               word(descriptor::stride(dimension)) * word(descriptor::kSpan)});
  }
  if (is_packed) pack(made);
  return made;
}

void pack(Object& object) {
  ir::Expr stride = object.element_bytes();
  for (Dimension& dimension : object.dimensions) {
    dimension.stride = stride;
    if (dimension.extent) stride = stride * dimension.extent;
  }
}

ir::Type value_type(const Type& type) {
  return type.category == Category::Logical ? ir::Type::Bool : storage_type(type);
}

ir::Expr truth(bool value) { return ir::constant(ir::Type::Bool, value ? 1 : 0); }

ir::Expr at_least_zero(const ir::Expr& value) { return ir::binary(ir::Op::Max, value, ir::constant(value->type, 0)); }

ir::Expr steps_between(const ir::Expr& first, const ir::Expr& last, const ir::Expr& step) {
  if (ir::as_integer(step) == -1) return first - last + 1;
  return (last - first + step) / step;
}

}  // namespace acctune::frontend::fortran
