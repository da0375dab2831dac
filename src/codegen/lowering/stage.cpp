// In a contraction each operand moves with the inner loop and with only one axis of the tile, so all the threads
// along the other axes read the same values. The gang copies a slab of each to shared memory, along whichever index
// is contiguous, and its threads read it from there.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// Keeps rows aligned for wide loads, and spreads a column over the banks.
constexpr int kPaddingBytes = 16;

struct Operand {
  Expr load;  ///< In terms of the source's counters.
  const TileAxis* axis = nullptr;
  Expr slab;
  int pitch = 1;
};

Expr int32(std::int64_t value) { return ir::constant(Type::Int32, value); }

bool steps_by_one(const Expr& index, ir::VariableId counter) {
  if (index.is(Op::Variable)) return index->variable == counter;
  return (index.is(Op::Add) || index.is(Op::Subtract) || index.is(Op::Cast)) &&
         std::ranges::any_of(index->operands, [&](const Expr& operand) { return steps_by_one(operand, counter); });
}

class Stager {
 public:
  Stager(Lowering& lowering, ir::Loop loop, int depth, const std::vector<TileAxis>& axes,
         const ir::VariableSet& varying)
      : lowering_(lowering),
        loop_(std::move(loop)),
        depth_(depth),
        axes_(axes),
        varying_(varying),
        step_(lowering.fresh("step", Type::Int32)) {}

  std::optional<ir::Loop> run() {
    for (ir::Stmt& stmt : loop_.body) {
      if (auto* assign = stmt.as<ir::Assign>()) assign->value = replace_loads(assign->value);
    }
    if (operands_.empty()) return std::nullopt;
    const Expr trips = ir::cast(lowering_.index_type, iterations_of(loop_));
    const Expr first = lowering_.fresh(lowering_.out.code[loop_.counter].name + "_first", lowering_.index_type);
    ir::Loop slabs = counting_loop(first, int64(0), trips, int64(depth_));
    const bool is_even = ir::as_integer(trips % depth_) == 0;
    const Expr steps =
        is_even ? int32(depth_)
                : lowering_.define(
                      slabs.body, "steps",
                      ir::cast(Type::Int32, ir::binary(Op::Min, trips - first, ir::constant(first->type, depth_))));
    const Team gang{lowering_.layout.threads};
    lowering_.synchronise(gang, slabs.body);
    for (const Operand& operand : operands_) slabs.body.push_back({fill(operand, first, steps)});
    lowering_.synchronise(gang, slabs.body);

    ir::Loop inner = counting_loop(step_, int64(0), steps, int64(1));
    inner.id = loop_.id;
    inner.body = counter_for(first, step_);
    append(inner.body, std::move(loop_.body));
    slabs.body.push_back({std::move(inner)});
    slabs.unroll = 1;
    return slabs;
  }

 private:
  ir::Block counter_for(const Expr& first, const Expr& step) const {
    return {{ir::Declare{loop_.counter}},
            {ir::Assign{loop_.counter, counter_at(loop_, first + ir::cast(first->type, step))}}};
  }

  static Expr place(const Operand& operand, const Expr& step, const Expr& position) {
    return ir::element(operand.slab, {step * operand.pitch + position, int64(ir::size_of(operand.load->type))});
  }

  /// Only what every iteration evaluates is sure to be there to load.
  Expr replace_loads(const Expr& expr) {
    if (expr.is(Op::Select) || expr.is(Op::And) || expr.is(Op::Or)) return expr;
    if (Expr staged = expr.is(Op::Load) ? from_slab(expr) : Expr()) return staged;
    std::vector<Expr> operands;
    for (const Expr& operand : expr->operands) operands.push_back(replace_loads(operand));
    return operands.empty() ? expr : ir::with_operands(expr, std::move(operands));
  }

  Expr from_slab(const Expr& load) {
    ir::VariableSet used;
    ir::collect_variables(load[0], used);
    if (used.erase(loop_.counter) == 0 || !lowering_.is_read_only(load[0]) || ir::contains(load[0], Op::Load))
      return {};
    Operand operand{.load = load};
    Expr position = int32(0);
    for (const ir::VariableId id : used) {
      const auto axis =
          std::ranges::find_if(axes_, [&](const TileAxis& candidate) { return candidate.positions.contains(id); });
      if (axis == axes_.end() ? varying_.contains(id) : operand.axis != nullptr && operand.axis != &*axis) return {};
      if (axis == axes_.end()) continue;
      operand.axis = &*axis;
      position = axis->positions.at(id);
    }
    // With one axis, an operand that moves with it is read by one thread alone.
    if (operand.axis != nullptr && axes_.size() == 1) return {};
    if (operand.axis != nullptr) operand.load = ir::rewrite(load, ir::substitute(operand.axis->canonical));
    auto known = std::ranges::find(operands_, operand.load, &Operand::load);
    if (known == operands_.end()) {
      const int size = ir::size_of(load->type);
      if (operand.axis != nullptr) operand.pitch = operand.axis->length + kPaddingBytes / size;
      operand.slab = reserve_shared(lowering_, Bytes(round_up(operand.pitch * depth_ * size, kPaddingBytes)));
      if (!operand.slab) return {};
      known = operands_.insert(known, std::move(operand));
    }
    return ir::load(load->type, place(*known, step_, position));
  }

  ir::Loop fill(const Operand& operand, const Expr& first, const Expr& steps) {
    const int length = operand.axis != nullptr ? operand.axis->length : 1;
    const int threads = lowering_.layout.threads;
    const std::vector<ir::Subscript> subscripts = ir::subscripts_of(operand.load[0]);
    const bool is_along_loop = !subscripts.empty() && steps_by_one(subscripts.back().index, loop_.counter);
    const Expr round = lowering_.fresh("round", Type::Int32);
    ir::Loop loop = counting_loop(round, int64(0), int64(divide_up(length * depth_, threads)), int64(1));
    loop.unroll = divide_up(length * depth_, threads);

    const Expr element = lowering_.thread + ir::cast(Type::UInt32, round * threads);
    const Expr step =
        lowering_.define(loop.body, "step", ir::cast(Type::Int32, is_along_loop ? element % depth_ : element / length));
    const Expr position = lowering_.define(loop.body, "position",
                                           ir::cast(Type::Int32, is_along_loop ? element / depth_ : element % length));
    ir::Block copy = counter_for(first, step);
    if (operand.axis != nullptr) operand.axis->locate(position, copy);
    copy.push_back({ir::Store{place(operand, step, position), operand.load}});
    const Expr is_inside =
        length * depth_ % threads == 0 ? truth(true) : is_less(element, ir::constant(Type::UInt32, length * depth_));
    append_if(loop.body, steps.is(Op::Constant) ? is_inside : both(is_inside, is_less(step, steps)), std::move(copy));
    return loop;
  }

  Lowering& lowering_;
  ir::Loop loop_;
  int depth_;
  const std::vector<TileAxis>& axes_;
  const ir::VariableSet& varying_;
  Expr step_;
  std::vector<Operand> operands_;
};

/// Barriers may stand only where all threads come equally often.
void stage_in(Lowering& lowering, ir::Block& block, const std::vector<TileAxis>& axes, const ir::VariableSet& varying) {
  for (ir::Stmt& stmt : block) {
    bool is_uniform = true;
    ir::for_each_expr(stmt, [&](const Expr& expr) {
      is_uniform = is_uniform && !ir::mentions_any(expr, varying) && !ir::contains(expr, Op::Load);
    });
    if (!is_uniform) continue;
    if (auto* branch = stmt.as<ir::If>()) stage_in(lowering, branch->then_block, axes, varying);
    const auto* loop = stmt.as<ir::Loop>();
    const auto nest = loop != nullptr ? lowering.layout.nests.find(loop->id) : lowering.layout.nests.end();
    if (nest == lowering.layout.nests.end() || nest->second.last_loop != loop->id || !loop->declares_counter ||
        ir::exits_early(*loop))
      continue;
    const ir::Axis& axis = nest->second.nest->axes.front();
    if (axis.stage == 0 || axis.tile() > 1) continue;
    if (auto staged = Stager(lowering, *loop, axis.stage, axes, varying).run()) stmt.node = std::move(*staged);
  }
}

}  // namespace

void stage_operands(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes) {
  ir::VariableSet varying = ir::variable_use(body).assigned;
  for (const TileAxis& axis : axes) {
    for (const auto& [counter, position] : axis.positions) varying.insert(counter);
  }
  stage_in(lowering, body, axes, varying);
}

}  // namespace acctune::codegen
