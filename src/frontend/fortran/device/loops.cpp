// `do` loops of all three kinds, and the loop directive.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/common/constructs.h"
#include "frontend/fortran/device/lowering.h"
#include "frontend/fortran/device/region_inputs.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using ir::Promise;
using Kind = Stmt::Kind;

struct Nested {
  const Stmt* loop = nullptr;
  bool is_tight = true;  ///< Nothing else stands in the body of the loop around it.
};

/// The one loop that stands directly in the body.
Nested inner_loop(const Block& body) {
  Nested found;
  for (const Stmt& stmt : body) {
    const bool has_directive = stmt.kind == Kind::Directive && stmt.construct->kind() == directive::Kind::Loop;
    const Stmt& candidate = has_directive ? stmt.body[0] : stmt;
    if (candidate.kind == Kind::Do || candidate.kind == Kind::Concurrent) {
      if (found.loop != nullptr) return {nullptr, false};
      found.loop = &candidate;
    } else if (stmt.kind != Kind::Continue) {
      found.is_tight = false;
    }
  }
  return found;
}

ir::Expr base_of(const ir::Expr& address) {
  return address.is(ir::Op::Address) || address.is(ir::Op::Load) ? base_of(address[0]) : address;
}

bool may_change(const ir::Block& body, const ir::Expr& value) {
  bool changes = ir::mentions_any(value, ir::variable_use(body).assigned);
  ir::walk(value, [&](const ir::Expr& part) {
    changes = changes || (part.is(ir::Op::Load) && ir::any_stmt(body, [&](const ir::Stmt& stmt) {
                            const auto* store = stmt.as<ir::Store>();
                            return stmt.is<ir::Call>() || stmt.is<ir::Copy>() || stmt.is<ir::Atomic>() ||
                                   (store != nullptr && base_of(store->address) == base_of(part));
                          }));
  });
  return changes;
}

/// One counted loop. `parts` are its counter, first, last and step.
class Counted {
 public:
  Counted(Lowering& lowering, std::span<const Expr> parts) : lowering_(lowering), symbol_(parts[0].symbol) {
    if (symbol_ == nullptr) lowering.evaluate(parts[0]);
    const ir::Type type = lowering.scalar_type(symbol_->type);
    first_ = ir::cast(type, lowering.value(parts[1]));
    last_ = ir::cast(type, lowering.value(parts[2]));
    step_ = ir::cast(type, lowering.value(parts[3]));
  }

  /// With `keeps_value`, the variable outside the loop is the counter. The body gets the number of the iteration.
  void emit(ir::Loop loop, bool keeps_value, const std::function<void(const ir::Expr&, ir::Loop&)>& body) {
    const std::optional<Object> outer = keeps_value ? std::optional(lowering_.variable({symbol_})) : std::nullopt;
    const std::map<Path, Object> objects = lowering_.objects;
    const std::optional<std::int64_t> step = ir::as_integer(step_);
    const bool is_direct = step.has_value() && *step != 0;
    const bool uses_outer = is_direct && outer && outer->kind == Object::Kind::Variable;
    const bool copies_out = outer && !uses_outer;
    if (!is_direct || copies_out) {
      for (ir::Expr* part : {&first_, &last_, &step_}) *part = builder_.snapshot(*part);
    }
    const ir::Expr counter =
        uses_outer ? outer->expr : builder_.add({symbol_->name, is_direct ? first_->type : ir::Type::Int64});
    loop.counter = counter->variable;
    loop.declares_counter = !uses_outer;
    set_range(loop, is_direct);
    loop.body = builder_.collect([&] {
      const ir::Expr value = is_direct ? counter : value_at(counter);
      lowering_.objects[{symbol_}] = Object::of(symbol_->type, value);
      if (copies_out) lowering_.write(*outer, value);
      body(is_direct ? int64(counter - first_) / *step : counter, loop);
    });
    lowering_.objects = objects;
    // The bounds are those that the loop began with. A directive promises that its body leaves them alone.
    const bool is_promised =
        loop.promise == Promise::Independent && !ir::mentions_any(loop.limit, ir::variable_use(loop.body).assigned);
    if (!is_promised && (may_change(loop.body, loop.limit) || ir::mentions(loop.limit, loop.counter)))
      loop.limit = builder_.snapshot(loop.limit);
    const ir::Expr left = copies_out ? note_breaks(loop) : truth(false);
    builder_.emit(std::move(loop));
    if (!copies_out) return;
    // Only a loop that runs to its end steps past its last value.
    lowering_.when(ir::unary(ir::Op::Not, left), [&] { lowering_.write(*outer, value_at(at_least_zero(trips()))); });
  }

 private:
  /// A direct loop counts as the source does, and any other from 0.
  void set_range(ir::Loop& loop, bool is_direct) const {
    if (is_direct) {
      loop.start = first_;
      loop.comparison = ir::as_integer(step_) > 0 ? ir::Op::LessEqual : ir::Op::GreaterEqual;
      loop.limit = last_;
      loop.step = step_;
    } else {
      loop.start = int64(0);
      loop.limit = trips();
      loop.step = int64(1);
    }
  }

  ir::Expr trips() const {
    return ir::is_real(first_->type) ? int64(steps_between(first_, last_, step_))
                                     : steps_between(int64(first_), int64(last_), int64(step_));
  }
  ir::Expr value_at(const ir::Expr& turn) const { return first_ + ir::cast(first_->type, turn) * step_; }

  /// Gives a variable that says whether `exit` ended the loop.
  ir::Expr note_breaks(ir::Loop& loop) {
    if (!ir::exits_early(loop)) return truth(false);
    ir::Expr left = builder_.declare({.type = ir::Type::Bool});
    builder_.assign(left, truth(false));
    const std::function<void(ir::Block&)> mark = [&](ir::Block& block) {
      for (size_t index = block.size(); index-- > 0;) {
        if (block[index].is<ir::If>()) ir::for_each_block(block[index], mark);
        if (block[index].is<ir::Break>())
          block.insert(block.begin() + static_cast<std::ptrdiff_t>(index), {ir::Assign{left->variable, truth(true)}});
      }
    };
    mark(loop.body);
    return left;
  }

  Lowering& lowering_;
  CodeBuilder& builder_ = lowering_.builder;
  const Symbol* symbol_;
  ir::Expr first_;
  ir::Expr last_;
  ir::Expr step_;
};

directive::Operator operator_named(const std::string& name) {
  using enum directive::Operator;
  static const std::map<std::string, directive::Operator> operators = {
      {"+", Add},       {"*", Multiply}, {"max", Max}, {"min", Min},   {"iand", BitAnd}, {"ior", BitOr},
      {"ieor", BitXor}, {".and.", And},  {".or.", Or}, {".eqv.", Eqv}, {".neqv.", Neqv}};
  return operators.at(name);
}

class LoopLowering {
 public:
  LoopLowering(Lowering& lowering, const Stmt& stmt, const Construct* construct)
      : lowering_(lowering), stmt_(stmt), construct_(construct) {
    if (const auto found = lowering.reached.find(&stmt); found != lowering.reached.end()) outer_ = found->second;
  }

  void lower() {
    header_.site = construct_ != nullptr ? program_.site_of(*construct_) : program_.site_before(stmt_.line);
    if (construct_ != nullptr || outer_ != nullptr)
      header_.promise = promise_of(construct_ != nullptr ? *construct_ : *outer_);
    if (construct_ != nullptr) read_clauses();
    lowering_.move_to(stmt_.line);
    if (stmt_.kind == Kind::While) {
      lower_uncounted();
    } else if (stmt_.kind == Kind::Concurrent) {
      lower_concurrent();
    } else {
      // The counter of a directive's loop is private, but a sequential loop may be there to find its last value.
      const bool may_keep = header_.promise == Promise::None || header_.promise == Promise::Seq;
      Counted(lowering_, stmt_.exprs)
          .emit(header_, may_keep && lowering_.uses.named.contains(stmt_.exprs[0].symbol),
                [&](const ir::Expr&, ir::Loop& loop) { loop.clauses.cached = lower_body(); });
    }
  }

 private:
  Promise promise_of(const Construct& construct) const {
    const bool is_in_kernels = lowering_.inputs != nullptr && lowering_.inputs->construct().is_kernels();
    const Symbol* procedure = construct.region() == nullptr ? construct.unit->scope->symbol : nullptr;
    const Routine* routine = procedure != nullptr ? program_.routine_of(*procedure) : nullptr;
    return loop_promise(construct.directive, is_in_kernels, routine != nullptr ? routine->directive : nullptr);
  }

  void read_clauses() {
    lowering_.move_to(construct_->line);
    const bool is_for_host = lowering_.inputs != nullptr && construct_->region() != nullptr;
    const ArgumentReader reader{
        .size =
            [&](const Factors& factors) {
              return is_for_host ? lowering_.inputs->size(*construct_, factors) : ir::Expr();
            },
        .positive_constant =
            [&](const directive::Text& text) { return lowering_.positive_constant(*construct_, text); },
        .tile_size = [&](const directive::Text& text) { return tile_size(text); }};
    header_.clauses = loop_clauses(construct_->directive, header_.promise, builder_.position, reader);
    const directive::Clause* collapse = construct_->directive.find(ClauseKind::Collapse);
    reach(std::max<size_t>(header_.clauses.collapse, header_.clauses.tile.size()),
          collapse != nullptr && collapse->force);
    header_.reductions = lowering_.reductions(*construct_);
  }

  int tile_size(const directive::Text& size) const {
    if (constant_of(construct_->operand(size))) return lowering_.positive_constant(*construct_, size);
    program_.warn(construct_->line, fmt::format("the tile size '{}' is not a constant; it is taken as '*'", size.text));
    return 0;
  }

  void reach(size_t depth, bool allows_code_between) {
    const Stmt* loop = &stmt_;
    std::vector<const Symbol*> counters;
    for (size_t level = std::max<size_t>(counters_of(stmt_).size(), 1); level < depth;
         level += counters_of(*loop).size()) {
      const Nested inner = inner_loop(loop->body);
      if (inner.loop == nullptr) {
        program_.fail(
            construct_->line,
            fmt::format("this directive needs {} nested loops, each alone in the one around it, but there {} {}", depth,
                        level == 1 ? "is" : "are", level));
      }
      if (!inner.is_tight && !allows_code_between)
        program_.warn(construct_->line, "statements stand between the loops that this directive joins",
                      "the standard form is collapse(force:n)");
      std::ranges::copy(counters_of(*loop), std::back_inserter(counters));
      loop = inner.loop;
      check_rectangular(*loop, counters);
      lowering_.reached[loop] = construct_;
    }
  }

  void check_rectangular(const Stmt& inner, std::span<const Symbol* const> outer_counters) const {
    const std::span bounds = std::span(inner.exprs).subspan(1);
    for (const Symbol* counter : outer_counters) {
      if (counter != nullptr && std::ranges::any_of(bounds, [&](const Expr& part) { return mentions(part, counter); }))
        program_.warn(not_rectangular(program_.position(construct_->line), counter->name));
    }
  }

  /// Private variables belong to the innermost loop of a nest, or to an outer one whose own statements may use them.
  void declare_privates() {
    const Nested inner = inner_loop(stmt_.body);
    const auto next = lowering_.reached.find(inner.loop);
    for (const Construct* owner : {outer_, construct_}) {
      if (owner == nullptr || (inner.is_tight && next != lowering_.reached.end() && next->second == owner)) continue;
      if (!lowering_.privatised.insert(owner).second) continue;
      lowering_.move_to(owner->line);
      for (const Item& item : owner->items)
        if (item.kind() == ClauseKind::Private && !is_counting(item)) lowering_.make_private(item);
    }
  }

  /// Whether the item is the counter of a loop around here, and so is private already.
  bool is_counting(const Item& item) const {
    const auto found = lowering_.objects.find(item.path);
    return found != lowering_.objects.end() && found->second.kind == Object::Kind::Value;
  }

  /// Returns what the body's cache directives name.
  std::vector<ir::VariableId> lower_body() {
    std::vector<ir::VariableId> outer_cached = std::exchange(lowering_.cached, {});
    const std::set<const Construct*> privatised = lowering_.privatised;
    declare_privates();
    lowering_.statements(stmt_.body);
    lowering_.place_label(stmt_.end_line);
    if (const std::optional<int> cycle = lowering_.frames.back().enclosing.back().cycle)
      builder_.emit(ir::Label{*cycle});
    lowering_.privatised = privatised;
    return std::exchange(lowering_.cached, std::move(outer_cached));
  }

  void lower_uncounted() {
    if (header_.promise == Promise::Independent)
      program_.fail(stmt_.line, "a loop directive needs a 'do' loop whose iterations can be counted before it starts",
                    "write it as 'do i = first, last', or add 'seq'");
    if (header_.promise == Promise::Auto)
      program_.warn(stmt_.line, "this loop runs sequentially, since its iterations cannot be counted");
    ir::While loop{truth(true)};
    loop.body = builder_.collect([&] {
      ir::Expr condition = truth(true);
      ir::Block effects =
          builder_.collect([&] { condition = stmt_.exprs.empty() ? condition : lowering_.value(stmt_.exprs[0]); });
      if (effects.empty()) {
        loop.condition = condition;
      } else {
        builder_.append(std::move(effects));
        lowering_.when(ir::unary(ir::Op::Not, condition), [&] { builder_.emit(ir::Break{}); });
      }
      lower_body();
    });
    builder_.emit(std::move(loop));
  }

  /// Section 2.17.2 of the specification: with no directive, it is `loop auto` under kernels, else `loop independent`.
  void lower_concurrent() {
    const size_t depth = counters_of(stmt_).size();
    if (header_.promise == Promise::None) {
      const bool is_in_kernels = lowering_.inputs != nullptr && lowering_.inputs->construct().is_kernels();
      header_.promise = is_in_kernels ? Promise::Auto : Promise::Independent;
    }
    // Its indices share one line, so write-back could not give each a directive.
    if (depth > 1 || construct_ == nullptr)
      header_.site = {.position = header_.site.exists() ? header_.site.position : builder_.position,
                      .combined = header_.site.combined};
    if (header_.clauses.tile.empty())
      header_.clauses.collapse = std::max(header_.clauses.collapse, static_cast<int>(depth));
    for (const Locality& local : stmt_.locality)
      if (!local.kind.starts_with("local"))
        header_.reductions.push_back(lowering_.reduction({local.outside}, operator_named(local.kind)));
    std::vector<Counted> indices;
    for (size_t first = 1; first < stmt_.exprs.size(); first += 4)
      indices.emplace_back(lowering_, std::span(stmt_.exprs).subspan(first, 4));
    nest(indices, header_);
  }

  void nest(std::span<Counted> indices, const ir::Loop& header) {
    indices[0].emit(header, false, [&](const ir::Expr&, ir::Loop& loop) {
      if (indices.size() > 1) {
        nest(indices.subspan(1), {.promise = header.promise, .site = {.position = builder_.position}});
        return;
      }
      lowering_.when(stmt_.exprs[0] ? lowering_.value(stmt_.exprs[0]) : truth(true), [&] {
        for (const Locality& local : stmt_.locality) localise(local);
        loop.clauses.cached = lower_body();
      });
    });
  }

  void localise(const Locality& local) {
    if (!local.kind.starts_with("local")) return;
    const Object outside =
        local.kind == "local" ? lowering_.model_of({local.outside}) : lowering_.variable({local.outside});
    const Object own = lowering_.create({local.inside}, outside);
    if (local.kind == "local_init") lowering_.copy(own, outside);
    lowering_.objects[{local.outside}] = own;
  }

  Lowering& lowering_;
  CodeBuilder& builder_ = lowering_.builder;
  const Program& program_ = lowering_.program;
  const Stmt& stmt_;
  const Construct* construct_;
  const Construct* outer_ = nullptr;  ///< The directive whose collapse or tile reaches the loop.
  ir::Loop header_;
};

}  // namespace

void Lowering::loop(const Stmt& stmt, const Construct* construct) {
  const std::map<Path, Object> outer = objects;
  frames.back().enclosing.push_back({&stmt});
  LoopLowering(*this, stmt, construct).lower();
  if (const std::optional<int> exit = frames.back().enclosing.back().exit) builder.emit(ir::Label{*exit});
  frames.back().enclosing.pop_back();
  objects = outer;
}

void Lowering::for_each_index(const Stmt& stmt, const std::function<void(const Indices&)>& body) {
  std::vector<Counted> indices;
  for (size_t first = 1; first < stmt.exprs.size(); first += 4)
    indices.emplace_back(*this, std::span(stmt.exprs).subspan(first, 4));
  Indices turns(indices.size());
  const std::function<void(size_t)> nest = [&](size_t left) {
    if (left == 0) {
      body(turns);
      return;
    }
    indices[left - 1].emit({.site = {.position = builder.position}}, false, [&](const ir::Expr& turn, ir::Loop&) {
      turns[left - 1] = turn;
      nest(left - 1);
    });
  };
  nest(indices.size());
}

}  // namespace acctune::frontend::fortran
