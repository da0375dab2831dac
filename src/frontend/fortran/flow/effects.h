// Adds what Fortran code does with memory to a step of the summary.
#pragma once

#include "frontend/fortran/flow/memory.h"

namespace acctune::frontend::fortran {

/// A statement that needs more values at its hook is not worth an exact answer.
constexpr size_t kMostInputs = 16;

class Effects {
 public:
  Effects(Memory& file, host::Function& function) : memory(file), function_(function) {}

  /// A step with the effects that `add` gives. `scope` is where its hook would stand.
  host::Step step(const Scope* scope, int line, const std::function<void()>& add);
  /// Decides which of the last step's addresses its hook can work out, and returns the values for that as Fortran.
  /// More may follow them, which the runtime does not read.
  std::vector<std::string> choose_inputs(host::Step& made) const;

  // statements.cpp
  /// With all that it holds.
  void statement(const Stmt& stmt);
  /// Only what it does before its blocks.
  void head(const Stmt& stmt);
  void count(const Stmt& loop);
  /// What the declarations of a procedure or a `block` do as it begins, and as it ends.
  void enter(const Scope& scope);
  void leave(const Scope& scope);
  /// The statement may do anything with the names in it, and call anything.
  void give_up();

  // directives.cpp
  /// `region` is null unless it is a compute construct.
  void directive(const Construct& construct, const ir::Region* region);

  // expressions.cpp
  /// Reads it. The term is an integer's value, or the addresses that the value may hold.
  TermId value(const Expr& expr);

  Memory& memory;
  bool has_jumps = false;  ///< To a label outside the step that holds the jump.

 private:
  /// A variable or a component, before any subscripts.
  struct Object {
    const Symbol* symbol = nullptr;
    TermId storage = kNone;  ///< Of its descriptor, if it has one.
    std::string spelling;    ///< Empty unless a hook can name it, whatever state it is in.
  };
  /// All that a designator reaches.
  struct Place {
    TermId address = kNone;
    std::int64_t bytes = 0;
    bool is_dense = true;  ///< It is every address that the counters in it give.
    std::string element;   ///< As a directive could name it.
  };

  // expressions.cpp
  void access(const Place& place, host::Use use);
  void access(TermId address, std::int64_t bytes, host::Use use) { access({address, bytes}, use); }
  void flow(TermId address, TermId stored, std::string text = {});
  void escape(TermId reached) { step_->flows.push_back({kNone, reached}); }
  void conditionally(const std::function<void()>& add);
  Object object_of(const Expr& expr);
  Object object_of(const Symbol& symbol);
  Object component_of(const Object& parent, TermId record, const Symbol& component);
  TermId data_of(const Object& object);
  TermId bound_of(const Object& array, int dimension, bool is_upper);
  TermId extent_of(const Object& array, int dimension);
  TermId size_of(const Object& array);
  Place place_of(const Expr& designator);
  Place place_of(const Object& object);
  Place subscripted(const Expr& expr);
  TermId read(const Expr& designator);
  /// The same use of all that the allocatable components own.
  void access_owned(TermId record, const Type& type, host::Use use, int depth = 0);
  TermId operands(const Expr& expr);

  // calls.cpp
  TermId call(const Expr& expr);
  TermId intrinsic(const Expr& expr);
  /// `move_alloc` if it moves, and else `c_f_pointer`.
  void redirect(const Expr& expr, bool moves);
  TermId pass(const Expr& actual, const Symbol* dummy, const Symbol& callee);
  TermId pass_value(const Expr& actual);
  TermId pass_descriptor(const Expr& actual, const Symbol& dummy);
  /// Where a pointer or an assumed-shape dummy would point. Only all of an array shows as its very start.
  TermId target_of(const Expr& expr);
  void redefine(const Expr& designator);

  // statements.cpp
  void block(const Block& statements);
  void assign(const Expr& target, const Expr& source);
  void point(const Stmt& stmt);
  void loop(const Stmt& stmt);
  TermId counter_for(const Expr& counter, const Expr& first, const Expr& last, const Expr& stride);
  void jump(const Stmt& stmt);
  void allocate(const Object& object, TermId source, bool is_filled);
  void release(const Object& object);
  void manage_memory(const Stmt& stmt);
  void transfer_data(const Stmt& stmt);
  void use_namelist(const Symbol& group, bool is_input);
  void enter_dummy(const Symbol& dummy, bool is_interoperable);

  // directives.cpp
  void device_code(const Stmt& stmt);
  void add_item(host::Item item, const Object& object);
  void add_named(const Item& named);
  void add_implied(const Construct& construct, const ir::Region& region);

  host::Function& function_;
  host::Step* step_ = nullptr;
  const Scope* hook_scope_ = nullptr;
  const Scope* scope_ = nullptr;  ///< Of the statement at `line_`.
  int line_ = 0;
  int calls_ = 0;
  int conditions_ = 0;
  bool skips_ = false;
  std::vector<const Stmt*> open_;  ///< The statements of this step that hold the current one.
  std::map<const Symbol*, TermId> counters_;
  std::set<const Symbol*> private_;
  std::map<TermId, std::string> spellings_;
  std::set<std::string> own_arrays_;  ///< The addresses of those that the step reaches.
};

bool is_designator(const Expr& expr);

inline Expr reference_to(const Symbol* variable) {
  return {.op = Op::Name, .type = variable->type, .rank = variable->rank(), .symbol = variable};
}

}  // namespace acctune::frontend::fortran
