// A region whose gangs the program cannot count means what one gang would do. It is cut at each outermost parallel
// loop, so that the end of a kernel is the barrier between loops. Any other region stays one kernel of real gangs.
#include <algorithm>
#include <utility>

#include "analysis/evaluate.h"
#include "analysis/reductions.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::VariableId;

/// A loop of at most this many iterations is better run by one gang than launched again and again.
constexpr std::int64_t kShortLoop = 1024;

/// Whether code that every gang runs leaves a mark for each gang.
bool counts_gangs(const ir::Block& block, const ir::Region& region) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) {
    if (stmt.is<ir::Loop>() && invites_gangs(*stmt.as<ir::Loop>())) return false;
    const auto assigned = ir::assigned_by(stmt);
    const auto* store = stmt.as<ir::Store>();
    const auto is_reduced = [&](const ir::Reduction& reduction) {
      return reduction.variable == assigned ||
             (store != nullptr && ir::mentions(base_of(store->address), reduction.variable));
    };
    bool found = stmt.is<ir::Atomic>() || stmt.is<ir::Print>() || std::ranges::any_of(region.reductions, is_reduced);
    ir::for_each_block(stmt, [&](const ir::Block& inner) { found = found || counts_gangs(inner, region); });
    return found;
  });
}

/// With one gang, a reduction of the construct needs a private copy only if the region does more than accumulate.
void dissolve_reductions(ir::Region& region) {
  ir::Procedure& code = region.code;
  for (const ir::Reduction& reduction : std::exchange(region.reductions, {})) {
    const VariableId id = reduction.variable;
    if (!reduction.is_scalar() || analysis::find_reduction(code.body, id) == reduction.reducer) continue;
    ir::Block body;
    const Expr own = define(code, body, code[id].name, analysis::identity_of(reduction.reducer, code[id].type));
    if (ir::variable_use(code.body).declared.contains(id)) continue;
    ir::rename(code.body, {{id, own->variable}});
    append(body, std::move(code.body));
    body.push_back({ir::Assign{id, analysis::combine(reduction.reducer, code.read(id), own)}});
    code.body = std::move(body);
  }
}

class Splitter {
 public:
  Splitter(Draft& draft, const analysis::AccessMap& map, const std::vector<LoopAnalysis>& loops)
      : draft_(draft),
        code_(draft.region.code),
        map_(map),
        loops_(loops),
        known_(draft.known()),
        reduced_(reduced_in(code_.body)) {
    ir::walk(code_.body, [&](const ir::Stmt& stmt) {
      if (const auto id = ir::assigned_by(stmt)) ++assignments_[*id];
    });
  }

  std::vector<Piece> run(std::vector<Step>& steps) {
    frames_.emplace_back();
    split(code_.body, steps);
    if (pieces_.empty()) add_piece({}, std::nullopt, steps);
    for (const auto& [declaration, depth] : declarations_) place(declaration, depth);
    return std::move(pieces_);
  }

 private:
  /// What each kernel repeats of one enclosing block.
  struct Frame {
    Expr guard;
    ir::Block definitions;
  };

  bool is_parallel(const ir::Stmt& stmt) const {
    return stmt.is<ir::Loop>() && loops_[stmt.as<ir::Loop>()->id].freedom == Freedom::Parallel;
  }

  bool is_long_and_parallel(const ir::Stmt& stmt) const {
    if (!is_parallel(stmt)) return false;
    const ir::Loop& loop = *stmt.as<ir::Loop>();
    return ir::as_integer(ir::trip_count(loop)).value_or(INT64_MAX) > kShortLoop || loop.clauses.levels.gang ||
           holds<ir::Loop>(loop.body);
  }

  bool can_split(const ir::Block& block) const {
    return std::ranges::none_of(block, [&](const ir::Stmt& stmt) {
      const auto* declare = stmt.as<ir::Declare>();
      return stmt.is<ir::Label>() || ir::jumps_out(stmt) ||
             (declare != nullptr && declare->bytes && !analysis::is_evaluable(declare->bytes, draft_.known()));
    });
  }

  bool can_run_on_host(const ir::Loop& loop) const {
    const auto is_known = [&](const Expr& expr) { return analysis::is_evaluable(expr, known_); };
    return loop.declares_counter && is_known(loop.start) && is_known(loop.limit) && is_known(loop.step) &&
           can_split(loop.body) &&
           ir::any_stmt(loop.body, [&](const ir::Stmt& inner) { return is_long_and_parallel(inner); });
  }

  /// By C's rules on types, or by `restrict`. A reduction writes a private copy, even if its loop does not.
  bool is_never_written(const Expr& load) const {
    if (std::ranges::any_of(reduced_, [&](VariableId id) { return ir::mentions(load, id); })) return false;
    const Expr base = base_of(load[0]);
    const bool is_restrict = base.is(ir::Op::Variable) && code_[base->variable].is_restrict;
    return std::ranges::none_of(map_.accesses, [&](const analysis::Access& access) {
      if (!access.writes) return false;
      if (is_restrict && access.root.kind == analysis::Root::Kind::Parameter)
        return access.root.variable == base->variable;
      return access.type == ir::Type::Void || ir::size_of(access.type) == 1 || ir::size_of(load->type) == 1 ||
             (ir::is_floating(access.type) == ir::is_floating(load->type) &&
              (access.type == ir::Type::Pointer) == (load->type == ir::Type::Pointer));
    });
  }

  /// Whether every kernel can work the value out for itself.
  bool is_repeatable(const Expr& value) const {
    bool repeatable = true;
    ir::walk(value, [&](const Expr& part) {
      if (part.is(ir::Op::Load)) repeatable = repeatable && is_never_written(part);
      if (part.is(ir::Op::Variable) && assignments_.contains(part->variable)) {
        repeatable = repeatable && (repeated_.contains(part->variable) || known_.contains(part->variable));
      }
    });
    return repeatable;
  }

  bool repeats(const ir::Stmt& stmt, const ir::VariableSet& declared_here) {
    const auto* assign = stmt.as<ir::Assign>();
    if (assign == nullptr || !declared_here.contains(assign->variable) || assignments_[assign->variable] != 1 ||
        !is_repeatable(assign->value))
      return false;
    repeated_.insert(assign->variable);
    frames_.back().definitions.push_back({ir::Declare{assign->variable}});
    frames_.back().definitions.push_back(stmt);
    return true;
  }

  void split(const ir::Block& block, std::vector<Step>& steps) {
    if (!can_split(block)) {
      add_piece(block, std::nullopt, steps);
      return;
    }
    ir::Block serial;
    ir::VariableSet declared_here;
    const auto flush = [&] {
      if (!serial.empty()) add_piece(std::exchange(serial, {}), std::nullopt, steps);
    };
    for (const ir::Stmt& stmt : block) {
      const auto* branch = stmt.as<ir::If>();
      if (const auto* declare = stmt.as<ir::Declare>()) {
        declared_here.insert(declare->variable);
        declarations_.emplace_back(stmt, depth_);
      } else if (is_parallel(stmt)) {
        flush();
        add_piece({stmt}, stmt.as<ir::Loop>()->id, steps);
      } else if (stmt.is<ir::Loop>() && can_run_on_host(*stmt.as<ir::Loop>())) {
        flush();
        run_on_host(*stmt.as<ir::Loop>(), steps);
      } else if (branch != nullptr &&
                 ir::any_stmt(stmt, [&](const ir::Stmt& inner) { return is_long_and_parallel(inner); })) {
        const Expr guard = is_repeatable(branch->condition) ? branch->condition : remember(branch->condition, serial);
        flush();
        split_under(guard, branch->then_block, steps);
        split_under(ir::unary(ir::Op::Not, guard), branch->else_block, steps);
      } else if (!repeats(stmt, declared_here)) {
        serial.push_back(stmt);
      }
    }
    flush();
  }

  Expr remember(const Expr& condition, ir::Block& serial) {
    const VariableId id = code_.add({.name = "condition", .type = ir::Type::Bool});
    declarations_.emplace_back(ir::Stmt{ir::Declare{id}}, depth_);
    serial.push_back({ir::Assign{id, condition}});
    assignments_[id] = 1;
    return code_.read(id);
  }

  void split_under(const Expr& guard, const ir::Block& block, std::vector<Step>& steps) {
    frames_.push_back({.guard = guard});
    split(block, steps);
    frames_.pop_back();
  }

  void run_on_host(const ir::Loop& loop, std::vector<Step>& steps) {
    draft_.add_parameter(loop.counter, {.origin = Origin::Counter});
    known_.insert(loop.counter);
    draft_.host_loops.push_back(loops_[loop.id]);
    Step step{.loop = loop};
    step.loop->body.clear();
    ++depth_;
    split_under(truth(true), loop.body, step.steps);
    --depth_;
    steps.push_back(std::move(step));
  }

  void add_piece(ir::Block body, std::optional<int> gang_loop, std::vector<Step>& steps) {
    ir::VariableSet read = ir::variable_use(body).read;
    std::vector<Expr> conditions;
    for (size_t level = frames_.size(); level-- > 0;) {
      const Frame& frame = frames_[level];
      for (size_t k = frame.definitions.size(); k > 0; k -= 2) {
        const auto& assign = *frame.definitions[k - 1].as<ir::Assign>();
        if (!read.contains(assign.variable)) continue;
        ir::collect_variables(assign.value, read);
        body.insert(body.begin(), {frame.definitions[k - 2], frame.definitions[k - 1]});
      }
      if (!frame.guard) continue;
      ir::collect_variables(frame.guard, read);
      if (analysis::is_evaluable(frame.guard, known_)) conditions.push_back(frame.guard);
      append_if(body, frame.guard, std::exchange(body, {}));
    }
    steps.push_back({.kernel = pieces_.size()});
    uses_.emplace_back(ir::variable_use(body), depth_);
    pieces_.push_back({.body = std::move(body), .gang_loop = gang_loop, .conditions = std::move(conditions)});
  }

  /// A variable stays local if one launch of one gang is all that uses it.
  void place(const ir::Stmt& declaration, int depth) {
    const auto& declare = *declaration.as<ir::Declare>();
    if (repeated_.contains(declare.variable)) return;
    std::vector<size_t> users;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      if (uses_[piece].first.touches(declare.variable)) users.push_back(piece);
    }
    if (users.empty()) return;
    if (Piece& first = pieces_[users.front()];
        users.size() == 1 && !first.gang_loop && uses_[users.front()].second == depth) {
      first.body.insert(first.body.begin(), declaration);
      return;
    }
    draft_.add_parameter(declare.variable,
                         {.passing = declare.bytes ? ir::Passing::Array : ir::Passing::SharedScalar,
                          .origin = Origin::Temporary,
                          .bytes = declare.bytes ? declare.bytes : int64(ir::size_of(code_[declare.variable].type))});
  }

  Draft& draft_;
  ir::Procedure& code_;
  const analysis::AccessMap& map_;
  const std::vector<LoopAnalysis>& loops_;
  ir::VariableSet known_;
  std::map<VariableId, int> assignments_;
  ir::VariableSet reduced_;
  ir::VariableSet repeated_;
  std::vector<Frame> frames_;
  int depth_ = 0;  ///< Of loops on the host.
  std::vector<std::pair<ir::Stmt, int>> declarations_;
  std::vector<Piece> pieces_;
  std::vector<std::pair<ir::VariableUse, int>> uses_;
};

/// Mapping needs loop ids without gaps, so the notes follow their loops to new ones.
void renumber(Draft& draft) {
  std::map<int, LoopNote> notes;
  ir::walk(draft.region.code.body, [&](ir::Stmt& stmt) {
    auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr) return;
    const int id = static_cast<int>(notes.size());
    notes[id] = draft.notes[std::exchange(loop->id, id)];
  });
  draft.notes = std::move(notes);
}

}  // namespace

std::vector<Piece> split_into_pieces(Draft& draft, std::vector<Step>& steps) {
  ir::Region& region = draft.region;
  renumber(draft);
  const bool is_parallel = region.construct == ir::Construct::Parallel;
  const bool pinned = is_parallel && region.sizes.gangs && ir::as_integer(region.sizes.gangs) != 1 &&
                      counts_gangs(region.code.body, region);

  // The scalars that loops write to memory in the end must not stop them here.
  ir::Region analysed = region;
  share_scalars(analysed, {});
  const analysis::AccessMap map = analysis::map_accesses(analysed, draft.known());
  const std::vector<LoopAnalysis> loops = analyse_loops(analysed, map);

  if (pinned || std::ranges::count(loops, Freedom::GangsOnly, &LoopAnalysis::freedom) > 0) {
    steps.emplace_back();
    if (is_parallel) deal_out_static_loops(region);
    renumber(draft);
    return {{.body = region.code.body,
             .has_redundant_gangs = true,
             .pins_gangs = pinned || (region.sizes.gangs && is_parallel)}};
  }
  dissolve_reductions(region);
  if (region.construct == ir::Construct::Serial) {
    steps.emplace_back();
    return {{.body = region.code.body}};
  }
  return Splitter(draft, map, loops).run(steps);
}

}  // namespace acctune::codegen
