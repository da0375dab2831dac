// A GPU's compiler cannot tell that a store leaves the next statement's operands alone, so a thread waits for memory
// once in every statement. Here loads move up past the stores that provably miss them, and wait together.
#include <algorithm>

#include "codegen/lowering/places.h"

namespace acctune::codegen {
namespace {

using analysis::Root;
using ir::Expr;

/// Works on statements that follow each other with no control flow. A position lies before the statement of its number.
class Preloader {
 public:
  Preloader(Lowering& lowering, const Places& places, int at_once, std::span<ir::Stmt> run)
      : lowering_(lowering), places_(places), at_once_(at_once), run_(run), added_(run.size()) {}

  void write_to(ir::Block& out) {
    for (; here_ < run_.size(); ++here_) {
      ir::Stmt& stmt = run_[here_];
      auto* store = stmt.as<ir::Store>();
      const Place written = store != nullptr ? places_.of(store->address, store->value->type) : Place();
      rewrite_sure_loads(stmt, [&](const Expr& load) { return fetch(load); });
      if (store != nullptr) note_store(*store, written);
      if (const auto* assign = stmt.as<ir::Assign>()) note_assignment(*assign);
      if (const auto* declare = stmt.as<ir::Declare>()) settled_[declare->variable] = here_ + 1;
    }
    for (size_t position = 0; position < run_.size(); ++position) {
      append(out, std::move(added_[position]));
      out.push_back(std::move(run_[position]));
    }
  }

 private:
  Expr define_at(size_t position, const Place& place, const Expr& value) {
    const Expr variable =
        lowering_.define(added_[position], lowering_.out.code[place.root.variable].name + "_early", value);
    added_[position].back().position = run_[here_].position;
    held_.emplace_back(place, variable);
    settled_[variable->variable] = position;
    return variable;
  }

  /// The first position at which the expression, with twins for its variables, gives what it gives here.
  size_t earliest_for(const Expr& expr) const {
    size_t earliest = 0;
    ir::walk(expr, [&](const Expr& part) {
      if (part.is(ir::Op::Variable) && settled_.contains(part->variable))
        earliest = std::max(earliest, settled_.at(part->variable));
      if (!part.is(ir::Op::Load)) return;
      const Place read = places_.of(part[0], part->type);
      for (const auto& [written, position] : stores_)
        if (places_.may_overlap(written, read)) earliest = std::max(earliest, position + 1);
    });
    return earliest;
  }

  Expr fetch(const Expr& load) {
    const Place place = places_.of(load[0], load->type);
    if (place.root.kind != Root::Kind::Parameter) return {};
    if (const auto held = std::ranges::find(held_, place, &std::pair<Place, Expr>::first); held != held_.end())
      return held->second;
    if (loads_++ % at_once_ == 0) batch_ = loads_ == 1 ? 0 : here_;
    return define_at(std::max(batch_, earliest_for(load)), place, ir::rewrite(load, ir::substitute(twins_)));
  }

  /// Subscripts are often set just before their use. A twin gets the value sooner, so that the load need not stay.
  void note_assignment(const ir::Assign& assign) {
    const ir::VariableId id = assign.variable;
    if (!ir::is_integer(assign.value->type) || ir::contains(assign.value, ir::Op::Load)) {
      twins_.erase(id);
      settled_[id] = here_ + 1;
      return;
    }
    const size_t position = earliest_for(assign.value);
    const Expr value = ir::rewrite(assign.value, ir::substitute(twins_));
    twins_[id] = lowering_.define(added_[position], lowering_.out.code[id].name + "_early", value);
    settled_[id] = position;
  }

  void note_store(ir::Store& store, const Place& written) {
    stores_.emplace_back(written, here_);
    std::erase_if(held_, [&](const auto& held) { return places_.may_overlap(written, held.first); });
    if (written.root.kind == Root::Kind::Parameter) store.value = define_at(here_, written, store.value);
  }

  Lowering& lowering_;
  const Places& places_;
  int at_once_;
  std::span<ir::Stmt> run_;
  std::vector<ir::Block> added_;  ///< By position.
  size_t here_ = 0;
  size_t batch_ = 0;  ///< Where loads gather.
  int loads_ = 0;
  std::map<ir::VariableId, size_t> settled_;  ///< The position from which each, or its twin, has its present value.
  ir::Substitution twins_;
  std::vector<std::pair<Place, size_t>> stores_;
  std::vector<std::pair<Place, Expr>> held_;  ///< Elements whose present value a variable has.
};

bool is_straight(const ir::Stmt& stmt) {
  return stmt.is<ir::Declare>() || stmt.is<ir::Assign>() || stmt.is<ir::Store>();
}

bool loads_after_a_store(std::span<const ir::Stmt> run) {
  bool has_stored = false;
  bool found = false;
  for (const ir::Stmt& stmt : run) {
    ir::for_each_expr(stmt,
                      [&](const Expr& expr) { found = found || (has_stored && ir::contains(expr, ir::Op::Load)); });
    has_stored = has_stored || stmt.is<ir::Store>();
  }
  return found;
}

}  // namespace

void preload(Lowering& lowering, int at_once, ir::Block& body) {
  if (at_once == 0) return;
  const Places places(lowering);
  ir::edit_blocks(body, [&](ir::Block& block) {
    ir::Block out;
    for (auto begin = block.begin(); begin != block.end();) {
      const auto end = is_straight(*begin) ? std::find_if_not(begin, block.end(), is_straight) : std::next(begin);
      if (loads_after_a_store({begin, end})) {
        Preloader(lowering, places, at_once, {begin, end}).write_to(out);
      } else {
        std::move(begin, end, std::back_inserter(out));
      }
      begin = end;
    }
    block = std::move(out);
  });
}

}  // namespace acctune::codegen
