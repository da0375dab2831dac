// `for` loops and the loop directive. A loop that can be counted becomes an ir::Loop, with a directive or without.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/common/constructs.h"
#include "frontend/device/loop_form.h"
#include "frontend/device/lowering.h"
#include "frontend/device/region_inputs.h"
#include "ir/math_functions.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;
using ir::Op;
using ir::Promise;

/// A loop of a nest, with its own directive if it has one.
struct Nested {
  const Stmt* loop = nullptr;
  bool is_tight = true;  ///< Nothing else stands in the body of the loop around it.
};

/// The one loop that stands directly in `body`.
Nested inner_loop(const Program& program, const Stmt* body) {
  body = unwrapped(body);
  if (const Construct* construct = program.construct_at(body);
      construct != nullptr && construct->kind() == directive::Kind::Loop)
    return inner_loop(program, construct->body());
  if (as_for_loop(body)) return {body};
  Nested found{.is_tight = false};
  if (!isa<CompoundStmt>(body)) return found;
  for (const Stmt* stmt : body->children()) {
    const Stmt* loop = inner_loop(program, stmt).loop;
    if (loop != nullptr && found.loop != nullptr) return {};
    if (loop != nullptr) found.loop = loop;
  }
  return found;
}

class LoopLowering {
 public:
  LoopLowering(Lowering& lowering, const Stmt* stmt, const Construct* construct)
      : lowering_(lowering), stmt_(stmt), form_(as_for_loop(stmt)), construct_(construct) {
    if (const auto found = lowering.reached.find(stmt); found != lowering.reached.end()) outer_ = found->second;
    if (form_) counting_ = counting_of(*form_);
  }

  void lower() {
    loop_.site = site();
    if (construct_ != nullptr || outer_ != nullptr)
      loop_.promise = promise_of(construct_ != nullptr ? *construct_ : *outer_);
    if (construct_ != nullptr) read_clauses();

    bool is_counted = false;
    const std::map<DataPath, Place> places = lowering_.places;
    ir::Block header = builder_.collect([&] { is_counted = count_elements() || count(); });
    if (!is_counted) {
      lowering_.places = places;
      lower_uncounted();
      return;
    }
    builder_.append(std::move(header));
    const llvm::SaveAndRestore outer_cached(lowering_.cached, {});
    loop_.body = lowering_.loop_body([&] {
      begin_iteration_();
      lower_body();
    });
    loop_.clauses.cached = lowering_.cached;
    builder_.emit(std::move(loop_));
  }

 private:
  bool is_directed() const { return loop_.promise != Promise::None; }
  const VariableUses& uses() const { return lowering_.functions.uses(lowering_.function); }

  /// A loop that other compilers would refuse under a directive counts as having one that cannot be edited, so that
  /// write-back neither adds one nor collapses it.
  ir::DirectiveSite site() const {
    if (construct_ != nullptr) return program_.site_of(*construct_);
    if (outer_ != nullptr || (counting_ && is_portable(*form_, *counting_)))
      return program_.site_before(stmt_->getBeginLoc());
    return {.position = program_.position(stmt_->getBeginLoc())};
  }

  Promise promise_of(const Construct& construct) const {
    const Construct* region = construct.region();
    const Pragma* routine = region == nullptr ? program_.routine_of(lowering_.function) : nullptr;
    return loop_promise(construct.directive(), region != nullptr && region->is_kernels(),
                        routine != nullptr ? &routine->directive : nullptr);
  }

  void read_clauses() {
    const directive::Directive& written = construct_->directive();
    const ArgumentReader reader{
        .size =
            [&](const Factors& factors) {
              return lowering_.inputs != nullptr ? lowering_.inputs->size(*construct_, factors) : ir::Expr();
            },
        .positive_constant =
            [&](const directive::Text& text) { return lowering_.positive_constant(*construct_, text); },
        .tile_size = [&](const directive::Text& text) { return tile_size(text); }};
    loop_.clauses = loop_clauses(written, loop_.promise, program_.position(construct_->pragma->location), reader);
    const directive::Clause* collapse = written.find(ClauseKind::Collapse);
    reach(std::max<size_t>(loop_.clauses.collapse, loop_.clauses.tile.size()), collapse != nullptr && collapse->force);
    loop_.reductions = lowering_.reductions(*construct_);
  }

  int tile_size(const directive::Text& size) const {
    if (lowering_.constant(construct_->operand(size))) return lowering_.positive_constant(*construct_, size);
    program_.warn(construct_->operand(size)->getExprLoc(),
                  fmt::format("the tile size '{}' is not a constant; it is taken as '*'", size.text));
    return 0;
  }

  void reach(size_t depth, bool allows_code_between) {
    const Stmt* loop = stmt_;
    std::vector<DataPath> counters;
    for (size_t level = 1; level < depth; ++level) {
      const std::optional<ForLoop> form = as_for_loop(loop);
      const Nested inner = form ? inner_loop(program_, form->body) : Nested{};
      if (inner.loop == nullptr)
        program_.fail(
            construct_->pragma->location,
            fmt::format("this directive needs {} nested loops, each alone in the one around it, but there {} {}", depth,
                        level == 1 ? "is" : "are", level));
      if (!inner.is_tight && !allows_code_between)
        program_.warn(construct_->pragma->location, "statements stand between the loops that this directive joins",
                      "the standard form is collapse(force:n)");
      if (const std::optional<Counting> counting = counting_of(*form)) counters.push_back(counting->path);
      check_rectangular(*as_for_loop(inner.loop), counters);
      loop = inner.loop;
      lowering_.reached[loop] = construct_;
    }
  }

  void check_rectangular(const ForLoop& inner, std::span<const DataPath> outer_counters) const {
    for (const DataPath& counter : outer_counters) {
      if (!mentions(inner.init, counter) && !mentions(inner.test, counter) && !mentions(inner.step, counter)) continue;
      program_.warn(not_rectangular(program_.position(construct_->pragma->location), to_string(counter)));
    }
  }

  /// Private variables belong to the innermost loop of a nest, or to an outer one whose own statements may use them.
  void declare_privates() {
    const Nested inner = form_ ? inner_loop(program_, form_->body) : Nested{};
    const auto next = lowering_.reached.find(inner.loop);
    for (const Construct* owner : {outer_, construct_}) {
      if (owner == nullptr || (inner.is_tight && next != lowering_.reached.end() && next->second == owner)) continue;
      if (!lowering_.privatised.insert(owner).second) continue;
      const llvm::SaveAndRestore position(builder_.position, program_.position(owner->pragma->location));
      for (const Item& item : owner->items)
        if (item.kind() == ClauseKind::Private && !counts_nest(*owner, item)) lowering_.make_private(item);
    }
  }

  /// Whether the item is the counter of a loop that the directive reaches, and so is private already.
  bool counts_nest(const Construct& owner, const Item& item) const {
    const auto counts = [&](const Stmt* loop) {
      const std::optional<ForLoop> form = as_for_loop(loop);
      const std::optional<Counting> counting = form ? counting_of(*form) : std::nullopt;
      return counting && counting->path == item.path;
    };
    return counts(unwrapped(owner.body())) || std::ranges::any_of(lowering_.reached, [&](const auto& entry) {
             return entry.second == &owner && counts(entry.first);
           });
  }

  void lower_body() {
    declare_privates();
    if (!has_element_) lowering_.statement(form_->element);
    lowering_.statement(form_->body);
  }

  void lower_uncounted() {
    if (loop_.promise == Promise::Independent || (is_directed() && !form_ && !isa<WhileStmt, DoStmt>(stmt_))) {
      program_.fail(stmt_->getBeginLoc(),
                    "a loop directive needs a 'for' loop whose iterations can be counted before it starts",
                    "write it as 'for (i = first; i < limit; i += step)' and leave i alone in the body, or add 'seq'");
    }
    if (loop_.promise == Promise::Auto)
      program_.warn(stmt_->getBeginLoc(), "this loop runs sequentially, since its iterations cannot be counted");
    declare_privates();
    if (!form_) {
      lowering_.statement(stmt_);
      return;
    }
    for (const Stmt* stmt : form_->setup) lowering_.statement(stmt);
    lowering_.statement(form_->init);
    lowering_.while_loop(form_->test_variable, form_->test, [&] { lower_body(); }, form_->step);
  }

  /// A range-based loop over an array or a host's std::vector is a loop over subscripts.
  bool count_elements() {
    const auto* range = dyn_cast<CXXForRangeStmt>(stmt_);
    if (range == nullptr) return false;
    const Expr* container = range->getRangeInit()->IgnoreParenImpCasts();
    const VarDecl* variable = range->getLoopVariable();
    const QualType element = container_element(lowering_.context, container->getType());
    const std::optional<DataPath> path = path_of(container);
    const bool is_vector = is_std_vector(container->getType());
    if (element.isNull() || !path || (is_vector && !lowering_.is_input(*path)) || isa<DecompositionDecl>(variable))
      return false;
    const QualType type = variable->getType();
    const bool is_copy = !type->isReferenceType();
    if (!ASTContext::hasSameUnqualifiedType(type.getNonReferenceType(), element) ||
        (is_copy && !type.isTriviallyCopyableType(lowering_.context)))
      return false;

    lowering_.statement(range->getInit());
    const ir::Expr stride = lowering_.size_of(element);
    const ir::Expr data = is_vector ? lowering_.inputs->vector_data(*path, container) : lowering_.address(container);
    const ir::Expr index = builder_.add({.type = ir::Type::Int64});
    loop_.counter = index->variable;
    loop_.start = int64(0);
    loop_.limit =
        is_vector ? lowering_.inputs->vector_size(*path, container) : lowering_.size_of(container->getType()) / stride;
    loop_.step = int64(1);
    has_element_ = true;
    begin_iteration_ = [=, this] {
      const Place current = lowering_.object_at(ir::element(data, {index, stride}), element);
      const Place named = is_copy ? lowering_.create(DataPath::of(variable), type, variable->getLocation()) : current;
      if (is_copy && is_aggregate(type)) lowering_.copy(named.expr, current.expr, type);
      if (is_copy && !is_aggregate(type)) builder_.write(named, builder_.read(current));
      lowering_.bind(DataPath::of(variable), named);
    };
    return true;
  }

  /// Emits the parts of the loop's first clause that are not about the counter. False if they get in its way.
  bool run_init(const Stmt* init) {
    if (init == nullptr) return true;
    if (const auto* declarations = dyn_cast<DeclStmt>(init))
      return std::ranges::all_of(declarations->decls(), [&](const Decl* declaration) {
        return run_declaration(dyn_cast<VarDecl>(declaration));
      });
    const Expr* expr = cast<Expr>(init)->IgnoreImplicit()->IgnoreParens();
    const auto* binary = dyn_cast<BinaryOperator>(expr);
    if (binary != nullptr && binary->isCommaOp()) return run_init(binary->getLHS()) && run_init(binary->getRHS());
    if (binary != nullptr && binary->getOpcode() == BO_Assign && path_of(binary->getLHS()) == counting_->path &&
        !loop_.start) {
      loop_.start = lowering_.value(binary->getRHS());
      return true;
    }
    if (mentions(expr, counting_->path)) return false;
    if (loop_.start) loop_.start = builder_.snapshot(loop_.start);
    lowering_.discard(expr);
    return true;
  }

  bool run_declaration(const VarDecl* variable) {
    if (variable == nullptr) return false;
    if (variable == counting_->path.variable()) {
      if (variable->getInit() == nullptr || variable->getType()->isReferenceType()) return false;
      loop_.start = lowering_.value(variable->getInit());
      is_declared_here_ = true;
      return true;
    }
    if (mentions(variable->getInit(), counting_->path)) return false;
    lowering_.declare(variable);
    return true;
  }

  bool count() {
    if (!counting_) return false;
    const DataPath& path = counting_->path;
    if (is_directed() ? uses().assigns(form_->body, path) : uses().may_change(form_->body, path)) return false;
    for (const Stmt* stmt : form_->setup) lowering_.statement(stmt);
    if (!run_init(form_->init)) return false;
    if (!loop_.start) loop_.start = lowering_.value(counting_->counter);

    // A directive promises that the bounds can be computed once.
    ir::Block bounds = builder_.collect([&] { compute_bounds(); });
    if ((!bounds.empty() && (!is_directed() || loop_.promise == Promise::Seq)) || !settle_direction()) return false;
    builder_.append(std::move(bounds));

    // The counter of a directive's loop is private, but a sequential loop may be there to find its last value.
    const bool keeps_last_value =
        loop_.promise == Promise::Seq && construct_ != nullptr && uses().is_read_after(*construct_, path);
    const bool is_own = is_declared_here_ || (is_directed() && !keeps_last_value);
    if (loop_.start->type == ir::Type::Pointer) return is_own && count_with_pointer();
    return is_own ? count_with_own_variable() : count_with_outer_variable();
  }

  void compute_bounds() {
    loop_.limit = lowering_.value(counting_->limit);
    const ir::Expr step =
        counting_->step != nullptr ? lowering_.value(counting_->step) : ir::constant(ir::Type::Int32, 1);
    loop_.step = ir::cast(ir::size_of(step->type) == 8 ? ir::Type::Int64 : ir::Type::Int32, step);
    if (counting_->subtracts) loop_.step = ir::unary(Op::Negate, loop_.step);
  }

  /// A narrow or unsigned counter may reach the limit of a `!=` test by wrapping round, as in a ring buffer.
  bool may_wrap(std::int64_t step) const {
    const ir::Type type = loop_.start->type;
    const bool wraps = ir::size_of(type) < 4 || type == ir::Type::UInt32;
    return wraps && (step < 0 || ir::as_integer(loop_.start) != 0);
  }

  bool settle_direction() {
    const std::optional<std::int64_t> step = ir::as_integer(loop_.step);
    loop_.comparison = counting_->comparison;
    if (loop_.comparison == Op::NotEqual) {
      if (!step || (!is_directed() && (std::abs(*step) != 1 || may_wrap(*step)))) return false;
      loop_.comparison = *step > 0 ? Op::Less : Op::Greater;
    }
    if (ir::is_real(loop_.limit->type)) {
      const bool rounds_up = loop_.comparison == Op::Less || loop_.comparison == Op::GreaterEqual;
      loop_.limit = int64(ir::math_call(rounds_up ? "ceil" : "floor", {&loop_.limit, 1}).value());
    }
    const bool rises = loop_.comparison == Op::Less || loop_.comparison == Op::LessEqual;
    return !step || (rises ? *step > 0 : *step < 0);
  }

  bool count_with_own_variable() {
    const DataPath& path = counting_->path;
    const ir::Expr counter =
        builder_.add(lowering_.describe(path, counting_->counter->getType(), counting_->counter->getExprLoc()));
    loop_.counter = counter->variable;
    begin_iteration_ = [=, this] { lowering_.bind(path, builder_.adopt(counter, path)); };
    return true;
  }

  bool count_with_outer_variable() {
    const Place counter = lowering_.place(counting_->counter);
    if (counter.kind != Place::Kind::Variable) return false;
    loop_.counter = counter.expr->variable;
    loop_.declares_counter = false;
    return true;
  }

  bool count_with_pointer() {
    const ir::Expr first = builder_.snapshot(loop_.start);
    const ir::Expr stride = lowering_.size_of(counting_->counter->getType()->getPointeeType());
    const ir::Expr index = builder_.add({.type = ir::Type::Int64});
    loop_.counter = index->variable;
    loop_.start = int64(0);
    loop_.limit = (int64(loop_.limit) - int64(first)) / stride;
    begin_iteration_ = [=, this] { lowering_.bind(counting_->path, Place::of(ir::element(first, {index, stride}))); };
    return true;
  }

  Lowering& lowering_;
  const Stmt* stmt_;
  std::optional<ForLoop> form_;
  const Construct* construct_;
  const Construct* outer_ = nullptr;  ///< The directive whose collapse or tile reaches the loop.
  Builder& builder_ = lowering_.builder;
  const Program& program_ = lowering_.program;
  std::optional<Counting> counting_;
  ir::Loop loop_;
  bool is_declared_here_ = false;
  bool has_element_ = false;
  std::function<void()> begin_iteration_ = [] {};
};

}  // namespace

void Lowering::loop(const Stmt* stmt, const Construct* construct) {
  stmt = unwrapped(stmt);
  // Of two loop directives on one loop, as in `parallel loop` and then `loop vector`, neither could be written back.
  if (const Construct* second = program.construct_at(stmt))
    program.fail(second->pragma->location, "a directive cannot stand between a loop directive and its loop",
                 "give the loop one directive with all the clauses");
  const llvm::SaveAndRestore position(builder.position, program.position(stmt->getBeginLoc()));
  const llvm::SaveAndRestore outer_places(places);
  LoopLowering(*this, stmt, construct).lower();
}

}  // namespace acctune::frontend
