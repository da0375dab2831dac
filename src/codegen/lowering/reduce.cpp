// Every team accumulates into a copy of its own. Copies are combined in an order that only the schedule decides,
// with no atomic arithmetic, so a schedule gives the same bits on every run.
#include <array>

#include <fmt/core.h>

#include "analysis/reductions.h"
#include "codegen/gpu_limits.h"
#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using analysis::combine;
using analysis::identity_of;
using ir::Expr;
using ir::Type;

/// The combination of the values of the `inner` teams, in every thread of `outer`.
Expr across(Lowering& lowering, Team outer, Team inner, ir::Reducer reducer, const Expr& value) {
  constexpr std::array kNames{"Add", "Multiply", "Min", "Max", "BitAnd", "BitOr", "BitXor", "And", "Or"};
  return lowering.collective("reduce", outer,
                             fmt::format(", {}, acc::{}", inner.size, kNames.at(static_cast<size_t>(reducer))), value);
}

/// The address of a field of the element at hand, given where the section begins.
using Locate = std::function<Expr(const Expr& section)>;
using FieldCode = std::function<void(Type type, const Locate& locate, ir::Block& out)>;

/// The threads of the team take the elements in turn.
void for_each_field(Lowering& lowering, const ir::Reduction& reduction, Team team, ir::Block& out,
                    const FieldCode& write) {
  const Expr element = lowering.fresh("element", Type::Int64);
  ir::Loop loop = counting_loop(element, lowering.rank(team), reduction.count, int64(team.size));
  for (const ir::Field& field : reduction.fields) {
    write(
        field.type,
        [&](const Expr& section) {
          return ir::member(ir::element(section, {element, int64(reduction.stride)}), field.offset);
        },
        loop.body);
  }
  out.push_back({std::move(loop)});
}

/// Fills `copy` with the identity, and points `body` at it.
void redirect(Lowering& lowering, const ir::Reduction& reduction, const Expr& copy, Team team, ir::Block& before,
              ir::Block& body) {
  for_each_field(lowering, reduction, team, before, [&](Type type, const Locate& locate, ir::Block& out) {
    out.push_back({ir::Store{locate(copy), identity_of(reduction.reducer, type)}});
  });
  lowering.synchronise(team, before);
  const ir::VariableId own = add_twin(lowering.out.code, reduction.variable);
  before.push_back({ir::Declare{own}});
  before.push_back({ir::Assign{own, advance(copy, ir::unary(ir::Op::Negate, reduction.first_byte))}});
  lowering.storage.insert(own);
  if (copy.is(ir::Op::Variable) && lowering.in_thread.contains(copy->variable)) lowering.in_thread.insert(own);
  ir::rename(body, {{reduction.variable, own}});
}

Expr section_of(const Lowering& lowering, const ir::Reduction& reduction) {
  return advance(lowering.out.code.read(reduction.variable), reduction.first_byte);
}

void privatise_array(Lowering& lowering, const ir::Reduction& reduction, Team outer, Team inner, ir::Block& before,
                     ir::Block& body, ir::Block& after) {
  const Expr copy = lowering.out.code.read(add_twin(lowering.out.code, reduction.variable));
  place_storage(lowering, {ir::Declare{copy->variable, reduction.count * reduction.stride}}, inner, before);
  redirect(lowering, reduction, copy, inner, before, body);
  lowering.synchronise(outer, after);
  for_each_field(lowering, reduction, {}, after, [&](Type type, const Locate& locate, ir::Block& out) {
    const Expr total =
        lowering.define(out, "total", across(lowering, outer, inner, reduction.reducer, ir::load(type, locate(copy))));
    const Expr place = locate(section_of(lowering, reduction));
    append_if(out, is_zero(lowering.rank(outer)),
              {{ir::Store{place, combine(reduction.reducer, ir::load(type, place), total)}}});
  });
  lowering.synchronise(outer, after);
}

/// Combines into `total` what the gangs left at `part`, of which the team's threads take every one in turn.
void gather(Lowering& lowering, ir::Reducer reducer, const Expr& total, Team team,
            const std::function<Expr(const Expr&)>& part, ir::Block& out) {
  const Expr other = lowering.fresh("other", Type::Int32);
  ir::Loop loop = counting_loop(other, lowering.rank(team), lowering.out.gangs, int64(team.size));
  loop.body.push_back({ir::Assign{total->variable, combine(reducer, total, ir::load(total->type, part(other)))}});
  loop.unroll = kLoadsInFlight;
  out.push_back({std::move(loop)});
}

void privatise_gang_array(Lowering& lowering, const ir::Reduction& reduction, ir::Block& before, ir::Block& body,
                          ir::Block& last) {
  if (!lowering.is_known(reduction.count)) {
    throw UserError(lowering.kernel.position,
                    fmt::format("the length of the reduction on '{}' is not known before the region starts",
                                lowering.out.code[reduction.variable].name));
  }
  const Team gang{lowering.layout.threads};
  const auto area = lowering.add_gang_area((reduction.count * reduction.stride + (kWidestAccess - 1)) / kWidestAccess *
                                           kWidestAccess);
  lowering.out.signature.wants_few_gangs = true;
  redirect(lowering, reduction, area(lowering.out.gang), gang, before, body);
  for_each_field(lowering, reduction, gang, last, [&](Type type, const Locate& locate, ir::Block& out) {
    const Expr place = locate(section_of(lowering, reduction));
    const Expr total = lowering.define(out, "total", ir::load(type, place));
    gather(lowering, reduction.reducer, total, {}, [&](const Expr& other) { return locate(area(other)); }, out);
    out.push_back({ir::Store{place, total}});
  });
}

}  // namespace

ir::Block privatise_reductions(Lowering& lowering, const std::vector<ir::Reduction>& reductions, Team outer, Team inner,
                               ir::Block& before, ir::Block& body) {
  ir::Block after;
  for (const ir::Reduction& reduction : reductions) {
    if (!reduction.is_scalar()) {
      privatise_array(lowering, reduction, outer, inner, before, body, after);
      continue;
    }
    const Expr whole = lowering.out.code.read(reduction.variable);
    const Expr part = lowering.define(before, lowering.out.code[reduction.variable].name + "_part",
                                      identity_of(reduction.reducer, whole->type));
    ir::rename(body, {{reduction.variable, part->variable}});
    after.push_back({ir::Assign{reduction.variable, combine(reduction.reducer, whole,
                                                            across(lowering, outer, inner, reduction.reducer, part))}});
  }
  return after;
}

ir::Block privatise_gang_reductions(Lowering& lowering, ir::Block& before, ir::Block& body) {
  const Team gang{lowering.layout.threads};
  const Expr is_first = is_zero(lowering.rank(gang));
  ir::Block stores;
  ir::Block last;
  for (const ir::Reduction& reduction : lowering.kernel.region.reductions) {
    const auto parameter = lowering.found.parameter_index.find(reduction.variable);
    if (parameter == lowering.found.parameter_index.end()) continue;
    if (!reduction.is_scalar()) {
      privatise_gang_array(lowering, reduction, before, body, last);
      continue;
    }
    const std::string name = lowering.out.code[reduction.variable].name;
    const Expr own = lowering.out.code.read(reduction.variable);
    const Expr identity = identity_of(reduction.reducer, own->type);
    before.push_back({ir::Declare{reduction.variable}});
    before.push_back({ir::Assign{reduction.variable, identity}});
    const auto area = lowering.add_gang_area(int64(ir::size_of(own->type)));
    stores.push_back({ir::Store{area(lowering.out.gang), own}});

    const Expr total = lowering.define(last, name + "_total", identity);
    gather(lowering, reduction.reducer, total, gang, area, last);
    last.push_back({ir::Assign{total->variable, across(lowering, gang, {}, reduction.reducer, total)}});
    const Expr value = combine(reduction.reducer, initial_value(lowering, parameter->second), total);
    append_if(
        last, is_first,
        {{ir::Store{lowering.slot(Slot::Kind::Result, parameter->second, name + "_result", Type::Pointer), value}}});
  }
  ir::Block after;
  if (last.empty()) return after;
  append_if(after, is_first, std::move(stores));
  const Expr ticket = lowering.slot(Slot::Kind::Ticket, 0, "ticket", Type::Pointer);
  append_if(after, ir::intrinsic(Type::Bool, fmt::format("finishes_last<{}>", gang.size), {ticket, lowering.out.gangs}),
            std::move(last));
  return after;
}

}  // namespace acctune::codegen
