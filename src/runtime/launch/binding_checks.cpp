// The mistakes that only the arguments of a launch can show.
#include <algorithm>

#include <fmt/ranges.h>

#include "runtime/data/presence.h"
#include "runtime/diagnostics/faults.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/launch/binding.h"

namespace acctune::runtime {

using ir::Passing;

namespace {

/// A record that is mapped under the parameter's own name is no pointer.
std::string member_name(ir::Language language, const std::string& record, const Entry& entry,
                        const std::string& member) {
  if (language == ir::Language::Fortran) return record + '%' + member;
  return record + (entry.name != nullptr && entry.name == record ? "." : "->") + member;
}

}  // namespace

std::string Binding::clause_for(const std::string& name) const {
  return fmt::format("copy({}{})", name, region_.language == ir::Language::Fortran ? "(1:LENGTH)" : "[0:LENGTH]");
}

void Binding::fail_unnamed(size_t parameter, HostAddress pointer, bool has_section) const {
  const std::string& name = parameters_[parameter].name;
  std::string reason =
      has_section ? "The construct has default(present)." : "Its subscripts do not show which part the region uses.";
  std::vector<std::string> clauses;
  for (const codegen::FollowedMember& member : codegen::followed_members(region_.outline, parameter, arguments_)) {
    if (!has_section) reason = "The region follows a pointer in it, whose data is not copied unless a clause names it.";
    clauses.push_back(clause_for(name + (region_.language == ir::Language::Fortran ? "%" : "->") + member.name));
  }
  if (clauses.empty()) clauses.push_back(clause_for(name));
  fail_not_present(operation_, item_for(parameter, ACCTUNE_PRESENT, {}), {pointer, 0},
                   fmt::format("{} Add a clause such as {}, or map it first.", reason, fmt::join(clauses, " ")));
}

void Binding::check_reach() const {
  // Under a loop that the host runs, the cost would grow with its trip count.
  if (std::ranges::any_of(region_.outline.steps, [](const codegen::Step& step) { return step.loop.has_value(); }))
    return;
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const Entry* entry = entries_[index];
    if (entry == nullptr || parameters_[index].passing != Passing::Array) continue;
    const auto section = codegen::implied_section(region_.outline, index, arguments_);
    if (!section || section->rows || section->bytes.begin >= section->bytes.end) continue;
    const auto pointer = arguments_[index].get<DeviceAddress>();
    const auto first = static_cast<std::int64_t>(entry->device.begin - pointer);
    const auto end = static_cast<std::int64_t>(entry->device.end - pointer);
    if (section->bytes.begin >= first && section->bytes.end <= end) continue;
    warn_once(operation_.caller.position(),
              fmt::format("the subscripts of '{}' reach outside the part that is present", parameters_[index].name),
              fmt::format("They span {}. The device has {}, mapped at {}.{}",
                          describe_part(region_, index, items_, section->bytes),
                          describe_part(region_, index, items_, {first, end}), to_string(entry->mapped_by),
                          operation_.context.planner.is_checked() ? "" : " ACCTUNE_CHECK=1 finds the access."));
  }
}

void Binding::fence_null_arrays() {
  // An empty extent would stand for an unknown one. No subscript leads from null to this one.
  constexpr codegen::Extent kNoData{~DeviceAddress{0} / 2 - 1, ~DeviceAddress{0} / 2};
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const Passing passing = parameters_[index].passing;
    if ((passing == Passing::Array || passing == Passing::DevicePointer) && arguments_[index].get<DeviceAddress>() == 0)
      arguments_[index].extent = kNoData;
  }
}

void Binding::check_members() const {
  Device& device = *operation_.context.device;
  for (size_t index = 0; index < parameters_.size(); ++index) {
    const Entry* entry = entries_[index];
    if (entry == nullptr || parameters_[index].passing != Passing::Array || !entry->rows.empty()) continue;
    for (const codegen::FollowedMember& member : codegen::followed_members(region_.outline, index, arguments_)) {
      const DeviceAddress cell = arguments_[index].get<DeviceAddress>() + member.offset;
      const HostAddress original = entry->host.begin + (cell - entry->device.begin);
      if (!member.is_sure || !entry->host.contains({original, kPointerBytes}) || entry->attachments.contains(original))
        continue;
      // The program may have written a device address there itself.
      HostAddress held = 0;
      operation_.queue.stream().download(&held, cell, Bytes(kPointerBytes));
      operation_.queue.wait();
      if (held == 0 || held != pointer_at(original) || device.holds(pointer_to(held)) ||
          device.is_pinned(pointer_to(held)))
        continue;
      const std::string name = member_name(region_.language, parameters_[index].name, *entry, member.name);
      const std::string message =
          fmt::format("'{}' holds a host address on the device, where the region follows it", name);
      const std::string advice =
          table_.find({held, 0}).entry != nullptr
              ? fmt::format("Its data is present, but came before its record. Add attach({}).", name)
              : fmt::format("Add a clause such as {} to the construct at {}.", clause_for(name),
                            to_string(operation_.caller));
      if (!device.info().reaches_host_memory) throw UserError(member.position, message, advice);
      warn_once(member.position, message, advice + " Most GPUs cannot run it as it is.");
    }
  }
}

bool Binding::may_reach(size_t array, HostAddress pointer, const HostRange& scalar) const {
  const auto section = codegen::implied_section(region_.outline, array, arguments_);
  if (!section) return pointer == scalar.begin;
  return HostRange{pointer + section->bytes.begin, static_cast<size_t>(section->bytes.end - section->bytes.begin)}
      .overlaps(scalar);
}

void Binding::check_aliases(const acctune_argument* given) const {
  const ir::Region& region = region_.outline.kernels.front().region;
  for (size_t scalar = 0; scalar < region_.live_after.size(); ++scalar) {
    if (parameters_[scalar].passing != Passing::SharedScalar) continue;
    const HostRange bytes{address_of(given[scalar].address),
                          static_cast<size_t>(ir::size_of(parameters_[scalar].type))};
    for (size_t array = 0; array < region_.live_after.size(); ++array) {
      const Entry* entry = entries_[array];
      if (parameters_[array].passing != Passing::Array || entry == nullptr || !entry->host.contains(bytes) ||
          (entry->host != bytes && region.code[region.parameters[array].variable].element != parameters_[scalar].type))
        continue;
      const auto collide = [&](const auto& one, const auto& other) {
        return one.used && other.used && (one.written || other.written);
      };
      // From one kernel to the next, a scalar that is present passes through memory.
      const bool is_stale = entries_[scalar] == nullptr
                                ? collide(parameters_[scalar], parameters_[array])
                                : std::ranges::any_of(region_.outline.kernels, [&](const codegen::Kernel& kernel) {
                                    return collide(kernel.uses[scalar], kernel.uses[array]);
                                  });
      if (!is_stale || !may_reach(array, address_of(given[array].address), bytes)) continue;
      throw UserError(operation_.caller.position(),
                      fmt::format("the region uses '{}' both by its name and through '{}', and changes it",
                                  parameters_[scalar].name, parameters_[array].name),
                      "A kernel keeps a scalar in a register, so one name would not see a change made through the "
                      "other.\n  Use just one of them in the region.");
    }
  }
}

}  // namespace acctune::runtime
