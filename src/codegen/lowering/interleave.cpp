// Unroll-and-jam. What the copies load from one address the compiler then loads once, which makes register tiles.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using Statements = std::vector<ir::Stmt*>;

bool have_one_header(const ir::Stmt& first, const ir::Stmt& other) {
  if (const auto* branch = first.as<ir::If>()) return branch->condition == other.as<ir::If>()->condition;
  const ir::Loop& loop = *first.as<ir::Loop>();
  const ir::Loop& twin = *other.as<ir::Loop>();
  // Perfectly nested loops may be scheduled as one, so they merge together or not at all.
  const bool is_perfect = loop.body.size() == 1 && loop.body.front().is<ir::Loop>();
  return loop.start == twin.start && loop.limit == twin.limit && loop.step == twin.step && loop.declares_counter &&
         !ir::exits_early(loop) && std::ranges::all_of(loop.reductions, &ir::Reduction::is_scalar) &&
         (!is_perfect || have_one_header(loop.body.front(), twin.body.front()));
}

bool can_merge(const Statements& twins) {
  const ir::Stmt& first = *twins.front();
  return (first.is<ir::Loop>() || (first.is<ir::If>() && !ir::jumps_out(first))) &&
         std::ranges::all_of(twins, [&](const ir::Stmt* twin) { return have_one_header(first, *twin); });
}

ir::Stmt merge_loops(ir::Procedure& code, const Statements& twins) {
  ir::Loop& merged = *twins.front()->as<ir::Loop>();
  std::vector<ir::Block> bodies;
  for (ir::Stmt* twin : twins) {
    ir::Loop& loop = *twin->as<ir::Loop>();
    ir::rename(bodies.emplace_back(std::move(loop.body)), {{loop.counter, merged.counter}});
    for (const ir::Reduction& reduction : loop.reductions) {
      if (reduction_of(merged.reductions, reduction.variable) == nullptr) merged.reductions.push_back(reduction);
    }
  }
  merged.body = interleave(code, std::move(bodies));
  return std::move(*twins.front());
}

ir::Stmt merge_branches(ir::Procedure& code, const Statements& twins) {
  for (const auto side : {&ir::If::then_block, &ir::If::else_block}) {
    std::vector<ir::Block> blocks;
    for (ir::Stmt* twin : twins) blocks.push_back(std::move(twin->as<ir::If>()->*side));
    twins.front()->as<ir::If>()->*side = interleave(code, std::move(blocks));
  }
  return std::move(*twins.front());
}

}  // namespace

ir::Block interleave(ir::Procedure& code, std::vector<ir::Block> copies) {
  ir::Block out;
  for (size_t k = 0; k < copies.front().size(); ++k) {
    Statements twins;
    for (ir::Block& copy : copies) twins.push_back(&copy[k]);
    if (can_merge(twins)) {
      out.push_back(twins.front()->is<ir::Loop>() ? merge_loops(code, twins) : merge_branches(code, twins));
      continue;
    }
    for (ir::Stmt* twin : twins) {
      auto* store = twin->as<ir::Store>();
      if (store == nullptr || !ir::contains(store->value, ir::Op::Load)) continue;
      store->value = define(code, out, "value", store->value);
      out.back().position = twin->position;
    }
    for (ir::Stmt* twin : twins) out.push_back(std::move(*twin));
  }
  return out;
}

}  // namespace acctune::codegen
