// Walks backward. One silent pass over a loop's body gives what is live at its head, and a second one records.
#include "analysis/liveness.h"

#include <utility>

namespace acctune::analysis {

using ir::VariableSet;

namespace {

VariableSet joined(VariableSet left, const VariableSet& right) {
  left.insert(right.begin(), right.end());
  return left;
}

class Liveness {
 public:
  Liveness(const ir::Block& body, const VariableSet& at_end) {
    if (ir::any_stmt(body, [](const ir::Stmt& stmt) { return stmt.is<ir::Label>(); })) {
      do {
        labels_changed_ = false;
        before(body, at_end);
      } while (labels_changed_);
    }
    dead.clear();
    before(body, at_end);
  }

  std::map<int, LoopLiveness> loops;
  std::set<const ir::Stmt*> dead;

 private:
  struct Exits {
    VariableSet on_break;
    VariableSet on_continue;
  };

  VariableSet before(const ir::Block& block, VariableSet live) {
    for (size_t k = block.size(); k-- > 0;) live = before(block[k], std::move(live));
    return live;
  }

  VariableSet before(const ir::Stmt& stmt, VariableSet live) {
    if (const auto* loop = stmt.as<ir::Loop>()) {
      live = before_loop(*loop, stmt, live);
      ir::collect_variables(loop->start, live);
      return live;
    }
    if (const auto* repeat = stmt.as<ir::While>()) return before_while(*repeat, live);
    if (stmt.is<ir::Break>()) return exits_.on_break;
    if (stmt.is<ir::Continue>()) return exits_.on_continue;
    if (const auto* jump = stmt.as<ir::Goto>()) return labels_[jump->label];
    if (const auto* label = stmt.as<ir::Label>()) {
      const size_t known = labels_[label->id].size();
      labels_[label->id].insert(live.begin(), live.end());
      labels_changed_ = labels_changed_ || labels_[label->id].size() > known;
    }
    if (const auto* branch = stmt.as<ir::If>())
      live = joined(before(branch->then_block, live), before(branch->else_block, live));
    if (const auto* assign = stmt.as<ir::Assign>();
        assign != nullptr && recording_ && !live.contains(assign->variable)) {
      dead.insert(&stmt);
    }
    const auto assigned = ir::assigned_by(stmt);
    if (assigned) live.erase(*assigned);
    if (const auto declared = ir::declared_by(stmt)) live.erase(*declared);
    ir::for_each_expr(stmt, [&](const ir::Expr& expr) { ir::collect_variables(expr, live); });
    if (stmt.is<ir::Atomic>()) live.erase(*assigned);
    return live;
  }

  VariableSet through_body(const ir::Block& body, const VariableSet& on_break, const VariableSet& on_continue,
                           bool record) {
    const Exits outer = std::exchange(exits_, {on_break, on_continue});
    const bool was_recording = std::exchange(recording_, recording_ && record);
    VariableSet live = before(body, on_continue);
    recording_ = was_recording;
    exits_ = outer;
    return live;
  }

  VariableSet before_loop(const ir::Loop& loop, const ir::Stmt& stmt, const VariableSet& after) {
    VariableSet carried = through_body(loop.body, {}, {}, false);
    ir::collect_variables(loop.limit, carried);
    ir::collect_variables(loop.step, carried);
    VariableSet head = joined(carried, after);
    for (const ir::Reduction& reduction : loop.reductions) {
      if (reduction.is_scalar()) continue;
      head.insert(reduction.variable);
      ir::collect_variables(reduction.first_byte, head);
      ir::collect_variables(reduction.count, head);
    }
    if (recording_) {
      through_body(loop.body, after, head, true);
      loops[loop.id] = {.carried = carried, .after = joined(after, at_outward_labels(stmt))};
    }
    head.erase(loop.counter);
    return head;
  }

  VariableSet at_outward_labels(const ir::Stmt& stmt) {
    std::set<int> targets;
    ir::walk(stmt, [&](const ir::Stmt& inner) {
      if (const auto* jump = inner.as<ir::Goto>()) targets.insert(jump->label);
    });
    ir::walk(stmt, [&](const ir::Stmt& inner) {
      if (const auto* label = inner.as<ir::Label>()) targets.erase(label->id);
    });
    VariableSet live;
    for (const int label : targets) live = joined(std::move(live), labels_[label]);
    return live;
  }

  VariableSet before_while(const ir::While& repeat, const VariableSet& after) {
    VariableSet head = after;
    ir::collect_variables(repeat.condition, head);
    const auto pass = [&](bool record) {
      return through_body(repeat.body, after, through_body(repeat.step, after, head, record), record);
    };
    head = joined(pass(false), head);
    if (recording_) pass(true);
    return head;
  }

  Exits exits_;
  std::map<int, VariableSet> labels_;
  bool labels_changed_ = false;
  bool recording_ = true;
};

}  // namespace

std::map<int, LoopLiveness> find_liveness(const ir::Block& body, const VariableSet& at_end) {
  return Liveness(body, at_end).loops;
}

void remove_dead_assignments(ir::Block& body, const VariableSet& at_end) {
  const std::set<const ir::Stmt*> dead = Liveness(body, at_end).dead;
  ir::edit_blocks(body, [&](ir::Block& block) {
    std::erase_if(block, [&](const ir::Stmt& stmt) { return dead.contains(&stmt); });
  });
}

}  // namespace acctune::analysis
