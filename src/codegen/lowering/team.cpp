// Code between parallel loops runs once for its team. Every thread repeats what only computes variables, the first
// thread alone does what has an effect, and a barrier goes wherever one thread may touch what another has.
#include <algorithm>
#include <utility>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::VariableId;

constexpr auto kAnywhere = static_cast<VariableId>(UINT32_MAX);

/// The parameters and the storage that code reads and writes.
struct Footprint {
  ir::VariableSet reads;
  ir::VariableSet writes;

  void add(const Footprint& other) {
    reads.insert(other.reads.begin(), other.reads.end());
    writes.insert(other.writes.begin(), other.writes.end());
  }
};

/// What has been touched since the last barrier.
struct Pending {
  Footprint by_all;
  Footprint by_first;
};

class TeamLowerer {
 public:
  TeamLowerer(Lowering& lowering, Team team) : lowering_(lowering), team_(team) {}

  /// The next iteration's private storage is the same memory as the last one's.
  void expect_repetition(const ir::Block& block) {
    if (team_.size == 1 ||
        !ir::any_stmt(block, [](const ir::Stmt& s) { return s.is<ir::Declare>() && s.as<ir::Declare>()->bytes; }))
      return;
    for (const ir::Stmt& stmt : block) pending_.by_all.add(footprint_of(stmt));
    const auto is_parameter = [&](VariableId id) { return lowering_.found.parameter_index.contains(id); };
    std::erase_if(pending_.by_all.reads, is_parameter);
    std::erase_if(pending_.by_all.writes, is_parameter);
  }

  ir::Block lower(const ir::Block& block) {
    ir::Block out;
    for (const ir::Stmt& stmt : block) lower(stmt, out);
    return out;
  }

 private:
  VariableId object_of(const Expr& address) const {
    const Expr base = base_of(address);
    if (!base.is(ir::Op::Variable)) return kAnywhere;
    const auto parameter = lowering_.found.parameter_index.find(base->variable);
    const bool is_array = parameter != lowering_.found.parameter_index.end() &&
                          lowering_.kernel.region.parameters[parameter->second].passing >= ir::Passing::Array;
    return is_array || lowering_.storage.contains(base->variable) ? base->variable : kAnywhere;
  }

  Footprint own_footprint(const ir::Stmt& stmt) const {
    Footprint footprint;
    ir::for_each_expr(stmt, [&](const Expr& root) {
      ir::walk(root, [&](const Expr& expr) {
        if (expr.is(ir::Op::Load)) footprint.reads.insert(object_of(expr[0]));
      });
    });
    if (const auto* store = stmt.as<ir::Store>()) footprint.writes.insert(object_of(store->address));
    if (const auto* atomic = stmt.as<ir::Atomic>()) footprint.writes.insert(object_of(atomic->address));
    if (const auto* copy = stmt.as<ir::Copy>()) {
      footprint.writes.insert(object_of(copy->destination));
      if (copy->source) footprint.reads.insert(object_of(copy->source));
    }
    if (stmt.is<ir::Call>() || stmt.is<ir::Print>()) footprint.writes.insert(kAnywhere);
    return footprint;
  }

  Footprint footprint_of(const ir::Stmt& stmt) const {
    Footprint footprint;
    if (team_.size > 1) ir::walk(stmt, [&](const ir::Stmt& inner) { footprint.add(own_footprint(inner)); });
    return footprint;
  }

  bool may_overlap(const ir::VariableSet& some, const ir::VariableSet& others) const {
    return std::ranges::any_of(some, [&](VariableId one) {
      return std::ranges::any_of(others, [&](VariableId other) {
        if (one == other || one == kAnywhere || other == kAnywhere) return true;
        return !lowering_.facts.no_overlap && !lowering_.storage.contains(one) && !lowering_.storage.contains(other);
      });
    });
  }

  bool conflict(const Footprint& one, const Footprint& other) const {
    return may_overlap(one.writes, other.reads) || may_overlap(one.writes, other.writes) ||
           may_overlap(one.reads, other.writes);
  }

  void touch(const Footprint& footprint, bool by_all, ir::Block& out) {
    if (conflict(pending_.by_all, footprint) || (by_all && conflict(pending_.by_first, footprint))) {
      lowering_.synchronise(team_, out);
      pending_ = {};
    }
    (by_all ? pending_.by_all : pending_.by_first).add(footprint);
  }

  const NestLayout* layout_of(const ir::Stmt& stmt) const {
    const auto found =
        stmt.is<ir::Loop>() ? lowering_.layout.nests.find(stmt.as<ir::Loop>()->id) : lowering_.layout.nests.end();
    return found == lowering_.layout.nests.end() ? nullptr : &found->second;
  }

  bool begins_nest(const ir::Stmt& stmt) const {
    const NestLayout* layout = layout_of(stmt);
    return layout != nullptr && !layout->is_plain();
  }

  /// A gang loop that the schedule does not spread must still run only once.
  bool is_for_first_gang(const ir::Stmt& stmt) const {
    const auto* loop = stmt.as<ir::Loop>();
    return lowering_.found.has_redundant_gangs && loop != nullptr && loop->id >= 0 &&
           lowering_.found.loops[loop->id].may_be_gang && (layout_of(stmt) == nullptr || !layout_of(stmt)->has_gangs);
  }

  void lower(const ir::Stmt& stmt, ir::Block& out) {
    if (!is_for_first_gang(stmt)) {
      lower_once(stmt, out);
      return;
    }
    const Pending skipped = pending_;
    ir::Block guarded;
    lower_once(stmt, guarded);
    join(skipped);
    append_if(out, is_zero(lowering_.out.gang), std::move(guarded));
  }

  void lower_once(const ir::Stmt& stmt, ir::Block& out) {
    if (const auto* declare = stmt.as<ir::Declare>(); declare != nullptr && declare->bytes) {
      place_storage(lowering_, stmt, team_, out);
    } else if (begins_nest(stmt)) {
      touch(footprint_of(stmt), true, out);
      lower_nest(lowering_, stmt, team_, out);
    } else if (stmt.is<ir::Label>()) {
      out.push_back(stmt);
      pending_.by_all = {{kAnywhere}, {kAnywhere}};
    } else if (suits_one_thread(stmt)) {
      lower_for_first(stmt, out);
    } else {
      lower_for_all(stmt, out);
    }
  }

  bool suits_one_thread(const ir::Stmt& stmt) const {
    return team_.size > 1 && ir::any_stmt(stmt, has_effect) && !ir::jumps_out(stmt) && !is_entered_by_jump(stmt) &&
           !ir::any_stmt(stmt, [&](const ir::Stmt& inner) { return begins_nest(inner); });
  }

  /// Only an If can hold a label that a goto outside it leads to.
  static bool is_entered_by_jump(const ir::Stmt& stmt) { return !stmt.is<ir::Loop>() && holds<ir::Label>(stmt); }

  void lower_for_first(const ir::Stmt& stmt, ir::Block& out) {
    touch(footprint_of(stmt), false, out);
    const Expr is_first = is_zero(lowering_.rank(team_));
    ir::Block alone;
    TeamLowerer(lowering_, {}).lower_once(stmt, alone);
    auto* open = out.empty() ? nullptr : out.back().as<ir::If>();
    if (open != nullptr && open->condition == is_first) {
      append(open->then_block, std::move(alone));
    } else {
      append_if(out, is_first, std::move(alone));
    }
    for (const VariableId id : assigned_outside(stmt)) {
      out.push_back({ir::Assign{id, lowering_.collective("broadcast", team_, "", lowering_.out.code.read(id))}});
    }
  }

  void join(const Pending& other) {
    pending_.by_all.add(other.by_all);
    pending_.by_first.add(other.by_first);
  }

  void lower_for_all(const ir::Stmt& stmt, ir::Block& out) {
    const Footprint header = team_.size > 1 ? own_footprint(stmt) : Footprint();
    const bool is_divided =
        ir::any_stmt(stmt, [&](const ir::Stmt& inner) { return has_effect(inner) || begins_nest(inner); });
    touch(is_divided ? header : footprint_of(stmt), true, out);
    const bool is_loop = stmt.is<ir::Loop>() || stmt.is<ir::While>();
    // A loop's body follows itself, and may be left at any point.
    if (is_loop) pending_.by_all.add(footprint_of(stmt));
    const Pending entry = pending_;
    Pending exit = entry;

    ir::Stmt lowered = stmt;
    ir::for_each_block(lowered, [&](ir::Block& block) {
      pending_ = entry;
      block = lower(block);
      if (is_loop && !block.empty()) touch(header, true, block);
      join(exit);
      exit = pending_;
    });
    if (const NestLayout* layout = layout_of(stmt)) lowered.as<ir::Loop>()->unroll = layout->nest->axes.front().unroll;
    out.push_back(std::move(lowered));
  }

  Lowering& lowering_;
  Team team_;
  Pending pending_;
};

}  // namespace

ir::Block lower_for_team(Lowering& lowering, const ir::Block& block, Team team, bool repeats) {
  TeamLowerer lowerer(lowering, team);
  if (repeats) lowerer.expect_repetition(block);
  return lowerer.lower(block);
}

}  // namespace acctune::codegen
