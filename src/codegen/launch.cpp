#include "codegen/launch.h"

#include <algorithm>
#include <bit>

#include "codegen/launch_values.h"
#include "codegen/signature.h"

namespace acctune::codegen {
namespace {

constexpr std::int64_t kScratchBudget = std::int64_t{1} << 30;
constexpr std::int64_t kAreaAlignment = 256;

class Planner {
 public:
  Planner(const KernelCode& code, Arguments arguments, const Target& target)
      : code_(code), signature_(*code.signature), arguments_(arguments), target_(target) {}

  Geometry plan(const ir::Schedule& schedule) const {
    Geometry geometry{.gangs = std::clamp<std::int64_t>(gangs(schedule), 1, INT32_MAX)};
    geometry.tickets = Bytes(sizeof(std::int32_t) * (signature_.tickets ? value_of(signature_.tickets) : 1));
    std::vector<std::int64_t> offsets;
    for (const Area& area : signature_.areas) {
      offsets.push_back(static_cast<std::int64_t>(geometry.scratch.count()));
      geometry.scratch += Bytes(round_up(size_of(area) * (area.is_per_gang ? geometry.gangs : 1), kAreaAlignment));
    }
    for (const Derived& derived : signature_.derived) {
      const std::int64_t value = value_of(derived.value);
      const auto divisor = static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1));
      const auto shift = static_cast<int>(std::bit_width(divisor - 1));
      switch (derived.kind) {
        case Derived::Kind::Value: geometry.derived.push_back(value); break;
        case Derived::Kind::Multiplier:
          geometry.derived.push_back(static_cast<std::int64_t>(divide_up(std::uint64_t{1} << (31 + shift), divisor)));
          break;
        case Derived::Kind::Shift: geometry.derived.push_back(shift); break;
        case Derived::Kind::AreaOffset: geometry.derived.push_back(offsets[value]); break;
      }
    }
    return geometry;
  }

 private:
  std::int64_t value_of(const ir::Expr& expr) const {
    const auto argument = [&](ir::VariableId id) {
      const auto& [index, type] = signature_.known.at(id);
      return std::optional(integer_value(arguments_[index], type));
    };
    return analysis::evaluate(expr, argument).value_or(0);
  }

  std::int64_t size_of(const Area& area) const { return std::max<std::int64_t>(value_of(area.bytes), 0); }

  /// As many gangs as run at once.
  std::int64_t resident() const {
    constexpr int kFewestThreads = 64;
    const int per_processor = target_.kind == TargetKind::Cpu
                                  ? 1
                                  : target_.max_threads_per_processor / std::max(code_.threads, kFewestThreads);
    return static_cast<std::int64_t>(target_.processors) * per_processor;
  }

  std::int64_t gangs(const ir::Schedule& schedule) const {
    if (signature_.pinned_gangs) return value_of(signature_.pinned_gangs);
    std::int64_t count = 1;
    for (const ir::Expr& tiles : signature_.tiles)
      count = std::max(count, tiles ? value_of(tiles) : std::max(resident(), schedule.gangs));
    if (!signature_.takes_any_gangs) return count;
    if (schedule.gangs > 0) {
      count = std::min(count, schedule.gangs);
    } else if (signature_.wants_few_gangs || target_.kind == TargetKind::Cpu) {
      count = std::min(count, resident());
    }
    std::int64_t bytes = 1;
    for (const Area& area : signature_.areas) bytes += area.is_per_gang ? size_of(area) : 0;
    return std::min(count, kScratchBudget / bytes);
  }

  const KernelCode& code_;
  const Signature& signature_;
  Arguments arguments_;
  const Target& target_;
};

const void* value_for(const Slot& slot, Arguments arguments, const Geometry& geometry,
                      const LaunchResources& resources) {
  switch (slot.kind) {
    case Slot::Kind::Value: return arguments[slot.index].value.data();
    case Slot::Kind::Source: return &arguments[slot.index].source;
    case Slot::Kind::Result: return &arguments[slot.index].result;
    case Slot::Kind::ExtentBegin: return &arguments[slot.index].extent.begin;
    case Slot::Kind::ExtentEnd: return &arguments[slot.index].extent.end;
    case Slot::Kind::Derived: return &geometry.derived[slot.index];
    case Slot::Kind::Scratch: return &resources.scratch;
    case Slot::Kind::Ticket: return &resources.ticket;
    case Slot::Kind::Fault: return &resources.fault;
    case Slot::Kind::SampleBegin: return &resources.sample_begin;
    case Slot::Kind::SampleEnd: return &resources.sample_end;
  }
  return nullptr;
}

}  // namespace

Geometry geometry_of(const KernelCode& code, const ir::Schedule& schedule, Arguments arguments, const Target& target) {
  return Planner(code, arguments, target).plan(schedule);
}

// A parameter narrower than its value takes the low bytes, which come first on every host that CUDA supports.
void bind_parameters(const KernelCode& code, Arguments arguments, const Geometry& geometry,
                     const LaunchResources& resources, std::vector<void*>& parameters) {
  parameters.clear();
  for (const Slot& slot : code.signature->slots)
    parameters.push_back(const_cast<void*>(value_for(slot, arguments, geometry, resources)));
}

}  // namespace acctune::codegen
