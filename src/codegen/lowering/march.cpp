// A thread that takes the iterations of a loop in order meets a stencil's points again: a[k + 1] is the next
// iteration's a[k]. Such a value is carried over in a variable, and only the first iteration loads it.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using analysis::Access;
using analysis::Polynomial;
using ir::Expr;

class Carrier {
 public:
  Carrier(Lowering& lowering, const NestLayout& nest, int loop)
      : lowering_(lowering),
        map_(lowering.found.map),
        nest_(nest),
        counter_(map_.loops[loop].counter),
        direction_(ir::as_integer(lowering.found.loops[loop].header.step) == -1 ? -1 : 1) {}

  /// Gives the variables that must outlive an iteration. They are declared at the top of `body`.
  ir::VariableSet carry(ir::Block& body, const Expr& is_first) {
    for (ir::Stmt& stmt : body) rewrite_sure_loads(stmt, [&](const Expr& load) { return note(load); });
    link_points();
    ir::Block out;
    ir::VariableSet carried;
    for (const Point& point : points_) {
      if (point.next == nullptr) continue;
      out.push_back({ir::Declare{point.carried->variable}});
      carried.insert(point.carried->variable);
    }
    for (ir::Stmt& stmt : body) {
      rewrite_sure_loads(stmt, [&](const Expr& load) { return fetch(load, is_first, out); });
      out.push_back(std::move(stmt));
    }
    for (const Point& point : points_) {
      if (point.next != nullptr) out.push_back({ir::Assign{point.carried->variable, point.next->value}});
    }
    body = std::move(out);
    return carried;
  }

 private:
  /// One element that every iteration reads.
  struct Point {
    const Access* access = nullptr;
    const Point* next = nullptr;  ///< The point whose value this one has in the next iteration.
    bool is_needed = false;
    Expr carried;
    Expr value;
  };

  /// Whether the atom stays as it is while only the marching loop steps.
  bool is_steady(analysis::AtomId atom) const {
    int first = nest_.last_loop;
    for (const ir::Axis& axis : nest_.nest->axes) {
      for (const int loop : axis.loops) {
        if (map_.loops[loop].counter == atom) return atom != counter_;
        first = std::min(first, loop);
      }
    }
    return !map_.is_within(map_.atoms[atom].scope, first);
  }

  const Access* access_of(const Expr& load) const {
    const Access* found = nullptr;
    if (!lowering_.is_read_only(load[0])) return nullptr;
    for (const Access& access : map_.accesses) {
      if (access.loop != nest_.last_loop || access.address != load[0] || access.type != load->type) continue;
      // The same text may mean another element after an assignment.
      if (found != nullptr && found->offset != access.offset) return nullptr;
      found = &access;
    }
    if (found == nullptr || found->root.kind != analysis::Root::Kind::Parameter) return nullptr;
    const Polynomial stride = found->offset.coefficient_of(counter_);
    const auto all_steady = [&](const Polynomial& value) {
      return std::ranges::all_of(value.atoms(), [&](analysis::AtomId atom) { return is_steady(atom); });
    };
    return all_steady(stride) && all_steady(found->offset - stride * Polynomial::of(counter_)) ? found : nullptr;
  }

  Point* point_at(const Access& like, const Polynomial& offset) {
    const auto found = std::ranges::find_if(points_, [&](const Point& point) {
      return point.access->root == like.root && point.access->type == like.type && point.access->offset == offset;
    });
    return found == points_.end() ? nullptr : &*found;
  }

  Expr note(const Expr& load) {
    const Access* access = access_of(load);
    if (access != nullptr && point_at(*access, access->offset) == nullptr) points_.push_back({access});
    return {};
  }

  void link_points() {
    for (Point& point : points_) {
      const Access& access = *point.access;
      Point* next = point_at(access, access.offset + direction_ * access.offset.coefficient_of(counter_));
      if (next == nullptr) continue;
      point.next = next;
      point.is_needed = next->is_needed = true;
      point.carried = lowering_.fresh(name_of(access) + "_kept", access.type);
    }
  }

  Expr fetch(const Expr& load, const Expr& is_first, ir::Block& out) {
    const Access* access = access_of(load);
    Point* point = access != nullptr ? point_at(*access, access->offset) : nullptr;
    if (point == nullptr || !point->is_needed) return {};
    if (point->value) return point->value;
    if (point->carried) append_if(out, is_first, {{ir::Assign{point->carried->variable, load}}});
    return point->value = lowering_.define(out, name_of(*access) + "_point", point->carried ? point->carried : load);
  }

  std::string name_of(const Access& access) const { return lowering_.out.code[access.root.variable].name; }

  Lowering& lowering_;
  const analysis::AccessMap& map_;
  const NestLayout& nest_;
  analysis::AtomId counter_;
  Polynomial direction_;  ///< What an iteration adds to that atom.
  std::vector<Point> points_;
};

}  // namespace

ir::Block take_declarations(ir::Block& body, const ir::VariableSet& variables) {
  ir::Block taken;
  ir::edit_blocks(body, [&](ir::Block& block) {
    std::erase_if(block, [&](const ir::Stmt& stmt) {
      const bool is_taken = stmt.is<ir::Declare>() && variables.contains(stmt.as<ir::Declare>()->variable);
      if (is_taken) taken.push_back(stmt);
      return is_taken;
    });
  });
  return taken;
}

void carry_neighbours(Lowering& lowering, ir::Block& body) {
  for (const auto& [first, nest] : lowering.layout.nests) {
    if (nest.marching == nullptr || !ir::as_integer(lowering.found.loops[nest.marching->loops.front()].header.step))
      continue;
    ir::edit_blocks(body, [&](ir::Block& block) {
      const auto stmt = find_loop(block, nest.last_loop);
      if (stmt == block.end() || holds<ir::Label>(*stmt)) return;
      ir::Loop& loop = *stmt->as<ir::Loop>();
      Carrier carrier(lowering, nest, nest.marching->loops.front());
      if (!nest.is_plain()) {
        const Expr is_first = lowering.fresh("is_first", ir::Type::Bool);
        lowering.march_starts[nest.last_loop] = is_first->variable;
        lowering.carried.merge(carrier.carry(loop.body, is_first));
      } else if (has_steady_range(*stmt)) {
        const Expr is_first = ir::binary(ir::Op::Equal, lowering.out.code.read(loop.counter), loop.start);
        const ir::VariableSet carried = carrier.carry(loop.body, is_first);
        const ir::Block declarations = take_declarations(loop.body, carried);
        block.insert(stmt, declarations.begin(), declarations.end());
      }
    });
  }
}

}  // namespace acctune::codegen
