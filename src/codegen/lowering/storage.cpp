// Private arrays: on a thread's stack, in the gang's shared memory, or where those are too small, in scratch.
#include <algorithm>

#include <fmt/core.h>

#include "codegen/gpu_limits.h"
#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;

/// The driver sets stack aside for every thread that the GPU could run.
constexpr std::int64_t kMostStackBytesOnGpu = 4 << 10;
constexpr std::int64_t kMostStackBytesOnCpu = 64 << 10;
/// Left for the buffers of reductions and broadcasts.
constexpr Bytes kReservedSharedMemory{8U << 10U};

/// The GPU has no atomic instructions for a thread's own stack, which needs none.
void relax_in(const Lowering& lowering, ir::Block& block) {
  for (size_t k = block.size(); k-- > 0;) {
    if (!block[k].is<ir::Atomic>()) continue;
    const ir::Atomic atomic = *block[k].as<ir::Atomic>();
    const Expr base = base_of(atomic.address);
    if (!base.is(ir::Op::Variable) || !lowering.in_thread.contains(base->variable)) continue;
    block[k].node = ir::Assign{atomic.old, ir::load(lowering.out.code[atomic.old].type, atomic.address)};
    if (atomic.updated)
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(k) + 1, {ir::Store{atomic.address, atomic.updated}});
  }
}

}  // namespace

void relax_private_atomics(Lowering& lowering) {
  ir::edit_blocks(lowering.out.code.body, [&](ir::Block& block) { relax_in(lowering, block); });
}

bool may_need_scratch(const Lowering& lowering) {
  const auto has_array = [](const std::vector<ir::Reduction>& reductions) {
    return !std::ranges::all_of(reductions, &ir::Reduction::is_scalar);
  };
  const bool has_teams =
      std::ranges::any_of(lowering.layout.nests, [](const auto& entry) { return entry.second.body_team > 1; });
  return has_array(lowering.kernel.region.reductions) ||
         ir::any_stmt(lowering.kernel.region.code.body, [&](const ir::Stmt& stmt) {
           if (const auto* loop = stmt.as<ir::Loop>()) return has_array(loop->reductions);
           const auto* declare = stmt.as<ir::Declare>();
           return declare != nullptr && declare->bytes &&
                  (has_teams || ir::as_integer(declare->bytes).value_or(INT64_MAX) > kMostStackBytesOnGpu);
         });
}

Expr reserve_shared(Lowering& lowering, Bytes bytes) {
  if (lowering.shared_memory + bytes + kReservedSharedMemory > lowering.target.shared_memory_per_gang) return {};
  lowering.shared_memory += bytes;
  return ir::intrinsic(ir::Type::Pointer, fmt::format("shared<{}, {}>", lowering.shared_arrays++, bytes.count()));
}

void place_storage(Lowering& lowering, const ir::Stmt& declaration, Team team, ir::Block& out) {
  const ir::Declare& declare = *declaration.as<ir::Declare>();
  lowering.storage.insert(declare.variable);
  const auto fixed = ir::as_integer(declare.bytes);
  if (team.size == 1 && fixed && *fixed <= (lowering.is_cuda() ? kMostStackBytesOnGpu : kMostStackBytesOnCpu)) {
    lowering.in_thread.insert(declare.variable);
    out.push_back(declaration);
    return;
  }
  if (!lowering.is_known(declare.bytes)) {
    throw UserError(
        declaration.position.line > 0 ? declaration.position : lowering.kernel.position,
        fmt::format("the size of the private array '{}' is not known before the region starts",
                    lowering.out.code[declare.variable].name),
        "Its memory is set aside at the launch. Declare it with the largest size that it needs, as a constant "
        "or a\n  variable that the region does not change, and use a part of it. A routine can take that "
        "size as an argument.");
  }
  const int teams = lowering.layout.threads / team.size;
  const std::int64_t alignment = std::max<std::int64_t>(kWidestAccess, declare.alignment);
  const Expr each = (at_least_one(declare.bytes) + (alignment - 1)) / alignment * alignment;
  const Bytes in_gang(ir::as_integer(each).value_or(0) * teams);
  Expr start = team.size > 1 && fixed ? reserve_shared(lowering, in_gang) : Expr();
  if (!start) {
    lowering.out.signature.wants_few_gangs = true;
    start = lowering.add_gang_area(each * teams)(lowering.out.gang);
  }
  if (teams > 1)
    start = ir::element(start, {lowering.thread_digit(team.size, teams),
                                lowering.from_host({.value = each}, "team_bytes", ir::Type::Int64)});
  out.push_back({ir::Declare{declare.variable}, declaration.position});
  out.push_back({ir::Assign{declare.variable, start}, declaration.position});
}

}  // namespace acctune::codegen
