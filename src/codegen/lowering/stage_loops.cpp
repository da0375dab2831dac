// In a contraction each operand moves with the inner loop and with only one axis of the tile, so all the threads
// along the other axes read the same values. The gang copies a slab of each to shared memory, along whichever index
// is contiguous, and its threads read it from there.
#include <algorithm>

#include "codegen/lowering/slab.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

/// Keeps rows aligned for wide loads, and spreads a column over the banks.
constexpr int kPaddingBytes = 16;

class Stager {
 public:
  Stager(Lowering& lowering, ir::Loop loop, int depth, const std::vector<TileAxis>& axes, ir::VariableSet varying)
      : lowering_(lowering),
        loop_(std::move(loop)),
        depth_(depth),
        axes_(axes),
        varying_(std::move(varying)),
        trips_(ir::cast(lowering.index_type, iterations_of(loop_))),
        first_(lowering.fresh(lowering.out.code[loop_.counter].name + "_first", lowering.index_type)),
        step_(lowering.fresh("step", Type::Int32)) {
    varying_.erase(loop_.counter);
    if (ir::as_integer(trips_ % depth_) != 0) steps_ = lowering.fresh("steps", Type::Int32);
  }

  std::optional<ir::Loop> run() {
    for (ir::Stmt& stmt : loop_.body) rewrite_sure_loads(stmt, [&](const Expr& load) { return from_slab(load); });
    if (slabs_.empty()) return std::nullopt;
    ir::Loop outer = counting_loop(first_, int64(0), trips_, int64(depth_));
    if (steps_) {
      const Expr left = ir::binary(Op::Min, trips_ - first_, ir::constant(first_->type, depth_));
      outer.body = {{ir::Declare{steps_->variable}}, {ir::Assign{steps_->variable, ir::cast(Type::Int32, left)}}};
    }
    fill_slabs(lowering_, slabs_, outer.body);
    ir::Loop inner = counting_loop(step_, int64(0), steps_ ? steps_ : int64(depth_), int64(1));
    inner.id = loop_.id;
    locate(step_, inner.body);
    append(inner.body, std::move(loop_.body));
    outer.body.push_back({std::move(inner)});
    outer.unroll = 1;
    return outer;
  }

 private:
  void locate(const Expr& step, ir::Block& out) const {
    out.push_back({ir::Declare{loop_.counter}});
    out.push_back({ir::Assign{loop_.counter, counter_at(loop_, first_ + ir::cast(first_->type, step))}});
  }

  Expr from_slab(const Expr& load) {
    auto read = ir::mentions(load[0], loop_.counter) ? as_tile_read(lowering_, load, axes_, varying_) : std::nullopt;
    // What moves with every axis is read by one thread alone.
    if (!read || read->axes.size() > 1 || read->axes.size() == axes_.size()) return {};
    std::vector<SlabSide> sides{{depth_, 1, [this](const Expr& step, ir::Block& out) { locate(step, out); }, steps_}};
    std::vector<Expr> positions{step_};
    if (!read->axes.empty()) {
      const TileAxis& axis = axes_[read->axes.front()];
      sides.front().pitch = axis.length + kPaddingBytes / ir::size_of(load->type);
      const int place = is_contiguous_along(read->load, loop_.counter) ? 1 : 0;
      sides.insert(sides.begin() + place, {axis.length, 1, axis.locate});
      positions.insert(positions.begin() + place, read->positions.front());
    }
    auto slab = std::ranges::find(slabs_, read->load, &Slab::load);
    if (slab == slabs_.end()) {
      auto made = Slab::reserve(lowering_, read->load, std::move(sides));
      if (!made) return {};
      slab = slabs_.insert(slab, std::move(*made));
    }
    return ir::load(load->type, slab->place(positions));
  }

  Lowering& lowering_;
  ir::Loop loop_;
  int depth_;
  const std::vector<TileAxis>& axes_;
  ir::VariableSet varying_;
  Expr trips_;
  Expr first_;  ///< The iteration that a slab begins with.
  Expr step_;
  Expr steps_;  ///< In this slab; absent if all slabs are full.
  std::vector<Slab> slabs_;
};

}  // namespace

/// Barriers may stand only where all threads come equally often.
void stage_loops(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes,
                 const ir::VariableSet& varying) {
  for (ir::Stmt& stmt : body) {
    bool is_uniform = true;
    ir::for_each_expr(stmt, [&](const Expr& expr) {
      is_uniform = is_uniform && !ir::mentions_any(expr, varying) && !ir::contains(expr, Op::Load);
    });
    if (!is_uniform) continue;
    if (auto* branch = stmt.as<ir::If>()) stage_loops(lowering, branch->then_block, axes, varying);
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

}  // namespace acctune::codegen
