// Few outer iterations around a long reduction leave most of a GPU idle. Several gangs then take the same tile: each
// repeats the code before the reduction, runs one part of it and leaves its result in scratch memory. The last to
// arrive combines the parts in their order and runs the code after, so no second launch is needed.
#include "analysis/reductions.h"
#include "codegen/gpu_limits.h"
#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

ir::Stmt fence() { return {ir::Effect{ir::intrinsic(Type::Void, "fence")}}; }

class Splitter {
 public:
  Splitter(Lowering& lowering, const ir::Axis& axis) : lowering_(lowering), axis_(axis) {
    const std::vector<LoopAnalysis>& loops = lowering.found.loops;
    for (int id = loops[axis.loops.front()].parent; id != analysis::kNoLoop; id = loops[id].parent) {
      const ir::Loop& loop = loops[id].header;
      const Expr distance =
          ir::cast(Type::Int64, lowering.out.code.read(loop.counter)) - ir::cast(Type::Int64, loop.start);
      iteration_ = iteration_ + distance / ir::cast(Type::Int64, loop.step) * iterations_;
      iterations_ = iterations_ * iterations_of(loop);
    }
  }

  /// The loop is the last statement of `block`, and `rest` followed it.
  void split(ir::Block& block, ir::Block rest) {
    ir::Block reducing{std::move(block.back())};
    block.pop_back();
    restrict_to_part(*reducing.front().as<ir::Loop>());
    ir::Block stores;
    ir::Block last{fence()};
    for (const ir::Reduction& reduction : std::vector(reducing.front().as<ir::Loop>()->reductions)) {
      const Expr whole = lowering_.out.code.read(reduction.variable);
      const Expr own = lowering_.define(block, lowering_.out.code[reduction.variable].name + "_of_part",
                                        analysis::identity_of(reduction.reducer, whole->type));
      ir::rename(reducing, {{reduction.variable, own->variable}});
      const std::int64_t size = ir::size_of(whole->type);
      const Expr area = lowering_.add_area({.bytes = iterations_ * (size * axis_.split), .is_per_gang = false});
      const auto place = [&](const Expr& part) {
        return ir::element(area, {ir::cast(Type::Int64, part) * iterations_ + iteration_, int64(size)});
      };
      stores.push_back({ir::Store{place(lowering_.part), own}});
      last.push_back({gather(reduction.reducer, whole, place)});
    }
    append(block, std::move(reducing));
    append(block, std::move(stores));

    // The first ticket belongs to the kernel's own reductions.
    lowering_.out.signature.tickets = iterations_ + 1;
    const Expr ticket = ir::element(lowering_.slot(Slot::Kind::Ticket, 0, "ticket", Type::Pointer),
                                    {iteration_ + 1, int64(ir::size_of(Type::Int32))});
    const Expr arrived = lowering_.fresh("arrived", Type::Int32);
    append(block, {{ir::Declare{arrived->variable}}, fence(), {ir::Atomic{ticket, arrived->variable, arrived + 1}}});
    last.push_back({ir::Store{ticket, ir::constant(Type::Int32, 0)}});
    append(last, std::move(rest));
    append_if(block, ir::binary(Op::Equal, arrived, ir::constant(Type::Int32, axis_.split - 1)), std::move(last));
  }

 private:
  /// Parts are whole tiles, which keeps their lanes aligned.
  void restrict_to_part(ir::Loop& loop) const {
    const std::int64_t round = std::int64_t{axis_.split} * axis_.tile();
    const Expr length = (iterations_of(loop) + (round - 1)) / round * axis_.tile();
    const Expr begin = ir::cast(Type::Int64, lowering_.part) * length;
    restrict_iterations(lowering_, loop, begin, begin + length);
  }

  ir::Loop gather(ir::Reducer reducer, const Expr& whole, const std::function<Expr(const Expr&)>& place) const {
    const Expr other = lowering_.fresh("other", Type::Int32);
    ir::Loop loop = counting_loop(other, int64(0), int64(axis_.split), int64(1));
    loop.body.push_back(
        {ir::Assign{whole->variable, analysis::combine(reducer, whole, ir::load(whole->type, place(other)))}});
    loop.unroll = kLoadsInFlight;
    return loop;
  }

  Lowering& lowering_;
  const ir::Axis& axis_;
  Expr iteration_ = int64(0);  ///< Of the loops around, as one number.
  Expr iterations_ = int64(1);
};

}  // namespace

void restrict_iterations(Lowering& lowering, ir::Loop& loop, const Expr& begin, const Expr& end) {
  // The guard on iteration counts leaves out sequential loops.
  const bool is_guarded = lowering.found.loops[loop.id].freedom != Freedom::Sequential;
  const Expr number =
      lowering.fresh(lowering.out.code[loop.counter].name + "_number", is_guarded ? lowering.index_type : Type::Int64);
  const auto within = [&](const Expr& bound) { return ir::binary(Op::Min, bound, iterations_of(loop)); };
  ir::Loop restricted = counting_loop(number, within(begin), within(end), int64(1));
  restricted.id = loop.id;
  restricted.reductions = loop.reductions;
  restricted.body = {{ir::Declare{loop.counter}}, {ir::Assign{loop.counter, counter_at(loop, number)}}};
  append(restricted.body, std::move(loop.body));
  loop = std::move(restricted);
}

void split_reduction(Lowering& lowering, ir::Block& body) {
  const ir::Axis* axis = lowering.layout.split;
  if (axis == nullptr) return;
  lowering.part = lowering.fresh("part", Type::Int32);
  ir::edit_blocks(body, [&](ir::Block& block) {
    const auto loop = find_loop(block, axis->loops.front());
    if (loop == block.end()) return;
    ir::Block rest(loop + 1, block.end());
    block.erase(loop + 1, block.end());
    Splitter(lowering, *axis).split(block, std::move(rest));
  });
}

}  // namespace acctune::codegen
