// Atomics on few addresses queue up in the second-level cache. Each gang instead accumulates the first elements of
// such an array in a window of its own, and at its end passes on those that changed. An update beyond the window goes
// to the array as before, so nothing need be known of the subscripts.
#include "analysis/reductions.h"
#include "codegen/atomics.h"
#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

class Window {
 public:
  Window(Lowering& lowering, const AccumulatedArray& array, int length)
      : lowering_(lowering),
        array_(array),
        length_(length),
        window_(lowering.fresh(lowering.out.code[array.variable].name + "_in_gang", Type::Pointer)),
        identity_(analysis::identity_of(array.reducer, array.type)) {}

  void open(ir::Block& before) const {
    place_storage(lowering_, {ir::Declare{window_->variable, int64(bytes())}}, gang_, before);
    for_each_element(before, [&](const ir::Subscript& element, ir::Block& out) {
      out.push_back({ir::Store{ir::element(window_, element), identity_}});
    });
    lowering_.synchronise(gang_, before);
  }

  void redirect(ir::Block& body) const {
    ir::edit_blocks(body, [&](ir::Block& block) {
      for (ir::Stmt& stmt : block) {
        const auto* atomic = stmt.as<ir::Atomic>();
        if (atomic == nullptr || base_of(atomic->address) != whole()) continue;
        const Expr offset = ir::cast(Type::UInt64, atomic->address) - ir::cast(Type::UInt64, whole());
        const Expr is_inside = both(is_less(offset, ir::constant(Type::UInt64, bytes())), is_zero(offset % size_));
        const ir::Stmt inside{ir::Atomic{advance(window_, offset), atomic->old, atomic->updated}, stmt.position};
        stmt = {ir::If{is_inside, {inside}, {stmt}}, stmt.position};
      }
    });
  }

  void close(ir::Block& after) const {
    // Comparing bits tells a sum of zero from a window that nothing was added to.
    const auto bits = [](const Expr& value) { return ir::intrinsic(Type::UInt64, "bits<unsigned long>", {value}); };
    lowering_.synchronise(gang_, after);
    for_each_element(after, [&](const ir::Subscript& element, ir::Block& out) {
      const Expr part = lowering_.define(out, "part", ir::load(array_.type, ir::element(window_, element)));
      const Expr old = lowering_.fresh("old", array_.type);
      const ir::Atomic update{ir::element(whole(), element), old->variable,
                              analysis::combine(array_.reducer, old, part)};
      append_if(out, ir::binary(Op::NotEqual, bits(part), bits(identity_)), {{ir::Declare{old->variable}}, {update}});
    });
  }

 private:
  Expr whole() const { return lowering_.out.code.read(array_.variable); }
  std::int64_t bytes() const { return std::int64_t{length_} * size_; }

  void for_each_element(ir::Block& out, const std::function<void(const ir::Subscript&, ir::Block&)>& write) const {
    const Expr element = lowering_.fresh("element", Type::Int32);
    ir::Loop loop = counting_loop(element, lowering_.rank(gang_), int64(length_), int64(gang_.size));
    write({element, int64(size_)}, loop.body);
    out.push_back({std::move(loop)});
  }

  Lowering& lowering_;
  AccumulatedArray array_;
  int length_;
  int size_ = ir::size_of(array_.type);
  Team gang_{lowering_.layout.threads};
  Expr window_;
  Expr identity_;
};

}  // namespace

ir::Block combine_atomics(Lowering& lowering, int length, ir::Block& before, ir::Block& body) {
  ir::Block after;
  if (length == 0 || !lowering.facts.no_overlap) return after;
  for (const AccumulatedArray& array : find_accumulated_arrays(lowering.kernel)) {
    lowering.out.signature.takes_any_gangs = lowering.out.signature.wants_few_gangs = true;
    const Window window(lowering, array, lowering.found.cells.contains(array.variable) ? 1 : length);
    window.open(before);
    window.redirect(body);
    window.close(after);
  }
  return after;
}

}  // namespace acctune::codegen
