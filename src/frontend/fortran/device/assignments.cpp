// Assignment of scalars, arrays and pointers, with `where` and `forall`. Array statements become plain loops, which
// analysis makes parallel as it does any other. The right side goes through a temporary only if it has to.
#include <algorithm>

#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"

namespace acctune::frontend::fortran {
namespace {

/// A designator's symbols, whatever subscripts stand between. An associate name is taken as all that it stands for.
Path symbols_of(const Expr& designator) {
  if (designator.op == Op::Name) {
    const Symbol& symbol = *designator.symbol;
    return symbol.role == Role::Association && root_of(symbol.value) != nullptr ? symbols_of(symbol.value)
                                                                                : Path{&symbol};
  }
  Path path = symbols_of(designator[0]);
  if (designator.op == Op::Component) path.push_back(designator.symbol);
  return path;
}

bool may_alias(const Expr& first, const Expr& second) {
  const Path one = symbols_of(first);
  const Path other = symbols_of(second);
  if (are_nested(one, other)) return true;
  // Such a dummy argument may be any other target: section 15.5.2.13 of Fortran 2018.
  const auto is_open = [](const Symbol& root) {
    return root.is_dummy && root.is_target && (root.shape == Shape::AssumedShape || root.shape == Shape::Scalar);
  };
  const auto points = [&](const Path& path) {
    return is_open(*path[0]) || std::ranges::any_of(path, &Symbol::is_pointer);
  };
  if (one[0]->is_equivalenced && other[0]->is_equivalenced) return true;
  const bool is_alike =
      first.type.category == second.type.category || first.type.record != nullptr || second.type.record != nullptr;
  return is_alike && ((points(one) && (points(other) || other[0]->is_target)) || (points(other) && one[0]->is_target));
}

bool is_whole_range(const Expr& subscript) {
  return subscript.op == Op::Triplet && !subscript[0] && !subscript[1] && constant_of(subscript[2]) == 1;
}

/// a for a(:, :).
const Expr& without_whole_ranges(const Expr& designator [[clang::lifetimebound]]) {
  const bool is_whole = designator.op == Op::Subscripted &&
                        std::all_of(designator.operands.begin() + 1, designator.operands.end(), is_whole_range);
  return is_whole ? designator[0] : designator;
}

/// Whether each element of one is the same element of the other or none of it, as with a(:, j) and a(:, k).
bool move_together(const Expr& target, const Expr& source) {
  const Expr& first = without_whole_ranges(target);
  const Expr& second = without_whole_ranges(source);
  if (first.op != Op::Subscripted || second.op != Op::Subscripted) return is_same(first, second);
  const auto agree = [](const Expr& one, const Expr& other) {
    if (one.op == Op::Triplet || other.op == Op::Triplet) return is_same(one, other);
    return one.rank == 0 && other.rank == 0;
  };
  return is_same(first[0], second[0]) &&
         std::equal(first.operands.begin() + 1, first.operands.end(), second.operands.begin() + 1, agree);
}

using Agreement = std::function<bool(const Expr&, const Expr&)>;

bool never(const Expr& /*target*/, const Expr& /*source*/) { return false; }

/// Agrees if both have each counter of these `forall` headers as the same subscript, as a(1:n, j) and a(0, j) have j.
Agreement within_one_turn(std::span<const Stmt* const> headers) {
  return [headers](const Expr& target, const Expr& source) {
    if (target.op != Op::Subscripted || source.op != Op::Subscripted || !is_same(target[0], source[0])) return false;
    const auto is_shared = [&](const Symbol* counter) {
      for (size_t place = 1; place < target.operands.size(); ++place) {
        const Expr& subscript = target[place].op == Op::Convert ? target[place][0] : target[place];
        if (subscript.op == Op::Name && subscript.symbol == counter && is_same(target[place], source[place]))
          return true;
      }
      return false;
    };
    return std::ranges::all_of(
        headers, [&](const Stmt* header) { return std::ranges::all_of(counters_of(*header), is_shared); });
  };
}

/// Whether `source` may read a part of `target` that another turn of the assigning loops writes.
/// With `is_early`, what makes a scalar of arrays is evaluated before those loops.
bool overlaps(const Expr& target, const Expr& source, const Agreement& agrees, bool is_early = true) {
  const auto any_operand = [&](const Agreement& inner, size_t first = 0) {
    return std::any_of(source.operands.begin() + static_cast<std::ptrdiff_t>(first), source.operands.end(),
                       [&](const Expr& operand) { return overlaps(target, operand, inner, is_early); });
  };
  if (root_of(source) != nullptr) {
    if (may_alias(target, source) && !agrees(target, source)) return true;
    for (const Expr* part = &source; part->op != Op::Name; part = part->operands.data()) {
      for (const Expr& subscript : std::span(part->operands).subspan(1))
        if (overlaps(target, subscript, never, is_early)) return true;
    }
    return false;
  }
  if (is_inquiry(source)) return false;
  const bool is_whole_call = source.op == Op::Call && (source.rank == 0 || !source.symbol->is_elemental);
  if (is_early && (is_whole_call || source.op == Op::Array || (is_transformation(source) && source.rank == 0)))
    return false;
  if (source.op == Op::Call && !is_whole_call && is_global(*symbols_of(target)[0])) return true;
  return any_operand(is_transformation(source) || is_whole_call ? Agreement(never) : agrees);
}

/// The subscripts and bounds in a designator that `overlaps` the designator itself, as in a(1:a(0)).
std::vector<const Expr*> self_references(const Expr& target, const Agreement& agrees, bool is_early) {
  std::vector<const Expr*> found;
  if (root_of(target) == nullptr) return found;
  for (const Expr* part = &target; part->op != Op::Name; part = part->operands.data()) {
    for (const Expr& subscript : std::span(part->operands).subspan(1)) {
      for (const Expr& value : subscript.op == Op::Triplet ? std::span(subscript.operands) : std::span(&subscript, 1))
        if (overlaps(target, value, agrees, is_early)) found.push_back(&value);
    }
  }
  return found;
}

Object combined(Lowering& lowering, const Object* control, const Object& mask, bool wanted) {
  std::vector<Object> operands = {mask};
  if (control != nullptr) operands.push_back(*control);
  return Lowering::elementwise(kLogical, operands, [&lowering, wanted](const std::vector<Object>& truths) {
    const ir::Expr own = wanted ? lowering.read(truths[0]) : ir::unary(ir::Op::Not, lowering.read(truths[0]));
    return Object::of({Category::Logical, 1},
                      truths.size() == 1 ? own : ir::binary(ir::Op::And, lowering.read(truths[1]), own));
  });
}

/// Runs the body for every index of the nested headers that their masks let through.
void for_all(Lowering& lowering, std::span<const Stmt* const> headers, Indices outer,
             const std::function<void(const Indices&)>& body) {
  if (headers.empty()) {
    body(outer);
    return;
  }
  const Expr& mask = headers[0]->exprs[0];
  lowering.for_each_index(*headers[0], [&](const Indices& turns) {
    outer.insert(outer.end(), turns.begin(), turns.end());
    lowering.when(mask ? lowering.value(mask) : truth(true),
                  [&] { for_all(lowering, headers.subspan(1), outer, body); });
  });
}

/// Each statement of a `forall` evaluates the headers anew, and as it goes.
void require_steady_headers(const Lowering& lowering, std::span<const Stmt* const> headers, const Stmt& stmt) {
  const Expr& target = stmt.exprs[0];
  bool is_last = true;
  for (size_t level = headers.size(); level-- > 0;) {
    const Stmt& header = *headers[level];
    is_last = is_last && &header.body.back() == (level + 1 < headers.size() ? headers[level + 1] : &stmt);
    if (overlaps(target, header.exprs[0], is_last && headers.size() == 1 ? is_same : never, false))
      lowering.refuse("a 'forall' that assigns to what its mask reads elsewhere",
                      "keep the mask in an array of its own");
    if (is_last && level == 0) continue;
    const Agreement agrees = is_last ? within_one_turn(headers.first(level)) : never;
    for (const Expr& bound : std::span(header.exprs).subspan(1)) {
      if (overlaps(target, bound, agrees, false))
        lowering.refuse("a 'forall' that assigns to what its bounds read", "keep the bounds in variables of their own");
    }
  }
}

void assign_in_forall(Lowering& lowering, const std::vector<const Stmt*>& headers, const Stmt& stmt) {
  const Expr& target = stmt.exprs[0];
  require_steady_headers(lowering, headers, stmt);
  const std::vector<const Expr*> subscripts = self_references(target, within_one_turn(headers), false);
  if (subscripts.empty() && !overlaps(target, stmt.exprs[1], is_same, false)) {
    for_all(lowering, headers, {}, [&](const Indices&) { lowering.assign(stmt); });
    return;
  }
  if (headers.size() > 1 || target.rank > 0)
    lowering.refuse("a nested or array-valued 'forall' that reads what it assigns");
  Object model{.type = target.type};
  const std::vector<Expr>& parts = headers[0]->exprs;
  for (size_t first = 1; first < parts.size(); first += 4) {
    const ir::Expr trips = steps_between(lowering.index(parts[first + 1]), lowering.index(parts[first + 2]),
                                         lowering.index(parts[first + 3]));
    model.dimensions.push_back({int64(1), at_least_zero(trips)});
  }
  const Object values = lowering.allocate("temporary", model);
  model.type = kIndex;
  std::vector<std::pair<const Expr*, Object>> places;
  places.reserve(subscripts.size());
  for (const Expr* subscript : subscripts) places.emplace_back(subscript, lowering.allocate("subscripts", model));
  for_all(lowering, headers, {}, [&](const Indices& turns) {
    lowering.copy(values.element(turns), lowering.evaluate(stmt.exprs[1]));
    for (const auto& [subscript, kept] : places) lowering.write(kept.element(turns), lowering.index(*subscript));
  });
  for_all(lowering, headers, {}, [&](const Indices& turns) {
    for (const auto& [subscript, kept] : places) lowering.settled[subscript] = kept.element(turns);
    lowering.copy(lowering.evaluate(target), values.element(turns));
    for (const Expr* subscript : subscripts) lowering.settled.erase(subscript);
  });
}

void lower_forall(Lowering& lowering, std::vector<const Stmt*> headers, const Stmt& stmt) {
  headers.push_back(&stmt);
  for (const Stmt& inner : stmt.body) {
    lowering.move_to(inner.line);
    if (inner.kind == Stmt::Kind::Forall) {
      lower_forall(lowering, headers, inner);
    } else if (inner.kind == Stmt::Kind::Assign) {
      assign_in_forall(lowering, headers, inner);
    } else {
      lowering.refuse("a statement other than an assignment in 'forall'");
    }
  }
}

}  // namespace

void Lowering::for_each(const std::vector<ir::Expr>& extents, const std::function<void(const Indices&)>& body) {
  Indices indices;
  for (const ir::Expr& extent : extents) {
    if (!extent) refuse("the whole of an assumed-size array");
    indices.push_back(builder.add({.type = ir::Type::Int64}));
  }
  ir::Block nest = builder.collect([&] { body(indices); });
  for (size_t dimension = 0; dimension < extents.size(); ++dimension) {
    // With a position but not editable, so that write-back puts no directive here.
    ir::Loop loop{.counter = indices[dimension]->variable,
                  .start = int64(0),
                  .limit = extents[dimension],
                  .step = int64(1),
                  .body = std::move(nest),
                  .site = {.position = builder.position}};
    nest = {{std::move(loop), builder.position}};
  }
  builder.append(std::move(nest));
}

void Lowering::when(const ir::Expr& condition, const std::function<void()>& body) {
  if (ir::as_integer(condition) == 1) {
    body();
  } else if (!ir::as_integer(condition)) {
    builder.emit(ir::If{condition, builder.collect(body)});
  }
}

void Lowering::copy(const Object& target, const Object& source, const Object* mask) {
  if (has_allocatables(target.type)) refuse("an assignment to a whole record with allocatable components");
  for_each(target.extents(), [&](const Indices& indices) {
    when(mask != nullptr ? read(mask->element(indices)) : truth(true), [&] {
      const Object from = source.element(indices);
      const Object to = target.element(indices);
      if (to.type.category == Category::Derived) {
        builder.emit(ir::Copy{to.expr, from.expr, to.element_bytes(), alignment_of(to.type)});
      } else if (to.type.category == Category::Character) {
        assign_string(to, from);
      } else {
        write(to, read(from));
      }
    });
  });
}

Object Lowering::materialise(const Object& object) {
  Object made = allocate("temporary", object);
  copy(made, object);
  return made;
}

Object Lowering::evaluate_target(const Expr& target) {
  if (target.rank == 0 && target.type.category != Category::Character) return evaluate(target);
  const std::vector<const Expr*> subscripts = self_references(target, never, true);
  for (const Expr* subscript : subscripts) {
    const Object given = evaluate(*subscript);
    settled[subscript] = given.rank() > 0 ? materialise(given) : Object::of(given.type, builder.snapshot(read(given)));
  }
  Object made = evaluate(target);
  for (const Expr* subscript : subscripts) settled.erase(subscript);
  return made;
}

void Lowering::assign(const Stmt& stmt, const Object* mask) {
  const Expr& left = stmt.exprs[0];
  const Expr& right = stmt.exprs[1];
  Object source = evaluate(right);
  const bool is_part = left.op == Op::RealPart || left.op == Op::ImaginaryPart;
  if (const Object whole = is_part ? evaluate(left[0]) : Object(); whole.kind == Object::Kind::Variable) {
    const ir::Expr other = ir::unary(left.op == Op::RealPart ? ir::Op::ImaginaryPart : ir::Op::RealPart, whole.expr);
    const ir::Expr given = read(source);
    write(whole, left.op == Op::RealPart ? ir::binary(ir::Op::MakeComplex, given, other)
                                         : ir::binary(ir::Op::MakeComplex, other, given));
    return;
  }
  const Object target = evaluate_target(left);
  const Path path = path_of(left);
  const bool is_certain =
      inputs != nullptr && frames.size() == 1 && frames[0].enclosing.empty() && frames[0].labels.empty();
  if (is_certain && mask == nullptr && source.rank() > 0 && !path.empty() && path.back()->is_allocatable)
    inputs->require_same_shape(path, target, source);
  const bool has_turns = left.rank > 0 || left.type.category == Category::Character;
  if (has_turns && root_of(left) != nullptr && overlaps(left, right, move_together)) {
    if (source.rank() == 0 && storage_type(source.type) != ir::Type::Void) {
      source = Object::of(source.type, builder.snapshot(read(source)));
    } else {
      const Object values = allocate("temporary", source);
      copy(values, source, source.rank() > 0 ? mask : nullptr);
      source = values;
    }
  }
  copy(target, source, mask);
}

void Lowering::assign_pointer(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::Nullify || stmt.exprs[1].op == Op::Null ||
      (stmt.exprs[1].op == Op::Intrinsic && stmt.exprs[1].text == "null")) {
    for (const Expr& pointer : std::span(stmt.exprs).first(stmt.kind == Stmt::Kind::Nullify ? stmt.exprs.size() : 1))
      builder.emit(ir::Store{evaluate(pointer).descriptor, null_pointer()});
    return;
  }
  const Object pointer = evaluate(stmt.exprs[0]);
  Object target = evaluate(stmt.exprs[1]);
  if (!pointer.descriptor || pointer.type.is_polymorphic) refuse("this pointer assignment");
  const std::span<const Expr> bounds = std::span(stmt.exprs).subspan(2);
  if (!bounds.empty() && bounds[0][1]) {
    ir::Expr stride = target.dimensions[0].stride;
    target.dimensions.clear();
    for (const Expr& range : bounds) {
      target.dimensions.push_back({{}, at_least_zero(index(range[1]) - index(range[0]) + 1), stride});
      if (stride) stride = stride * target.dimensions.back().extent;
    }
  }
  for (size_t dimension = 0; dimension < bounds.size(); ++dimension)
    target.dimensions[dimension].lower = index(bounds[dimension][0]);
  aim(pointer.descriptor, target);
}

void Lowering::where(const Stmt& stmt, const Object* control) {
  std::optional<Object> pending = control != nullptr ? std::optional(*control) : std::nullopt;
  for (const Branch& branch : stmt.branches) {
    move_to(branch.line);
    std::optional<Object> chosen = pending;
    if (!branch.tests.empty()) {
      const Object* open = pending ? &*pending : nullptr;
      Object mask = combined(*this, open, evaluate(branch.tests[0]), true);
      mask.type.kind = 1;
      // A lone assignment can test its mask as it goes.
      const bool is_lone = stmt.branches.size() == 1 && branch.body.size() == 1 &&
                           branch.body[0].kind == Stmt::Kind::Assign &&
                           !overlaps(branch.body[0].exprs[0], branch.tests[0], move_together);
      chosen = is_lone ? mask : materialise(mask);
      pending = combined(*this, open, *chosen, false);
    }
    for (const Stmt& inner : branch.body) {
      move_to(inner.line);
      if (inner.kind == Stmt::Kind::Where) {
        where(inner, &chosen.value());
      } else if (inner.kind == Stmt::Kind::Assign) {
        assign(inner, &chosen.value());
      } else {
        refuse("a defined assignment under 'where'");
      }
    }
  }
}

void Lowering::forall(const Stmt& stmt) { lower_forall(*this, {}, stmt); }

}  // namespace acctune::frontend::fortran
