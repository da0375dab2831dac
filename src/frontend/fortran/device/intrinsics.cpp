// The elemental intrinsic procedures, and the inquiries about arrays and pointers.
#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "ir/math_functions.h"

namespace acctune::frontend::fortran {
namespace {

using Values = std::vector<ir::Expr>;  ///< An absent argument is an absent expression.
using ir::binary;
using ir::select;

ir::Expr zero_of(const ir::Expr& value) { return ir::constant(value->type, 0); }
ir::Expr negated(const ir::Expr& value) { return ir::unary(ir::Op::Negate, value); }
ir::Expr is_negative(const ir::Expr& value) { return binary(ir::Op::Less, value, zero_of(value)); }
ir::Expr is_not_zero(const ir::Expr& value) { return binary(ir::Op::NotEqual, value, zero_of(value)); }

/// Fortran's names for the functions of C's library that mean the same.
const std::map<std::string, std::string>& library_names() {
  static const auto names = [] {
    std::map<std::string, std::string> all = {
        {"gamma", "tgamma"}, {"log_gamma", "lgamma"}, {"bessel_j0", "j0"}, {"bessel_j1", "j1"},     {"bessel_y0", "y0"},
        {"bessel_y1", "y1"}, {"bessel_jn", "jn"},     {"bessel_yn", "yn"}, {"aint", "trunc"},       {"anint", "round"},
        {"nint", "round"},   {"ceiling", "ceil"},     {"scale", "ldexp"},  {"__builtin_fma", "fma"}};
    for (const char* same : {"sqrt", "exp",  "log",  "log10", "sin",   "cos",   "tan", "asin", "acos",  "atan", "atan2",
                             "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "hypot", "floor"})
      all.emplace(same, same);
    return all;
  }();
  return names;
}

class Numeric {
 public:
  Numeric(Lowering& lowering, const Expr& call, Values given)
      : lowering_(lowering), name_(call.text), type_(value_type(call.type)), given_(std::move(given)) {}

  /// Absent if the function is not known.
  ir::Expr result() {
    for (const auto group : {&Numeric::from_library, &Numeric::arithmetic, &Numeric::conversion, &Numeric::model,
                             &Numeric::bits, &Numeric::shifts}) {
      if (const ir::Expr value = (this->*group)()) return ir::cast(type_, value);
    }
    return {};
  }

 private:
  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name_) != names.end();
  }
  ir::Expr math(const std::string& name, const Values& arguments) const { return lowering_.math(name, arguments); }
  /// An argument that is used more than once.
  ir::Expr shared(size_t index) { return given_[index] = lowering_.named(given_[index]); }
  ir::Expr real(double value) const { return ir::real_constant(given_[0]->type, value); }

  ir::Expr from_library() {
    const bool has_two = given_.size() > 1 && given_[1];
    const auto found = library_names().find(name_ == "atan" && has_two ? "atan2" : name_);
    if (found != library_names().end()) {
      const bool takes_kind = is({"aint", "anint", "nint", "ceiling", "floor"});
      return math(found->second, takes_kind ? Values{given_[0]} : given_);
    }
    constexpr double kDegree = std::numbers::pi / 180;
    const std::string in_radians = name_.substr(0, name_.size() - 1);
    if (is({"sind", "cosd", "tand"})) return math(in_radians, {given_[0] * real(kDegree)});
    if (is({"asind", "acosd", "atand", "atan2d"})) return math(has_two ? "atan2" : in_radians, given_) / real(kDegree);
    return {};
  }

  ir::Expr absolute(const ir::Expr& value) const {
    if (ir::is_floating(value->type)) return math(ir::is_real(value->type) ? "fabs" : "abs", {value});
    const ir::Expr number = lowering_.named(value);
    return binary(ir::Op::Max, number, negated(number));
  }

  ir::Expr remainder(const ir::Expr& dividend, const ir::Expr& divisor) const {
    return ir::is_real(type_) ? math("fmod", {dividend, divisor}) : dividend % divisor;
  }

  ir::Expr arithmetic() {
    if (is({"abs"})) return absolute(given_[0]);
    if (!is({"min", "max", "mod", "modulo", "sign", "dim", "dprod"})) return {};
    for (ir::Expr& argument : given_) argument = argument ? ir::cast(type_, argument) : argument;
    if (is({"dprod"})) return given_[0] * given_[1];
    if (is({"mod"})) return remainder(given_[0], given_[1]);
    if (is({"dim"})) return binary(ir::Op::Max, given_[0] - given_[1], zero_of(given_[0]));
    if (is({"sign"})) {
      if (ir::is_real(type_)) return math("copysign", given_);
      const ir::Expr size = absolute(given_[0]);
      return select(is_negative(given_[1]), negated(size), size);
    }
    if (is({"modulo"})) {
      const ir::Expr divisor = shared(1);
      const ir::Expr rest = lowering_.named(remainder(given_[0], divisor));
      return select(
          binary(ir::Op::And, is_not_zero(rest), binary(ir::Op::NotEqual, is_negative(rest), is_negative(divisor))),
          rest + divisor, ir::is_real(type_) ? math("copysign", {rest, divisor}) : rest);
    }
    ir::Expr extreme = given_[0];
    for (const ir::Expr& next : std::span(given_).subspan(1))
      if (next) extreme = binary(is({"min"}) ? ir::Op::Min : ir::Op::Max, extreme, next);
    return extreme;
  }

  ir::Expr conversion() {
    if (is({"int", "real", "dble", "logical", "int2", "int8"})) return given_[0];
    if (is({"aimag"})) return ir::unary(ir::Op::ImaginaryPart, given_[0]);
    if (is({"conjg"}))
      return binary(ir::Op::MakeComplex, ir::unary(ir::Op::RealPart, shared(0)),
                    negated(ir::unary(ir::Op::ImaginaryPart, shared(0))));
    if (!is({"cmplx", "dcmplx"})) return {};
    const ir::Type part = ir::part_type(type_);
    if (ir::is_complex(given_[0]->type) || !given_.at(1)) return given_[0];
    return binary(ir::Op::MakeComplex, ir::cast(part, given_[0]), ir::cast(part, given_[1]));
  }

  ir::Expr exponent() {
    const ir::Expr number = shared(0);
    return select(is_not_zero(number), math("ilogb", {number}) + 1, ir::constant(ir::Type::Int32, 0));
  }

  /// The functions of the model of real numbers.
  ir::Expr model() {
    if (is({"isnan", "__builtin_ieee_is_nan"})) return ir::math_call("isnan", given_).value();
    if (given_.empty() || !ir::is_real(given_[0]->type)) return {};
    const bool is_single = given_[0]->type == ir::Type::Float32;
    const int digits = is_single ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
    if (is({"exponent"})) return exponent();
    if (is({"nearest"}))
      return math("nextafter", {given_[0], select(is_negative(given_[1]), real(-HUGE_VAL), real(HUGE_VAL))});
    if (is({"spacing"})) {
      const ir::Expr tiny = real(is_single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min());
      const ir::Expr gap = binary(ir::Op::Max, math("ldexp", {real(1), exponent() - digits}), tiny);
      return select(is_not_zero(given_[0]), gap, tiny);
    }
    if (!is({"fraction", "set_exponent", "rrspacing"})) return {};
    const ir::Expr down = negated(exponent());
    if (is({"rrspacing"})) return math("ldexp", {absolute(given_[0]), down + digits});
    return math("ldexp", {given_[0], is({"fraction"}) ? down : down + ir::cast(down->type, given_[1])});
  }

  // The bit functions work on the first argument as 64 bits, with zeros above its own.
  int width() const { return 8 * ir::size_of(given_[0]->type); }
  static ir::Expr wide(std::int64_t value) { return ir::constant(ir::Type::UInt64, value); }
  static ir::Expr unsigned_of(const ir::Expr& value) {
    const auto same_width = static_cast<ir::Type>(static_cast<int>(value->type) - static_cast<int>(ir::Type::Int8) +
                                                  static_cast<int>(ir::Type::UInt8));
    return ir::cast(ir::Type::UInt64, ir::cast(same_width, value));
  }
  /// Unlike C's, a shift by 64 is allowed.
  static ir::Expr shifted(ir::Op direction, const ir::Expr& word, const ir::Expr& count) {
    return select(binary(ir::Op::Less, int64(count), int64(64)), binary(direction, word, count), wide(0));
  }
  static ir::Expr ones(const ir::Expr& count) { return shifted(ir::Op::ShiftLeft, wide(1), count) - wide(1); }
  static ir::Expr both(const ir::Expr& left, const ir::Expr& right) { return binary(ir::Op::BitAnd, left, right); }
  static ir::Expr either(const ir::Expr& left, const ir::Expr& right) { return binary(ir::Op::BitOr, left, right); }
  static ir::Expr flipped(const ir::Expr& word) { return ir::unary(ir::Op::Complement, word); }

  ir::Expr bits() {
    const auto second = [&] { return ir::cast(given_[0]->type, given_[1]); };
    const auto bit = [&] { return ir::cast(given_[0]->type, binary(ir::Op::ShiftLeft, wide(1), given_[1])); };
    const auto count = [&](const char* name) { return ir::math_call(name, Values{unsigned_of(shared(0))}).value(); };
    if (is({"iand", "and"})) return both(given_[0], second());
    if (is({"ior", "or"})) return either(given_[0], second());
    if (is({"ieor", "xor"})) return binary(ir::Op::BitXor, given_[0], second());
    if (is({"not"})) return flipped(given_[0]);
    if (is({"btest"})) return is_not_zero(both(given_[0], bit()));
    if (is({"ibset"})) return either(given_[0], bit());
    if (is({"ibclr"})) return both(given_[0], flipped(bit()));
    if (is({"ibits"})) return both(shifted(ir::Op::ShiftRight, unsigned_of(given_[0]), given_[1]), ones(given_[2]));
    if (is({"maskr"})) return ones(given_[0]);
    if (is({"maskl"})) return flipped(ones(int64(8 * ir::size_of(type_)) - int64(given_[0])));
    if (is({"merge_bits"})) return either(both(given_[0], shared(2)), both(given_[1], flipped(shared(2))));
    if (is({"popcnt"})) return count("popcountll");
    if (is({"poppar"})) return count("popcountll") % 2;
    if (is({"leadz", "trailz"})) {
      const ir::Expr zeros = is({"leadz"}) ? count("clzll") - (64 - width()) : count("ctzll");
      return select(is_not_zero(given_[0]), zeros, ir::constant(zeros->type, width()));
    }
    static const std::map<std::string, ir::Op> orders = {
        {"bge", ir::Op::GreaterEqual}, {"bgt", ir::Op::Greater}, {"ble", ir::Op::LessEqual}, {"blt", ir::Op::Less}};
    return orders.contains(name_) ? binary(orders.at(name_), unsigned_of(given_[0]), unsigned_of(given_[1]))
                                  : ir::Expr();
  }

  ir::Expr shifts() {
    using enum ir::Op;
    if (is({"shifta", "rshift"}))
      return binary(ShiftRight, given_[0], binary(Min, int64(given_[1]), int64(width() - 1)));
    if (is({"mvbits"})) {
      const ir::Expr field = both(shifted(ShiftRight, unsigned_of(given_[0]), given_[1]), ones(shared(2)));
      return either(both(unsigned_of(given_[3]), flipped(shifted(ShiftLeft, ones(shared(2)), shared(4)))),
                    shifted(ShiftLeft, field, shared(4)));
    }
    if (!is({"shiftl", "lshift", "shiftr", "ishft", "ishftc", "dshiftl", "dshiftr"})) return {};
    const ir::Expr word = unsigned_of(shared(0));
    const ir::Expr count = int64(shared(is({"dshiftl", "dshiftr"}) ? 2 : 1));
    if (is({"shiftl", "lshift"})) return shifted(ShiftLeft, word, count);
    if (is({"shiftr"})) return shifted(ShiftRight, word, count);
    if (is({"ishft"}))
      return select(is_negative(count), shifted(ShiftRight, word, negated(count)), shifted(ShiftLeft, word, count));
    if (is({"ishftc"})) {
      const ir::Expr size = given_.at(2) ? int64(shared(2)) : int64(width());
      const ir::Expr left = select(is_negative(count), count + size, count);
      const ir::Expr field = both(word, ones(size));
      return either(both(word, flipped(ones(size))),
                    both(either(shifted(ShiftLeft, field, left), shifted(ShiftRight, field, size - left)), ones(size)));
    }
    const ir::Expr left = is({"dshiftl"}) ? count : int64(width()) - count;
    return either(shifted(ShiftLeft, word, left), shifted(ShiftRight, unsigned_of(given_[1]), int64(width()) - left));
  }

  Lowering& lowering_;
  const std::string& name_;
  ir::Type type_;
  Values given_;
};

/// Only the chosen one is evaluated.
Object merge(Lowering& lowering, const std::vector<Object>& given) {
  const ir::Expr mask = lowering.read(given[2]);
  if (storage_type(given[0].type) != ir::Type::Void)
    return Object::of(given[0].type, select(mask, lowering.read(given[0]), lowering.read(given[1])));
  Object chosen = given[0];
  chosen.expr = select(mask, given[0].expr, given[1].expr);
  return chosen;
}

std::optional<Object> of_strings(Lowering& lowering, const Expr& call, const std::vector<Object>& given) {
  const std::string& name = call.text;
  if (name == "ichar" || name == "iachar")
    return Object::of(call.type, ir::cast(value_type(call.type), ir::load(ir::Type::UInt8, given[0].expr)));
  if (name == "char" || name == "achar") {
    Object letter =
        Object::in_memory(call.type, lowering.builder.spill(ir::cast(ir::Type::UInt8, lowering.read(given[0]))));
    letter.length = int64(1);
    return letter;
  }
  if (name != "len_trim") return std::nullopt;
  const ir::Expr length = lowering.builder.declare({.type = value_type(call.type)});
  lowering.builder.assign(length, int64(0));
  lowering.for_each({given[0].length}, [&](const Indices& at) {
    const ir::Expr letter = ir::load(ir::Type::UInt8, advance(given[0].expr, at[0]));
    lowering.when(is_not_zero(letter - ' '), [&] { lowering.builder.assign(length, at[0] + 1); });
  });
  return Object::of(call.type, length);
}

Object apply(Lowering& lowering, const Expr& call, const std::vector<Object>& given) {
  if (call.text == "merge") return merge(lowering, given);
  if (std::optional<Object> result = of_strings(lowering, call, given)) return *result;
  Expr known{.op = call.op, .type = call.text == "mvbits" ? call[3].type : call.type, .text = call.text};
  Values values;
  bool is_numeric = storage_type(known.type) != ir::Type::Void;
  for (size_t index = 0; index < given.size() && is_numeric; ++index) {
    is_numeric = !call[index] || storage_type(given[index].type) != ir::Type::Void;
    values.push_back(call[index] && is_numeric ? lowering.read(given[index]) : ir::Expr());
  }
  const ir::Expr result = is_numeric ? Numeric(lowering, known, values).result() : ir::Expr();
  if (!result)
    lowering.refuse(
        fmt::format("the intrinsic procedure '{}'", call.text.substr(call.text.starts_with("__builtin_") ? 10 : 0)));
  if (call.text == "mvbits") lowering.write(given[3], result);
  return Object::of(call.type, result);
}

Object bounds_inquiry(Lowering& lowering, const Expr& call) {
  const Object array = lowering.evaluate(call[0]);
  const ir::Type type = value_type(call.type);
  const bool has_dimension = call.text != "shape" && call[1];
  if (call.text == "size" && !has_dimension) return Object::of(call.type, ir::cast(type, array.count()));
  const auto of_dimension = [array, type, &call](const Indices& which) {
    ir::Expr chosen = int64(0);
    for (int index = array.rank(); index-- > 0;) {
      const auto& [lower, extent, stride, most] = array.dimensions[index];
      const ir::Expr first = extent ? select(is_not_zero(extent), lower, int64(1)) : lower;
      const ir::Expr size = extent ? extent : int64(-1);
      ir::Expr own = call.text == "lbound" ? first : size;
      if (call.text == "ubound") own = first + size - 1;
      chosen =
          index + 1 == array.rank() ? own : select(binary(ir::Op::Equal, int64(which[0]), int64(index)), own, chosen);
    }
    return Object::of(call.type, ir::cast(type, chosen));
  };
  return has_dimension ? of_dimension({lowering.index(call[1]) - 1})
                       : Object::computed(call.type, {int64(array.rank())}, of_dimension);
}

Object inquiry(Lowering& lowering, const Expr& call) {
  const std::string& name = call.text;
  if (name == "size" || name == "lbound" || name == "ubound" || name == "shape") return bounds_inquiry(lowering, call);
  const Object object = lowering.evaluate(call[0]);
  if (name == "len") return Object::of(call.type, ir::cast(value_type(call.type), object.length));
  if (name == "is_contiguous") return Object::of(call.type, object.is_contiguous());
  const ir::Expr address = name == "present" && object.descriptor ? object.descriptor : object.expr;
  ir::Expr is_there = object.is_there;
  if (!is_there) is_there = object.kind == Object::Kind::Memory ? is_not_zero(address) : truth(true);
  if (name == "associated" && call[1]) {
    const Object target = lowering.evaluate(call[1]);
    is_there = binary(ir::Op::And, is_there,
                      target.kind == Object::Kind::Memory ? binary(ir::Op::Equal, address, target.expr) : truth(false));
    for (int dimension = 0; dimension < object.rank(); ++dimension) {
      for (const auto part : {&Dimension::extent, &Dimension::stride})
        is_there =
            binary(ir::Op::And, is_there,
                   binary(ir::Op::Equal, object.dimensions[dimension].*part, target.dimensions[dimension].*part));
    }
  }
  return Object::of(call.type, is_there);
}

/// Of one number into another of the same size.
Object transfer(Lowering& lowering, const Expr& call) {
  if (call.rank > 0 || call[0].rank > 0 || size_of(call.type) != size_of(call[0].type))
    lowering.refuse("'transfer' of arrays, or between sizes");
  const ir::Type from = lowering.scalar_type(call[0].type);
  const ir::Expr cell = lowering.builder.storage({}, int64(ir::size_of(from)), ir::size_of(from));
  const ir::Expr source = lowering.builder.spill(ir::cast(from, lowering.value(call[0])));
  lowering.builder.emit(ir::Copy{cell, source, int64(ir::size_of(from))});
  return Object::of(call.type, lowering.read(Object::in_memory(call.type, cell)));
}

}  // namespace

bool is_inquiry(const Expr& expr) {
  static const std::set<std::string> names = {"size",          "lbound",  "ubound",    "shape",     "len",
                                              "is_contiguous", "present", "allocated", "associated"};
  return expr.op == Op::LowerBound || expr.op == Op::Extent || expr.op == Op::Length ||
         (expr.op == Op::Intrinsic && names.contains(expr.text));
}

Object intrinsic(Lowering& lowering, const Expr& call) {
  if (is_inquiry(call)) return inquiry(lowering, call);
  if (call.text == "transfer") return transfer(lowering, call);
  if (call.text == "null") return Object::in_memory(call.type, null_pointer());
  std::vector<Object> operands;
  operands.reserve(call.operands.size());
  for (const Expr& operand : call.operands) operands.push_back(operand ? lowering.evaluate(operand) : Object());
  const bool has_array = std::ranges::any_of(operands, [](const Object& operand) { return operand.rank() > 0; });
  const bool is_subroutine = call.type.category == Category::None;
  if (!is_subroutine && has_array != (call.rank > 0))
    lowering.refuse(fmt::format("the intrinsic procedure '{}'", call.text));
  const Object results = Lowering::elementwise(
      call.type, std::move(operands),
      [&lowering, &call](const std::vector<Object>& given) { return apply(lowering, call, given); });
  if (is_subroutine) lowering.for_each(results.extents(), [&](const Indices& indices) { results.element(indices); });
  return results;
}

}  // namespace acctune::frontend::fortran
