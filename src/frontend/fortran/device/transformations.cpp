// The intrinsic functions that reduce or rearrange whole arrays. A reduction is a plain loop that accumulates, which
// analysis recognises as it does one that the program writes.
#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "ir/math_functions.h"

namespace acctune::frontend::fortran {
namespace {

using ir::binary;
/// Gives the indices into an array for those of a loop nest.
using Embedding = std::function<Indices(const Indices&)>;

Indices inserted(Indices indices, size_t position, const ir::Expr& index) {
  indices.insert(indices.begin() + static_cast<std::ptrdiff_t>(position), index);
  return indices;
}

Indices without(Indices indices, size_t position) {
  indices.erase(indices.begin() + static_cast<std::ptrdiff_t>(position));
  return indices;
}

ir::Expr huge(ir::Type type, bool is_negative) {
  if (ir::is_real(type)) {
    const double most =
        type == ir::Type::Float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    return ir::real_constant(type, is_negative ? -most : most);
  }
  const auto most = static_cast<std::int64_t>(~0ULL >> (65 - 8 * ir::size_of(type)));
  return ir::constant(type, is_negative ? -most - 1 : most);
}

struct Accumulation {
  ir::Op op = ir::Op::Add;
  int start = 0;
};

const std::map<std::string, Accumulation>& accumulations() {
  static const std::map<std::string, Accumulation> all = {{"sum", {}},
                                                          {"count", {}},
                                                          {"norm2", {}},
                                                          {"product", {ir::Op::Multiply, 1}},
                                                          {"maxval", {ir::Op::Max}},
                                                          {"minval", {ir::Op::Min}},
                                                          {"any", {ir::Op::Or}},
                                                          {"all", {ir::Op::And, 1}},
                                                          {"parity", {ir::Op::NotEqual}},
                                                          {"iall", {ir::Op::BitAnd, -1}},
                                                          {"iany", {ir::Op::BitOr}},
                                                          {"iparity", {ir::Op::BitXor}}};
  return all;
}

/// Its copies live on in the functions that give elements.
class Transformation {
 public:
  Transformation(Lowering& lowering, const Expr& call) : lowering_(&lowering), call_(&call) {
    for (const Expr& operand : call.operands) given_.push_back(operand ? lowering.evaluate(operand) : Object());
  }

  Object result() const {
    const std::string& name = call_->text;
    if (accumulations().contains(name)) return reduce();
    if (name.ends_with("loc")) return locate();
    if (name == "dot_product") return Object::of(call_->type, inner_product({}));
    if (name == "matmul") return matmul();
    if (name == "spread") return spread();
    if (name == "reshape") return reshape();
    if (name.ends_with("shift")) return shift();
    const Object matrix = given_[0];
    return Object::computed(call_->type, {matrix.dimensions[1].extent, matrix.dimensions[0].extent},
                            [matrix](const Indices& at) { return matrix.element({at[1], at[0]}); });
  }

 private:
  bool has(size_t argument) const { return argument < given_.size() && (*call_)[argument]; }
  ir::Expr read(size_t argument, const Indices& indices = {}) const {
    return lowering_->read(given_[argument].element(indices));
  }
  CodeBuilder& builder() const { return lowering_->builder; }

  /// From zero.
  size_t dimension(size_t argument) const {
    if (!has(argument)) return 0;
    const std::optional<std::int64_t> known = ir::as_integer(read(argument));
    if (!known) lowering_->refuse(fmt::format("'{}' with a 'dim' that is no constant", call_->text));
    return static_cast<size_t>(*known - 1);
  }

  ir::Expr accumulate(const Accumulation& how, const std::vector<ir::Expr>& extents,
                      const std::function<ir::Expr(const Indices&)>& term,
                      const std::function<ir::Expr(const Indices&)>& counts = nullptr) const {
    lowering_->scalar_type(call_->type);
    ir::Expr total = builder().declare({call_->text, value_type(call_->type)});
    const bool is_extreme = how.op == ir::Op::Min || how.op == ir::Op::Max;
    builder().assign(total,
                     is_extreme ? huge(total->type, how.op == ir::Op::Max) : ir::constant(total->type, how.start));
    lowering_->for_each(extents, [&](const Indices& indices) {
      lowering_->when(counts ? counts(indices) : truth(true), [&] {
        const ir::Expr value = ir::cast(total->type, term(indices));
        builder().assign(total, binary(how.op, total, value));
      });
    });
    return total;
  }

  /// Over the whole array, or over the dimension that an argument gives.
  Object along(size_t argument,
               const std::function<Object(const std::vector<ir::Expr>&, const Embedding&)>& work) const {
    const std::vector<ir::Expr> extents = given_[0].extents();
    if (!has(argument)) return work(extents, [](const Indices& indices) { return indices; });
    const size_t reduced = dimension(argument);
    return Object::computed(call_->type, without(extents, reduced), [=](const Indices& outer) {
      return work({extents[reduced]}, [&](const Indices& inner) { return inserted(outer, reduced, inner[0]); });
    });
  }

  Object reduce() const {
    return along(1, [self = *this](const std::vector<ir::Expr>& extents, const Embedding& embed) {
      const std::string& name = self.call_->text;
      const auto term = [&](const Indices& indices) {
        const ir::Expr value =
            name == "norm2" ? self.lowering_->named(self.read(0, embed(indices))) : self.read(0, embed(indices));
        return name == "norm2" ? value * value : value;
      };
      const auto counts = [&](const Indices& indices) {
        return name != "count" && self.has(2) ? self.read(2, embed(indices)) : truth(true);
      };
      const ir::Expr total = self.accumulate(accumulations().at(name), extents, term, counts);
      return Object::of(self.call_->type, name == "norm2" ? self.lowering_->math("sqrt", {total}) : total);
    });
  }

  /// maxloc, minloc and findloc, whose arguments after the value are dim, mask, kind and back.
  Object locate() const {
    const size_t first = call_->text == "findloc" ? 2 : 1;
    return along(first, [self = *this, first](const std::vector<ir::Expr>& extents, const Embedding& embed) {
      const std::vector<ir::Expr> places = self.search(extents, embed, first);
      const Type& type = self.call_->type;
      if (self.has(first)) return Object::of(type, places[0]);
      return Object::computed(type, {int64(std::ssize(places))}, [places, type](const Indices& which) {
        ir::Expr chosen = places.back();
        for (std::int64_t index = std::ssize(places) - 1; index-- > 0;)
          chosen = ir::select(binary(ir::Op::Equal, int64(which[0]), int64(index)), places[index], chosen);
        return Object::of(type, chosen);
      });
    });
  }

  std::vector<ir::Expr> search(const std::vector<ir::Expr>& extents, const Embedding& embed, size_t first) const {
    std::vector<ir::Expr> places;
    for (size_t count = 0; count < extents.size(); ++count) {
      places.push_back(builder().declare({call_->text, value_type(call_->type)}));
      builder().assign(places.back(), int64(0));
    }
    lowering_->scalar_type(given_[0].type);
    const ir::Expr best = builder().declare({"best", value_type(given_[0].type)});
    builder().assign(best, ir::constant(best->type, 0));
    const ir::Expr is_first = ir::unary(ir::Op::Not, ir::cast(ir::Type::Bool, places[0]));
    const ir::Expr from_back = has(first + 3) ? read(first + 3) : truth(false);
    lowering_->for_each(extents, [&](const Indices& indices) {
      lowering_->when(has(first + 1) ? read(first + 1, embed(indices)) : truth(true), [&] {
        const ir::Expr value = builder().snapshot(read(0, embed(indices)));
        const auto either = [](const ir::Expr& left, const ir::Expr& right) { return binary(ir::Op::Or, left, right); };
        ir::Expr wins;
        if (call_->text == "findloc") {
          wins = binary(ir::Op::And, binary(ir::Op::Equal, value, ir::cast(value->type, read(1))),
                        either(is_first, from_back));
        } else {
          const ir::Expr is_better = binary(call_->text == "maxloc" ? ir::Op::Greater : ir::Op::Less, value, best);
          wins =
              either(either(is_first, is_better), binary(ir::Op::And, from_back, binary(ir::Op::Equal, value, best)));
        }
        lowering_->when(wins, [&] {
          builder().assign(best, value);
          for (size_t index = 0; index < places.size(); ++index) builder().assign(places[index], indices[index] + 1);
        });
      });
    });
    return places;
  }

  /// One element of a product: `at` has a row if the left is a matrix, then a column if the right is.
  ir::Expr inner_product(const Indices& at) const {
    const bool is_logical = call_->type.category == Category::Logical;
    const ir::Type type = value_type(call_->type);
    return accumulate(
        {is_logical ? ir::Op::Or : ir::Op::Add}, {given_[1].dimensions[0].extent}, [&](const Indices& inner) {
          ir::Expr left = ir::cast(type, read(0, given_[0].rank() == 2 ? Indices{at.front(), inner[0]} : inner));
          const ir::Expr right = ir::cast(type, read(1, given_[1].rank() == 2 ? Indices{inner[0], at.back()} : inner));
          if (at.empty() && ir::is_complex(type))
            left = ir::math_call(type == ir::Type::ComplexFloat32 ? "conjf" : "conj", {&left, 1}).value();
          return binary(is_logical ? ir::Op::And : ir::Op::Multiply, left, right);
        });
  }

  Object matmul() const {
    std::vector<ir::Expr> extents;
    if (given_[0].rank() == 2) extents.push_back(given_[0].dimensions[0].extent);
    if (given_[1].rank() == 2) extents.push_back(given_[1].dimensions[1].extent);
    return Object::computed(call_->type, extents, [self = *this](const Indices& at) {
      return Object::of(self.call_->type, self.inner_product(at));
    });
  }

  Object spread() const {
    const size_t added = dimension(1);
    return Object::computed(
        call_->type, inserted(given_[0].extents(), added, at_least_zero(int64(read(2)))),
        [source = given_[0], added](const Indices& at) { return source.element(without(at, added)); });
  }

  Object reshape() const {
    if (has(2) || has(3)) lowering_->refuse("'reshape' with 'pad' or 'order'");
    std::vector<ir::Expr> extents;
    extents.reserve(call_->rank);
    for (int index = 0; index < call_->rank; ++index) extents.push_back(extent_in_shape(index));
    return Object::computed(call_->type, extents, [source = given_[0], extents](const Indices& at) {
      ir::Expr position = int64(0);
      for (size_t index = at.size(); index-- > 0;) position = position * extents[index] + int64(at[index]);
      Indices from;
      for (const Dimension& dimension : source.dimensions) {
        from.push_back(&dimension == &source.dimensions.back() ? position : position % dimension.extent);
        position = position / dimension.extent;
      }
      return source.element(from);
    });
  }

  /// Read from the constructor itself where there is one, so that it is known when the region starts.
  ir::Expr extent_in_shape(int index) const {
    const Expr& shape = (*call_)[1];
    const auto is_scalar = [](const Expr& element) { return element.rank == 0 && element.op != Op::ImpliedDo; };
    if (shape.op == Op::Array && std::ranges::all_of(shape.operands, is_scalar)) return lowering_->index(shape[index]);
    return int64(read(1, {int64(index)}));
  }

  /// cshift and eoshift.
  Object shift() const {
    const bool is_circular = call_->text == "cshift";
    const size_t moved = dimension(is_circular ? 2 : 3);
    return Object::computed(call_->type, given_[0].extents(), [self = *this, is_circular, moved](const Indices& at) {
      const ir::Expr& extent = self.given_[0].dimensions[moved].extent;
      const ir::Expr distance = int64(self.read(1, without(at, moved)));
      Indices from = at;
      from[moved] =
          is_circular ? (int64(at[moved]) + distance % extent + extent) % extent : int64(at[moved]) + distance;
      if (is_circular) return self.given_[0].element(from);
      const ir::Expr value = self.builder().declare({.type = value_type(self.call_->type)});
      self.builder().assign(value, self.has(2) ? self.read(2, without(at, moved)) : int64(0));
      const ir::Expr is_inside = binary(ir::Op::And, binary(ir::Op::GreaterEqual, from[moved], int64(0)),
                                        binary(ir::Op::Less, from[moved], extent));
      self.lowering_->when(is_inside, [&] { self.builder().assign(value, self.read(0, from)); });
      return Object::of(self.call_->type, value);
    });
  }

  Lowering* lowering_;
  const Expr* call_;
  std::vector<Object> given_;
};

}  // namespace

bool is_transformation(const Expr& expr) {
  static const std::set<std::string> others = {"maxloc", "minloc",  "findloc", "dot_product", "matmul",
                                               "spread", "reshape", "cshift",  "eoshift",     "transpose"};
  return expr.op == Op::Intrinsic && (accumulations().contains(expr.text) || others.contains(expr.text));
}

Object transformation(Lowering& lowering, const Expr& call) { return Transformation(lowering, call).result(); }

}  // namespace acctune::frontend::fortran
