#include <algorithm>
#include <utility>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Passing;
using ir::Type;

void restrict_to_sample(Lowering& lowering, int id) {
  ir::walk(lowering.out.code.body, [&](ir::Stmt& stmt) {
    auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr || loop->id != id) return;
    restrict_iterations(lowering, *loop, lowering.slot(Slot::Kind::SampleBegin, 0, "sample_begin", Type::Int64),
                        lowering.slot(Slot::Kind::SampleEnd, 0, "sample_end", Type::Int64));
  });
}

/// Makes each parameter of the region that is used a parameter of the function, or a variable set from some.
void receive_parameters(Lowering& lowering, bool reduces_over_gangs, ir::Block& before, ir::Block& stores) {
  const Kernel& kernel = lowering.kernel;
  for (size_t index = 0; index < kernel.uses.size(); ++index) {
    const ParameterUse& use = kernel.uses[index];
    const ir::VariableId id = kernel.region.parameters[index].variable;
    if (!use.used) continue;
    if (kernel.region.parameters[index].passing != Passing::SharedScalar || use.deciding) {
      lowering.out.signature.slots.push_back(
          {lowering.found.cells.contains(id) ? Slot::Kind::Result : Slot::Kind::Value, index, id});
      continue;
    }
    if (reduces_over_gangs && reduction_of(kernel.region.reductions, id) != nullptr) continue;
    before.push_back({ir::Declare{id}});
    before.push_back({ir::Assign{id, initial_value(lowering, index)}});
    if (!use.written) continue;
    const Expr result =
        lowering.slot(Slot::Kind::Result, index, kernel.region.code[id].name + "_result", Type::Pointer);
    stores.push_back({ir::Store{result, kernel.region.code.read(id)}});
  }
}

/// NVRTC forgets that an array is only read once it is told its alignment. A march needs to know that, to load ahead of
/// its stores, so it is told only where the schedule asks for wide loads.
bool tells_alignment(const ThreadLayout& layout) {
  return std::ranges::none_of(layout.nests, [](const auto& entry) {
    return entry.second.marching != nullptr && entry.second.nest->axes.back().width == 1;
  });
}

void name_gangs(const Lowering& lowering, ir::Block& body) {
  ir::rewrite_exprs(body, [&](const Expr& expr) {
    if (!expr.is(ir::Op::Intrinsic) || (expr->name != kOwnGang && expr->name != kGangCount)) return expr;
    return ir::cast(Type::Int64, expr->name == kOwnGang ? lowering.out.gang : lowering.out.gangs);
  });
}

void fold_sizes(Lowering& lowering, ir::Block& before, ir::Block& body) {
  const std::vector<ir::Parameter>& parameters = lowering.kernel.region.parameters;
  ir::Procedure& code = lowering.out.code;
  ir::Substitution values;
  for (const auto& [index, value] : lowering.facts.sizes)
    values[parameters[index].variable] = ir::constant(code[parameters[index].variable].type, value);
  ir::rewrite_exprs(body, ir::substitute(values));
  if (!tells_alignment(lowering.layout)) return;
  for (const size_t index : lowering.facts.aligned) {
    const ir::VariableId id = parameters[index].variable;
    before.push_back({ir::Assign{id, ir::intrinsic(Type::Pointer, "aligned", {code.read(id)})}});
  }
}

/// Compilers move accesses through a restricted pointer across barriers, so only reads are safe beside those.
void mark_restricted(Lowering& lowering) {
  for (Slot& slot : lowering.out.signature.slots) {
    if (slot.kind != Slot::Kind::Value || lowering.kernel.region.parameters[slot.index].passing < Passing::Array)
      continue;
    const bool is_reduced = reduction_of(lowering.kernel.region.reductions, slot.variable) != nullptr;
    const bool is_shared = lowering.kernel.uses[slot.index].written &&
                           (lowering.has_barriers || lowering.kernel.is_order_dependent || is_reduced);
    slot.is_restrict = lowering.facts.no_overlap && !is_shared;
  }
}

void introduce_thread(Lowering& lowering) {
  if (!lowering.is_cuda()) return;
  ir::Block& body = lowering.out.code.body;
  const ir::VariableSet read = ir::variable_use(body).read;
  for (const auto& [variable, name] : {std::pair(lowering.thread, "thread_index"),
                                       {lowering.out.gangs, "gang_count"},
                                       {lowering.out.gang, "gang_index"}}) {
    if (!read.contains(variable->variable)) continue;
    body.insert(body.begin(), {{ir::Declare{variable->variable}},
                               {ir::Assign{variable->variable, ir::intrinsic(variable->type, name)}}});
  }
}

}  // namespace

Expr initial_value(Lowering& lowering, size_t parameter) {
  const ir::Variable variable = lowering.out.code[lowering.kernel.region.parameters[parameter].variable];
  const Expr value = lowering.slot(Slot::Kind::Value, parameter, variable.name + "_value", variable.type);
  const Expr source = lowering.slot(Slot::Kind::Source, parameter, variable.name + "_source", Type::Pointer);
  return ir::select(is_zero(source), value, ir::load(variable.type, source));
}

LoweredKernel lower(const Kernel& kernel, const ir::Schedule& schedule, const Facts& facts, const Target& target,
                    const CodeOptions& options) {
  Lowering lowering(kernel, schedule, facts, target);
  const KernelAnalysis& found = lowering.found;
  Signature& signature = lowering.out.signature;
  for (const ir::VariableId id : found.known)
    signature.known[id] = {found.parameter_index.at(id), kernel.region.code[id].type};
  if (found.pins_gangs) signature.pinned_gangs = kernel.region.sizes.gangs;
  signature.takes_any_gangs = schedule.gangs != 0 || !lowering.is_cuda() || !facts.fits_32_bits ||
                              found.has_redundant_gangs || may_need_scratch(lowering);

  ir::Block before;
  ir::Block stores;
  const bool reduces_over_gangs = found.has_redundant_gangs || lowering.layout.has_gangs();
  receive_parameters(lowering, reduces_over_gangs, before, stores);
  if (const auto loop = options.sampled ? sampled_loop(kernel) : std::nullopt) restrict_to_sample(lowering, *loop);
  ir::Block body = std::exchange(lowering.out.code.body, {});
  preload(lowering, schedule.preload, body);
  if (found.has_redundant_gangs) name_gangs(lowering, body);
  carry_neighbours(lowering, body);
  line_up_triangles(lowering, body);
  split_reduction(lowering, body);
  ir::Block after = combine_atomics(lowering, schedule.combine, before, body);
  fold_sizes(lowering, before, body);
  hold_accumulators(lowering, body);
  if (lowering.is_cuda() && !kernel.region.is_host_loop) {
    fuse_multiply_adds(body);
    for (ir::Function& function : lowering.out.functions) fuse_multiply_adds(function.code.body);
  }
  const Team gang{lowering.layout.threads};
  if (reduces_over_gangs) append(after, privatise_gang_reductions(lowering, before, body));
  append(before, lower_for_team(lowering, body, gang));
  append(before, std::move(after));
  // A result may go where its first value came from, which every thread must have read by then.
  if (!stores.empty()) lowering.synchronise(gang, before);
  append_if(before, is_zero(lowering.rank(gang)), std::move(stores));
  lowering.out.code.body = std::move(before);

  if (lowering.is_cuda()) limit_unrolling(lowering.out.code.body);
  relax_private_atomics(lowering);
  lower_faults(lowering, options.checked);
  introduce_thread(lowering);
  mark_restricted(lowering);
  return std::move(lowering.out);
}

}  // namespace acctune::codegen
