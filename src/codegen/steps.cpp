// What the host works out from an Outline at each launch.
#include <algorithm>
#include <map>

#include "codegen/launch_values.h"
#include "codegen/outline.h"
#include "ir/arithmetic.h"

namespace acctune::codegen {
namespace {

using Kind = analysis::Root::Kind;

void run_steps(const Outline& outline, const std::vector<Step>& steps, std::span<Argument> arguments,
               const std::function<void(size_t)>& launch) {
  for (const Step& step : steps) {
    if (!step.loop) {
      launch(step.kernel);
      continue;
    }
    const Kernel& any = outline.kernels.front();
    const ir::Loop& loop = *step.loop;
    const auto value_of = [&](const ir::Expr& expr) {
      return analysis::evaluate(expr, launch_values(any, arguments)).value_or(0);
    };
    Argument& counter = arguments[any.analysis->parameter_index.at(loop.counter)];
    const ir::Type type = loop.start->type;
    const ir::Type compared = loop.limit->type;
    for (std::int64_t value = value_of(loop.start);; value = ir::wrap(type, value + value_of(loop.step))) {
      counter.set(ir::size_of(type) == 8 ? value : value & ((std::int64_t{1} << (8 * ir::size_of(type))) - 1));
      if (ir::apply(loop.comparison, compared, ir::wrap(compared, value), value_of(loop.limit)) != 1) break;
      run_steps(outline, step.steps, arguments, launch);
    }
  }
}

/// The hull of the accesses that surely happen, and of those that a test of an index may leave out.
struct Hull {
  analysis::Interval sure{INT64_MAX, INT64_MIN};
  analysis::Interval possible = sure;

  bool add(const analysis::Access& access, const analysis::Ranges& ranges) {
    const auto size = ranges.of(access.size);
    for (const analysis::Iterations& among : ranges.where(access.guard)) {
      const auto offset = ranges.exactly(access.offset, among);
      if (!offset || !size) return false;
      const auto extend = [&](analysis::Interval& hull) {
        hull = {std::min(hull.lowest, offset->lowest), std::max(hull.highest, offset->highest + size->highest - 1)};
      };
      extend(possible);
      if (among.is_exact) extend(sure);
    }
    return true;
  }

  /// Copying more than the program touches could run past the end of its array.
  bool is_certain() const { return sure.lowest == possible.lowest && sure.highest == possible.highest; }
  ByteRange bytes() const {
    return possible.is_empty() ? ByteRange() : ByteRange{possible.lowest, possible.highest + 1};
  }
};

void collect_loops(const analysis::AccessMap& map, const analysis::Polynomial& value, std::set<int>& loops) {
  for (const analysis::AtomId id : value.atoms()) {
    const analysis::Atom& atom = map.atoms[id];
    loops.insert(atom.depends.begin(), atom.depends.end());
    if (atom.lower && atom.upper) {
      collect_loops(map, *atom.lower, loops);
      collect_loops(map, *atom.upper, loops);
    }
  }
}

/// Whether the parameter leads to pointers that lie side by side, and not to records that hold some.
bool is_of_row_table(const analysis::Access& access) {
  if (access.root.kind != Kind::Row) return access.type == ir::Type::Pointer;
  return access.row.is_zero() || std::ranges::any_of(access.row.terms(), [](const auto& term) {
           return !term.first.empty() && std::abs(term.second) == sizeof(void*);
         });
}

/// Whether the access reaches as far in each row, which it does not in a triangle.
bool is_alike_in_all_rows(const analysis::AccessMap& map, const analysis::Access& access) {
  std::set<int> of_row;
  std::set<int> of_offset;
  collect_loops(map, access.row, of_row);
  collect_loops(map, access.offset, of_offset);
  return std::ranges::none_of(of_row, [&](int loop) { return of_offset.contains(loop); });
}

}  // namespace

void for_each_launch(const Outline& outline, std::span<Argument> arguments, const std::function<void(size_t)>& launch) {
  run_steps(outline, outline.steps, arguments, launch);
}

bool is_branched_around(const Kernel& kernel, Arguments arguments) {
  if (kernel.conditions.empty()) return false;
  // Fetching a value that lives on the device would cost more than the launch.
  const analysis::LaunchValues values = launch_values(kernel, arguments);
  const auto on_host = [&](ir::VariableId id) {
    return arguments[kernel.analysis->parameter_index.at(id)].source == 0 ? values(id) : std::nullopt;
  };
  return std::ranges::any_of(kernel.conditions,
                             [&](const ir::Expr& condition) { return analysis::evaluate(condition, on_host) == 0; });
}

Bytes temporary_bytes(const Outline& outline, size_t parameter, Arguments arguments) {
  const auto bytes =
      analysis::evaluate(outline.parameters[parameter].bytes, launch_values(outline.kernels.front(), arguments));
  return Bytes(std::max<std::int64_t>(bytes.value_or(0), 1));
}

std::optional<ImpliedSection> implied_section(const Outline& outline, size_t parameter, Arguments arguments) {
  Hull direct;
  Hull rows;
  bool derivable = true;
  bool written = false;
  bool is_table = true;
  std::vector<Argument> values(arguments.begin(), arguments.end());
  for_each_launch(outline, values, [&](size_t index) {
    const Kernel& kernel = outline.kernels[index];
    if (!kernel.uses[parameter].used) return;
    const analysis::Ranges ranges(kernel.analysis->map, launch_values(kernel, values));
    const ir::VariableId id = kernel.region.parameters[parameter].variable;
    for (const analysis::Access& access : kernel.analysis->map.accesses) {
      const Kind kind = access.root.kind;
      derivable = derivable && kind != Kind::Unknown;
      if ((kind != Kind::Parameter && kind != Kind::Row) || access.root.variable != id ||
          ranges.is_never_entered(access.loop))
        continue;
      derivable = derivable && is_alike_in_all_rows(kernel.analysis->map, access) &&
                  (kind == Kind::Row ? rows : direct).add(access, ranges);
      written = written || access.writes;
      is_table = is_table && is_of_row_table(access);
    }
  });
  if (!derivable || (!is_table && !rows.possible.is_empty()) || !direct.is_certain() || !rows.is_certain())
    return std::nullopt;
  return ImpliedSection{.bytes = direct.bytes(),
                        .rows = rows.possible.is_empty() ? std::nullopt : std::optional(rows.bytes()),
                        .written = written};
}

std::vector<FollowedMember> followed_members(const Outline& outline, size_t parameter, Arguments arguments) {
  std::map<std::int64_t, FollowedMember> members;
  bool may_store_pointer = false;
  for (const Kernel& kernel : outline.kernels) {
    const std::vector<analysis::Access>& accesses = kernel.analysis->map.accesses;
    const analysis::Ranges ranges(kernel.analysis->map, launch_values(kernel, arguments));
    for (const analysis::Access& access : accesses) {
      may_store_pointer =
          may_store_pointer || (access.writes && (access.type == ir::Type::Pointer || access.type == ir::Type::Void));
      const auto offset = access.root.kind == Kind::Row ? access.row.as_constant() : std::nullopt;
      if (!offset || access.root.variable != kernel.region.parameters[parameter].variable) continue;
      const auto load = std::ranges::find_if(accesses, [&](const analysis::Access& other) {
        return other.root == analysis::Root{Kind::Parameter, access.root.variable} && other.offset == access.row &&
               other.address.is(ir::Op::Address) && !other.address->name.empty();
      });
      if (load == accesses.end()) continue;
      FollowedMember& member =
          members.try_emplace(*offset, FollowedMember{*offset, load->address->name, access.position}).first->second;
      member.is_sure =
          member.is_sure || (access.guarding == analysis::Guarding::None && !ranges.is_never_entered(access.loop));
    }
  }
  std::vector<FollowedMember> all;
  for (auto& [offset, member] : members) all.emplace_back(std::move(member)).is_sure &= !may_store_pointer;
  return all;
}

}  // namespace acctune::codegen
