#include "runtime/launch/binding.h"

#include <algorithm>
#include <cstring>

#include "runtime/data/presence.h"
#include "runtime/data/transfers.h"
#include "runtime/diagnostics/trace.h"

namespace acctune::runtime {

using codegen::Origin;
using ir::Passing;

Binding::Binding(Operation& operation, const Region& region, std::span<const Item> items, const acctune_argument* given)
    : operation_(operation),
      region_(region),
      items_(items),
      claims_(enter(operation, items, Holder::ComputeRegion)),
      arguments_(parameters_.size()),
      entries_(parameters_.size()) {
  const size_t host_count = region.live_after.size();
  // Scalars come first, since implied sections and temporaries depend on them.
  for (size_t index = 0; index < host_count; ++index) {
    const HostAddress address = address_of(given[index].address);
    if (parameters_[index].passing == Passing::SharedScalar) bind_shared_scalar(index, address);
    if (parameters_[index].passing == Passing::Value) {
      std::memcpy(arguments_[index].value.data(), pointer_to(address), ir::size_of(parameters_[index].type));
    }
  }
  for (size_t index = 0; index < host_count; ++index) {
    const Passing passing = parameters_[index].passing;
    if (passing == Passing::Array) bind_array(index, given[index]);
    if (passing == Passing::DevicePointer) bind_device_pointer(index, address_of(given[index].address));
    if (passing == Passing::PrivateCopy) bind_private_copy(index, given[index]);
  }
  if (!implied_.empty()) map_implied(given);
  check_aliases(given);
  for (size_t index = host_count; index < parameters_.size(); ++index) {
    if (parameters_[index].origin == Origin::Global) bind_global(index);
    if (parameters_[index].origin == Origin::Temporary) bind_temporary(index);
  }
  for (const Claim& claim : claims_) {
    Entry* entry = claim.place.entry;
    if (entry == nullptr || !entry->loan.is_copy_in_due) continue;
    operation.context.residence.finish_copy_in(operation.caller, *entry, [&] { return touched_part(*entry); });
  }
}

HostRange Binding::touched_part(const Entry& entry) const {
  if (std::ranges::any_of(region_.outline.kernels, &codegen::Kernel::follows_loaded_pointers)) return entry.host;
  HostAddress begin = entry.host.end();
  HostAddress end = entry.host.begin;
  for (size_t index = 0; index < parameters_.size(); ++index) {
    // A subscript might depend on an integer whose value only the device has.
    if (arguments_[index].source != 0 && ir::is_integer(parameters_[index].type)) return entry.host;
    if (entries_[index] != &entry || !parameters_[index].used) continue;
    const auto section = parameters_[index].passing == Passing::Array
                             ? codegen::implied_section(region_.outline, index, arguments_)
                             : std::nullopt;
    if (!section || section->rows) return entry.host;
    const HostAddress pointer = entry.host.begin + (arguments_[index].get<DeviceAddress>() - entry.device.begin);
    begin = std::min(begin, pointer + section->bytes.begin);
    end = std::max(end, pointer + section->bytes.end);
  }
  return begin < end ? HostRange{begin, end - begin} : entry.host;
}

Item Binding::item_for(size_t parameter, int action, const HostRange& range) const {
  Item item = bytes_item(action, pointer_to(range.begin), range.bytes, ACCTUNE_IMPLICIT);
  item.name = parameters_[parameter].name.c_str();
  return item;
}

void Binding::bind_shared_scalar(size_t parameter, HostAddress address) {
  const HostRange range{address, static_cast<size_t>(ir::size_of(parameters_[parameter].type))};
  const Located place = table_.find(range);
  if (!place.is_whole) {
    bind_absent_scalar(parameter, range);
    return;
  }
  entries_[parameter] = place.entry;
  arguments_[parameter].source = arguments_[parameter].result = place.device;
  operation_.use(*place.entry);
  if (parameters_[parameter].deciding) fetch(parameter);
}

/// The value travels in the launch itself, and a result comes back through mapped memory: so neither costs a copy.
void Binding::bind_absent_scalar(size_t parameter, const HostRange& range) {
  const auto named = std::ranges::find_if(items_, [&](const Item& item) {
    return address_of(item.base) == range.begin && (item.flags & ACCTUNE_SCALAR) != 0;
  });
  const Item item = named != items_.end() ? *named : item_for(parameter, ACCTUNE_COPY, range);
  const bool is_named_output = std::ranges::any_of(items_, [&](const Item& other) {
    return other.base == item.base && (other.action == ACCTUNE_COPY || other.action == ACCTUNE_COPYOUT);
  });
  const bool comes_back = (is_named_output || item.action == ACCTUNE_COPY || item.action == ACCTUNE_NO_CREATE) &&
                          (item.flags & ACCTUNE_READ_ONLY) == 0 && region_.live_after[parameter];

  codegen::Argument& argument = arguments_[parameter];
  operation_.context.residence.before_use(operation_.caller, range, comes_back);
  operation_.context.queues.settle(range);
  if ((item.flags & ACCTUNE_ZERO) == 0) std::memcpy(argument.value.data(), pointer_to(range.begin), range.bytes);

  const bool is_on_device = parameters_[parameter].needs_device_cell;
  if (!parameters_[parameter].written && !is_on_device && (item.flags & ACCTUNE_ZERO) == 0) return;
  const Bytes size(range.bytes);
  MemoryPool::Block cell = is_on_device ? operation_.context.allocate(size) : operation_.context.allocate_mapped(size);
  argument.result = cell.address();
  if (is_on_device) {
    argument.source = cell.address();
    operation_.queue.stream().upload(cell.address(), argument.value.data(), size);
  } else {
    std::memcpy(pointer_to(cell.address()), argument.value.data(), range.bytes);
  }
  results_.push_back(
      {std::move(cell), comes_back ? range : HostRange(), is_on_device, (item.flags & ACCTUNE_IMPLICIT) != 0});
}

void Binding::fetch(size_t parameter) {
  codegen::Argument& argument = arguments_[parameter];
  const Bytes size(ir::size_of(parameters_[parameter].type));
  Entry* entry = entries_[parameter];
  if (entry != nullptr)
    operation_.context.residence.finish_copy_in(operation_.caller, *entry, [&] { return entry->host; });
  const bool can_mirror = entry != nullptr && !entry->is_exposed && entry->host.bytes == size.count();
  if (can_mirror && entry->mirror) {
    argument.value = *entry->mirror;
    return;
  }
  operation_.queue.stream().download(argument.value.data(), argument.source, size);
  operation_.queue.wait();
  if (can_mirror) entry->mirror = argument.value;
}

void Binding::point(size_t parameter, HostAddress pointer, HostAddress anchor, const Located& place) {
  codegen::Argument& argument = arguments_[parameter];
  Entry& entry = *place.entry;
  argument.set(place.device + (pointer - anchor));
  argument.extent = entry.device;
  argument.holds_rows = place.is_row_table() && entry.has_distinct_rows();
  entries_[parameter] = &entry;
  operation_.use(entry);
  // A kernel that has a scalar's address could keep it.
  if (entry.host.bytes <= sizeof(ScalarBytes)) entry.is_exposed = true;
}

void Binding::bind_array(size_t parameter, const acctune_argument& given) {
  const HostAddress pointer = address_of(given.address);
  arguments_[parameter].set(pointer);
  if (given.item >= 0) {
    const Claim& claim = claims_[given.item];
    const Located place = claim.range.bytes != 0 ? claim.place : table_.find({claim.range.begin, 0});
    if (place.entry != nullptr) point(parameter, pointer, claim.range.begin, place);
    if (place.entry != nullptr || claim.item.action != ACCTUNE_ATTACH) return;
  }
  if (pointer == 0 || !parameters_[parameter].used || bind_unnamed(parameter, given)) return;
  if (operation_.context.device->holds(pointer_to(pointer))) {
    bind_device_pointer(parameter, pointer);
    return;
  }

  const auto section = codegen::implied_section(region_.outline, parameter, arguments_);
  if (section && section->bytes.begin >= section->bytes.end) return;
  if (!section || given.must_be_present != 0) fail_unnamed(parameter, pointer, section.has_value());
  const auto [begin, end] = section->bytes;
  implied_.push_back({parameter, {pointer + begin, static_cast<size_t>(end - begin)}, *section});
}

/// Finds the present data of a pointer that no clause of this construct names.
bool Binding::bind_unnamed(size_t parameter, const acctune_argument& given) {
  const HostAddress pointer = address_of(given.address);
  const auto try_range = [&](const HostRange& range) {
    const Located place = table_.find(range);
    if (place.entry != nullptr) point(parameter, pointer, range.begin, place);
    return place.entry != nullptr;
  };
  if (given.inside != nullptr && try_range({address_of(given.inside), 0})) return true;

  // A section such as a[10:n] does not hold the address in the pointer, and several such may be present.
  const Entry* later = table_.above(pointer);
  if (later == nullptr || later->base != pointer) {
    if (try_range({pointer, 0})) return true;
    later = nullptr;
  }
  if (const auto section = codegen::implied_section(region_.outline, parameter, arguments_)) {
    const auto [begin, end] = section->bytes;
    if (begin < end && try_range({pointer + begin, static_cast<size_t>(end - begin)})) return true;
  }
  return later != nullptr && (try_range({pointer, 0}) || try_range(later->host));
}

void Binding::map_implied(const acctune_argument* given) {
  std::ranges::sort(implied_, {}, [](const Implied& implied) { return implied.range.begin; });
  implied_dimensions_.reserve(implied_.size());
  std::vector<Item> items;
  std::vector<size_t> item_of;
  HostRange last;
  for (const auto& [parameter, range, section] : implied_) {
    // Pointers into one array must share one copy of it.
    if (items.empty() || section.rows || has_rows(items.back()) || !last.overlaps(range)) {
      items.push_back(item_for(parameter, ACCTUNE_COPYIN, range));
      last = range;
    } else {
      last.bytes = std::max(last.end(), range.end()) - last.begin;
      items.back().element_bytes = static_cast<long>(last.bytes);
    }
    Item& item = items.back();
    if (section.written) item.action = ACCTUNE_COPY;
    if (section.rows) {
      const acctune_dimension table{0, static_cast<long>(range.bytes / kPointerBytes), kPointerBytes, 0};
      const acctune_dimension row{section.rows->begin, std::max<long>(section.rows->end - section.rows->begin, 0), 1,
                                  1};
      item.element_bytes = 1;
      item.rank = 2;
      item.dimensions = implied_dimensions_.emplace_back(std::array{table, row}).data();
    }
    item_of.push_back(items.size() - 1);
  }
  const std::vector<Claim> claims = enter(operation_, items, Holder::ComputeRegion);
  for (size_t index = 0; index < implied_.size(); ++index) {
    const size_t parameter = implied_[index].parameter;
    const Claim& claim = claims[item_of[index]];
    point(parameter, address_of(given[parameter].address), claim.range.begin, claim.place);
  }
  claims_.insert(claims_.end(), claims.begin(), claims.end());
}

void Binding::bind_device_pointer(size_t parameter, DeviceAddress address) {
  arguments_[parameter].set(address);
  arguments_[parameter].extent = operation_.context.extent_around(address);
  if (Entry* entry = table_.find_device(address)) {
    entry->expose();
    operation_.use(*entry);
    arguments_[parameter].holds_rows = address < entry->device.begin + entry->host.bytes && entry->has_distinct_rows();
  }
}

void Binding::bind_private_copy(size_t parameter, const acctune_argument& given) {
  const Item& item = items_[given.item];
  if (has_rows(item)) {
    throw UserError(fmt::format("the firstprivate section {} goes through pointers", describe(item)),
                    "Use copyin if the region only reads it.");
  }
  const HostRange range = layout_of(item).range;
  const size_t skew = range.begin % kPointerBytes;
  const DeviceAddress copy =
      borrowed_.emplace_back(operation_.context.allocate(Bytes(skew + range.bytes))).address() + skew;
  transfer_bytes(operation_, item, copy, Direction::ToDevice);
  arguments_[parameter].set(copy + (address_of(given.address) - range.begin));
  arguments_[parameter].extent = {copy, copy + range.bytes};
}

void Binding::bind_global(size_t parameter) {
  const acctune_global& global = *region_.globals[parameter];
  const HostRange range{address_of(global.address), static_cast<size_t>(global.bytes)};
  Item item = item_for(parameter, ACCTUNE_COPYIN, range);
  item.name = global.name;
  Located place = table_.find(range);
  if (place.entry == nullptr) {
    if (global.is_constant == 0 || range.bytes == 0) {
      fail_not_present(operation_, item, range,
                       fmt::format("A routine that the region calls uses it. Add '{1} declare create({0})' "
                                   "after its definition, and 'update device({0})' when it changes.",
                                   global.name, region_.language == ir::Language::Fortran ? "!$acc" : "#pragma acc"));
    }
    place = enter(operation_, {&item, 1}, Holder::Program).front().place;
    operation_.queue.wait();  // Other queues will take it to be there.
  }
  // A pointer under `declare deviceptr` is constant only to the device: the host may give it a new value.
  if (global.is_constant != 0 && range.bytes == kPointerBytes && place.entry->host == range) {
    ScalarBytes value{};
    std::memcpy(value.data(), pointer_to(range.begin), range.bytes);
    if (place.entry->mirror != value) transfer(operation_, item, place, Direction::ToDevice);
    place.entry->mirror = value;
  }
  point(parameter, range.begin, range.begin, place);
}

void Binding::bind_temporary(size_t parameter) {
  const Bytes size = codegen::temporary_bytes(region_.outline, parameter, arguments_);
  const DeviceAddress address = borrowed_.emplace_back(operation_.context.allocate(size)).address();
  codegen::Argument& argument = arguments_[parameter];
  if (parameters_[parameter].passing == Passing::SharedScalar) {
    argument.source = argument.result = address;
  } else {
    argument.set(address);
    argument.extent = {address, address + size.count()};
  }
}

std::string Binding::describe_entries() const {
  std::string text;
  for (size_t index = 0; index < parameters_.size(); ++index) {
    if (entries_[index] == nullptr) continue;
    text += fmt::format("\n      argument '{}' is in {}", parameters_[index].name, describe(*entries_[index]));
  }
  return text;
}

void Binding::prepare(size_t kernel_index) {
  const codegen::Kernel& kernel = region_.outline.kernels[kernel_index];
  Residence& residence = operation_.context.residence;
  const auto may_write = [&](size_t parameter) {
    return kernel.uses[parameter].written ||
           (kernel.writes_untracked_memory && parameters_[parameter].passing == Passing::Array);
  };
  for (size_t index = 0; index < parameters_.size(); ++index) {
    if (kernel.uses[index].deciding && parameters_[index].written && arguments_[index].source != 0) fetch(index);
    Entry* entry = entries_[index];
    const auto& read = region_.first_reads[kernel_index][index];
    if (entry == nullptr || entry->is_defined || !read) continue;
    bool is_written_otherwise = kernel.writes_untracked_memory;
    for (size_t other = 0; other < parameters_.size(); ++other) {
      is_written_otherwise = is_written_otherwise || (other != index && entries_[other] == entry && may_write(other));
    }
    if (is_written_otherwise) continue;
    warn_once(*read, fmt::format("'{}' is read on the device before anything has written it", parameters_[index].name),
              fmt::format("The copyout or create at {} does not copy the host's values in. Use copy or copyin.",
                          to_string(entry->mapped_by)));
  }
  for (size_t index = 0; index < parameters_.size(); ++index) {
    if (entries_[index] == nullptr || !may_write(index)) continue;
    entries_[index]->note_write();
    residence.before_write(operation_.caller, *entries_[index]);
  }
  if (kernel.writes_untracked_memory) residence.before_untracked_write(operation_.caller);
}

bool Binding::is_hidden_from_host() const {
  for (size_t index = 0; index < region_.live_after.size(); ++index) {
    const Passing passing = parameters_[index].passing;
    if (!parameters_[index].used || (passing != Passing::Array && passing != Passing::DevicePointer)) continue;
    const Entry* entry = entries_[index];
    if (entry == nullptr || (entry->memory.address() == 0 && entry->loan.resident == nullptr)) return false;
  }
  return std::ranges::none_of(region_.outline.kernels, &codegen::Kernel::prints);
}

void Binding::finish() {
  Queue& queue = operation_.queue;
  // A kernels construct copies back every scalar that it assigns, so a program may well let one go out of scope
  // before it waits.
  bool must_wait = false;
  for (Result& result : results_) {
    const bool is_unasked = result.is_implicit && region_.construct == ir::Construct::Kernels;
    must_wait =
        must_wait || (result.destination.bytes != 0 && !queue.is_synchronous() && (is_unasked || !queue.can_defer()));
    if (result.is_on_device && result.destination.bytes != 0)
      download(operation_, result.destination, result.cell.address());
    queue.retire(std::move(result.cell), result.is_on_device ? HostRange() : result.destination);
  }
  for (MemoryPool::Block& block : borrowed_) queue.retire(std::move(block));
  leave(operation_, claims_);
  if (must_wait) queue.wait();
}

}  // namespace acctune::runtime
