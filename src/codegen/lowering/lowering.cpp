#include "codegen/lowering/lowering.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/evaluate.h"

namespace acctune::codegen {

using ir::Expr;
using ir::Type;

Lowering::Lowering(const Kernel& lowered, const ir::Schedule& schedule, const Facts& proven, const Target& device)
    : kernel(lowered),
      found(*lowered.analysis),
      facts(proven),
      target(device),
      layout(lay_out_threads(found, schedule, device)),
      index_type(proven.fits_32_bits ? Type::Int32 : Type::Int64),
      out{.code = lowered.region.code,
          .functions = lowered.functions,
          .threads = layout.threads,
          .resident = schedule.resident} {
  out.gang = fresh("gang", Type::Int32);
  out.gangs = fresh("gangs", Type::Int32);
  thread = fresh("thread", Type::UInt32);
  for (const auto& [id, scope] : found.map.storage_scopes) storage.insert(id);
}

bool Lowering::is_known(const Expr& value) const { return analysis::is_evaluable(value, found.known); }

bool Lowering::is_read_only(const Expr& address) const {
  const Expr base = base_of(address);
  const auto parameter =
      base.is(ir::Op::Variable) ? found.parameter_index.find(base->variable) : found.parameter_index.end();
  return facts.no_overlap && parameter != found.parameter_index.end() && !kernel.uses[parameter->second].written;
}

Expr Lowering::slot(Slot::Kind kind, size_t index, std::string name, Type type) {
  std::vector<Slot>& slots = out.signature.slots;
  const auto made =
      std::ranges::find_if(slots, [&](const Slot& slot) { return slot.kind == kind && slot.index == index; });
  if (made != slots.end()) return ir::cast(type, out.code.read(made->variable));
  slots.push_back({kind, index, fresh(std::move(name), type)->variable});
  return out.code.read(slots.back().variable);
}

Expr Lowering::from_host(const Derived& derived, std::string name, Type type) {
  if (derived.kind == Derived::Kind::Value && derived.value.is(ir::Op::Constant)) return ir::cast(type, derived.value);
  std::vector<Derived>& all = out.signature.derived;
  size_t index = std::ranges::find(all, derived) - all.begin();
  const auto has_type = [&](const Slot& slot) {
    return slot.kind == Slot::Kind::Derived && slot.index == index && out.code[slot.variable].type == type;
  };
  if (std::ranges::none_of(out.signature.slots, has_type)) {
    index = all.size();
    all.push_back(derived);
  }
  return slot(Slot::Kind::Derived, index, std::move(name), type);
}

Expr Lowering::add_area(const Area& area) {
  std::vector<Area>& areas = out.signature.areas;
  const Expr number = int64(static_cast<std::int64_t>(areas.size()));
  const Expr offset = areas.empty() ? int64(0) : from_host({Derived::Kind::AreaOffset, number}, "area", Type::Int64);
  areas.push_back(area);
  return advance(slot(Slot::Kind::Scratch, 0, "scratch", Type::Pointer), offset);
}

std::function<Expr(const Expr&)> Lowering::add_gang_area(const Expr& bytes_per_gang) {
  const Expr start = add_area({bytes_per_gang});
  const Expr stride = from_host({.value = bytes_per_gang}, "gang_bytes", Type::Int64);
  return [start, stride](const Expr& of_gang) { return ir::element(start, {of_gang, stride}); };
}

Expr Lowering::thread_digit(int divisor, int modulus) const {
  if (modulus == 1) return ir::constant(Type::Int32, 0);
  const Expr quotient = thread / divisor;
  return ir::cast(Type::Int32, divisor * modulus >= layout.threads ? quotient : quotient % modulus);
}

void Lowering::synchronise(Team team, ir::Block& block) {
  if (team.size == 1) return;
  has_barriers = true;
  block.push_back({ir::Effect{ir::intrinsic(Type::Void, fmt::format("sync<{}, {}>", team.size, layout.threads))}});
}

Expr Lowering::collective(std::string_view name, Team team, const std::string& more, const Expr& value) {
  return team.size == 1
             ? value
             : ir::intrinsic(value->type, fmt::format("{}<{}, {}{}>", name, team.size, layout.threads, more), {value});
}

}  // namespace acctune::codegen
