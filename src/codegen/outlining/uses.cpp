// What a kernel does with each parameter, for the runtime and for checking variants against each other.
#include <algorithm>

#include "analysis/ranges.h"
#include "analysis/reductions.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::VariableSet;
using Kind = analysis::Root::Kind;

void note_write(ParameterUse& use, ir::Type type) {
  use.written_type = !use.written || use.written_type == type ? type : ir::Type::Void;
  use.written = true;
}

void note_access(Kernel& kernel, const KernelAnalysis& found, const analysis::Access& access) {
  const Kind kind = access.root.kind;
  if (kind == Kind::Local) return;
  const auto note = [&](ParameterUse& use) {
    if (access.writes) note_write(use, access.type);
    use.read = use.read || !access.writes || access.is_atomic;
  };
  if (kind == Kind::Parameter) {
    note(kernel.uses[found.parameter_index.at(access.root.variable)]);
    return;
  }
  kernel.follows_loaded_pointers = true;
  kernel.writes_untracked_memory = kernel.writes_untracked_memory || access.writes;
  note(kernel.untracked_writes);
  for (size_t index = 0; kind == Kind::Unknown && index < kernel.uses.size(); ++index) {
    const ir::Passing passing = kernel.region.parameters[index].passing;
    if (kernel.uses[index].used && (passing == ir::Passing::Array || passing == ir::Passing::DevicePointer))
      note(kernel.uses[index]);
  }
}

/// The variables, and the pointers to the memory, that a floating-point reduction reaches.
class Rounding {
 public:
  Rounding(const Kernel& kernel, const KernelAnalysis& found) {
    const auto seed = [&](const std::vector<ir::Reduction>& reductions) {
      for (const ir::Reduction& reduction : reductions) {
        const auto rounds = [&](const ir::Field& field) {
          return analysis::rounds_by_order(reduction.reducer, field.type);
        };
        if (rounds({.type = kernel.region.code[reduction.variable].type}) ||
            std::ranges::any_of(reduction.fields, rounds))
          reached.insert(reduction.variable);
      }
    };
    seed(kernel.region.reductions);
    for (const LoopAnalysis& loop : found.loops) {
      if (loop.freedom != Freedom::Sequential) seed(loop.header.reductions);
    }
    for (size_t known = 0; known != reached.size();) {
      known = reached.size();
      ir::walk(kernel.region.code.body, [&](const ir::Stmt& stmt) { spread(stmt, found); });
    }
  }

  VariableSet reached;
  bool reaches_everything = false;

 private:
  void spread(const ir::Stmt& stmt, const KernelAnalysis& found) {
    bool is_reached = false;
    ir::for_each_expr(stmt, [&](const Expr& expr) { is_reached = is_reached || ir::mentions_any(expr, reached); });
    if (!is_reached) return;
    const auto* store = stmt.as<ir::Store>();
    const Expr base = store != nullptr ? base_of(store->address) : Expr();
    if (const auto* assign = stmt.as<ir::Assign>()) {
      reached.insert(assign->variable);
    } else if (base.is(ir::Op::Variable) &&
               (found.parameter_index.contains(base->variable) || found.map.storage_scopes.contains(base->variable))) {
      reached.insert(base->variable);
    } else {
      reaches_everything = true;
    }
  }
};

void collect_guard_variables(const analysis::AccessMap& map, const analysis::Dimensions& dimensions,
                             VariableSet& variables) {
  std::vector<analysis::Dimension> all = dimensions.outer;
  all.push_back(dimensions.bytes);
  all.push_back({.first = dimensions.first_size, .second = dimensions.second_size});
  for (const analysis::Dimension& dimension : all) {
    for (const auto* value : {&dimension.stride, &dimension.first, &dimension.second})
      analysis::collect_launch_variables(map, *value, variables);
  }
}

/// An array's lower bounds decide its alignment, as its strides do.
void collect_lower_bounds(const ir::Block& body, VariableSet& variables) {
  ir::walk_exprs(body, [&](const ir::Expr& expr) {
    if (!expr.is(ir::Op::Address)) return;
    for (const ir::Subscript& subscript : ir::subscripts_of(expr)) {
      if (subscript.index.is(ir::Op::Subtract) && subscript.index[1].is(ir::Op::Variable))
        variables.insert(subscript.index[1]->variable);
    }
  });
}

VariableSet deciding_integers(const Kernel& kernel, const KernelAnalysis& found) {
  VariableSet variables;
  const auto add = [&](const auto&... exprs) { ((exprs ? ir::collect_variables(exprs, variables) : void()), ...); };
  const auto add_sizes = [&](const ir::Sizes& sizes) { add(sizes.gangs, sizes.workers, sizes.lanes); };
  add_sizes(kernel.region.sizes);
  for (const ir::Reduction& reduction : kernel.region.reductions) add(reduction.count);
  for (const LoopAnalysis& loop : found.loops) {
    add(loop.header.start, loop.header.limit, loop.header.step);
    add_sizes(loop.header.clauses.sizes);
    for (const ir::Reduction& reduction : loop.header.reductions) add(reduction.count);
    if (const auto& trips = found.map.loops[loop.header.id].trips)
      analysis::collect_launch_variables(found.map, *trips, variables);
    for (const analysis::Dimensions& dimensions : loop.guards.dimensions)
      collect_guard_variables(found.map, dimensions, variables);
  }
  ir::walk(kernel.region.code.body, [&](const ir::Stmt& stmt) {
    if (const auto* declare = stmt.as<ir::Declare>()) add(declare->bytes);
  });
  collect_lower_bounds(kernel.region.code.body, variables);
  for (const analysis::Access& access : found.map.accesses) {
    for (int loop = access.loop; loop != analysis::kNoLoop; loop = found.loops[loop].parent) {
      analysis::collect_launch_variables(found.map, access.offset.coefficient_of(found.map.loops[loop].counter),
                                         variables);
    }
    if (found.tests_ranges) analysis::collect_launch_variables(found.map, access.offset, variables);
    if (found.tests_ranges) analysis::collect_launch_variables(found.map, access.size, variables);
  }
  std::erase_if(variables, [&](ir::VariableId id) { return !found.known.contains(id); });
  return variables;
}

}  // namespace

void summarise_uses(Kernel& kernel, const KernelAnalysis& found) {
  const ir::Region& region = kernel.region;
  ir::VariableUse use = ir::variable_use(region.code.body);
  for (const ir::Reduction& reduction : region.reductions) {
    use.read.insert(reduction.variable);
    if (reduction.is_scalar()) use.assigned.insert(reduction.variable);
    if (!reduction.is_scalar()) ir::collect_variables(reduction.first_byte + reduction.count, use.read);
  }
  const VariableSet deciding = deciding_integers(kernel, found);
  for (const ir::Parameter& parameter : region.parameters) {
    const ir::VariableId id = parameter.variable;
    ParameterUse& entry = kernel.uses.emplace_back();
    entry.deciding = deciding.contains(id);
    entry.used = use.touches(id) || entry.deciding;
    // A scalar that is only sometimes assigned keeps its value, and so is read too.
    entry.read = entry.used && (parameter.passing <= ir::Passing::SharedScalar || found.cells.contains(id));
    if (use.assigned.contains(id)) note_write(entry, region.code[id].type);
  }
  for (const analysis::Access& access : found.map.accesses) note_access(kernel, found, access);

  const Rounding rounding(kernel, found);
  for (size_t index = 0; index < kernel.uses.size(); ++index) {
    const ir::Parameter& parameter = region.parameters[index];
    ParameterUse& entry = kernel.uses[index];
    entry.rounds_by_schedule =
        entry.written && (rounding.reaches_everything || rounding.reached.contains(parameter.variable));
    // Whether arrays overlap, and how they are aligned, are facts of the launch.
    if (parameter.passing >= ir::Passing::Array && !found.cells.contains(parameter.variable))
      entry.deciding = entry.used;
  }
  kernel.untracked_writes.rounds_by_schedule =
      rounding.reaches_everything || (!rounding.reached.empty() && kernel.writes_untracked_memory);

  const auto anywhere = [&](const auto& test) {
    return test(region.code.body) ||
           std::ranges::any_of(kernel.functions, [&](const ir::Function& f) { return test(f.code.body); });
  };
  kernel.prints = anywhere([](const ir::Block& body) { return holds<ir::Print>(body); });
  kernel.is_order_dependent = found.has_redundant_gangs || !found.cells.empty() ||
                              anywhere([](const ir::Block& body) { return holds<ir::Atomic>(body); });
}

}  // namespace acctune::codegen
