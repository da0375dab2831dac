#include "codegen/lowering/slab.h"

#include <algorithm>

#include "codegen/gpu_limits.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

bool steps_by_one(const Expr& index, ir::VariableId counter) {
  if (index.is(Op::Variable)) return index->variable == counter;
  return (index.is(Op::Add) || index.is(Op::Subtract) || index.is(Op::Cast)) &&
         std::ranges::any_of(index->operands, [&](const Expr& operand) { return steps_by_one(operand, counter); });
}

ir::Loop fill(Lowering& lowering, const Slab& slab) {
  int elements = 1;
  for (const SlabSide& side : slab.sides) elements *= side.length;
  const int threads = lowering.layout.threads;
  const Expr round = lowering.fresh("round", Type::Int32);
  ir::Loop loop = counting_loop(round, int64(0), int64(divide_up(elements, threads)), int64(1));
  loop.unroll = divide_up(elements, threads);

  Expr rest = lowering.thread + ir::cast(Type::UInt32, round * threads);
  Expr is_inside = elements % threads == 0 ? truth(true) : is_less(rest, ir::constant(Type::UInt32, elements));
  std::vector<Expr> positions;
  ir::Block copy;
  for (const SlabSide& side : slab.sides) {
    const Expr digit = &side == &slab.sides.back() ? rest : rest % side.length;
    rest = rest / side.length;
    positions.push_back(lowering.define(loop.body, "position", ir::cast(Type::Int32, digit)));
    side.locate(positions.back(), copy);
    if (side.filled) is_inside = both(is_inside, is_less(positions.back(), side.filled));
  }
  copy.push_back({ir::Store{slab.place(positions), slab.load}});
  append_if(loop.body, is_inside, std::move(copy));
  return loop;
}

}  // namespace

std::optional<Slab> Slab::reserve(Lowering& lowering, Expr load, std::vector<SlabSide> sides) {
  std::int64_t elements = 1;
  for (const SlabSide& side : sides) elements = std::max(elements, std::int64_t{side.length} * side.pitch);
  Expr start =
      reserve_shared(lowering, Bytes(round_up<std::int64_t>(elements * ir::size_of(load->type), kWidestAccess)));
  return start ? std::optional(Slab{std::move(load), std::move(start), std::move(sides)}) : std::nullopt;
}

Expr Slab::place(const std::vector<Expr>& positions) const {
  Expr index = ir::constant(Type::Int32, 0);
  for (size_t side = 0; side < sides.size(); ++side) index = index + positions[side] * sides[side].pitch;
  return ir::element(start, {index, int64(ir::size_of(load->type))});
}

void fill_slabs(Lowering& lowering, const std::vector<Slab>& slabs, ir::Block& out) {
  const Team gang{lowering.layout.threads};
  lowering.synchronise(gang, out);
  for (const Slab& slab : slabs) out.push_back({fill(lowering, slab)});
  lowering.synchronise(gang, out);
}

std::optional<TileRead> as_tile_read(const Lowering& lowering, const Expr& load, const std::vector<TileAxis>& axes,
                                     const ir::VariableSet& varying) {
  if (!lowering.is_read_only(load[0]) || ir::contains(load[0], Op::Load)) return std::nullopt;
  ir::VariableSet used;
  ir::collect_variables(load[0], used);
  TileRead read{.load = load};
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    Expr position;
    for (const auto& [counter, place] : axes[axis].positions) {
      if (used.erase(counter) > 0) position = place;
    }
    if (!position) continue;
    read.load = ir::rewrite(read.load, ir::substitute(axes[axis].canonical));
    read.axes.push_back(axis);
    read.positions.push_back(position);
  }
  const bool varies = std::ranges::any_of(used, [&](ir::VariableId id) { return varying.contains(id); });
  return varies ? std::nullopt : std::optional(std::move(read));
}

bool is_contiguous_along(const Expr& load, ir::VariableId counter) {
  const std::vector<ir::Subscript> subscripts = ir::subscripts_of(load[0]);
  const auto is_longer = [](const ir::Subscript& one, const ir::Subscript& other) {
    return ir::as_integer(one.stride).value_or(INT64_MAX) > ir::as_integer(other.stride).value_or(INT64_MAX);
  };
  return !subscripts.empty() && steps_by_one(std::ranges::max(subscripts, is_longer).index, counter);
}

void inline_subscripts(ir::Block& body) {
  std::map<ir::VariableId, int> assignments;
  ir::VariableSet changing;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    const auto id = ir::assigned_by(stmt);
    if (!id) return;
    ++assignments[*id];
    if (!stmt.is<ir::Loop>() || !stmt.as<ir::Loop>()->declares_counter) changing.insert(*id);
  });
  ir::Substitution values;
  std::optional<ir::VariableId> declared;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign != nullptr && assign->variable == declared && assignments[*declared] == 1 &&
        !ir::is_floating(assign->value->type) && !ir::contains(assign->value, Op::Load)) {
      constexpr int kMostNodes = 64;
      const Expr value = ir::rewrite(assign->value, ir::substitute(values));
      int nodes = 0;
      ir::walk(value, [&](const Expr&) { ++nodes; });
      if (nodes <= kMostNodes && !ir::mentions_any(value, changing)) values[assign->variable] = value;
    }
    declared = stmt.is<ir::Declare>() ? ir::declared_by(stmt) : std::nullopt;
  });
  ir::rewrite_exprs(
      body, [&](const Expr& expr) { return expr.is(Op::Load) ? ir::rewrite(expr, ir::substitute(values)) : expr; });
}

void stage_operands(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes) {
  ir::VariableSet varying = ir::variable_use(body).assigned;
  for (const TileAxis& axis : axes) {
    for (const auto& [counter, position] : axis.positions) varying.insert(counter);
  }
  stage_loops(lowering, body, axes, varying);
  stage_transposes(lowering, body, axes, varying);
}

}  // namespace acctune::codegen
