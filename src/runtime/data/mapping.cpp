#include "runtime/data/mapping.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/data/attachments.h"
#include "runtime/data/presence.h"
#include "runtime/data/transfers.h"

namespace acctune::runtime {
namespace {

constexpr size_t kRowAlignment = 256;

bool has_flag(const Item& item, int flag) { return (item.flags & flag) != 0; }
bool copies_in(const Item& item) { return item.action == ACCTUNE_COPY || item.action == ACCTUNE_COPYIN; }
bool copies_out(const Item& item) {
  return (item.action == ACCTUNE_COPY || item.action == ACCTUNE_COPYOUT) && !has_flag(item, ACCTUNE_READ_ONLY);
}
bool is_pointer_action(const Item& item) { return item.action == ACCTUNE_ATTACH || item.action == ACCTUNE_DETACH; }

Claim claim_for(const Item& item) {
  if (is_pointer_action(item) || item.action == ACCTUNE_FIRSTPRIVATE) return {item};
  return {item, layout_of(item).range};
}

/// Whether the claim's rows are those packed in its entry, as far as the first row of each level shows.
bool is_packed(PresentTable& table, const Claim& claim) {
  if (claim.place.entry->rows.empty()) return false;
  Item item = claim.item;
  HostRange range = claim.range;
  while (has_rows(item) && range.bytes != 0) {
    item = row_item(item, range.begin);
    range = layout_of(item).range;
  }
  const Located row = table.find(range);
  return range.bytes == 0 || (row.is_whole && row.entry == claim.place.entry);
}

/// Appends a claim for each row that is not packed, for the claims from `first` on.
void add_row_claims(PresentTable& table, std::vector<Claim>& claims, size_t first) {
  for (const size_t end = claims.size(); first < end; ++first) {
    const Claim claim = claims[first];
    if (claim.place.entry == nullptr || !has_rows(claim.item) || is_packed(table, claim)) continue;
    claims[first].has_row_claims = true;
    for_each_row(claim.item, [&](const Item& row) { claims.push_back(claim_for(row)); });
  }
}

class Entering {
 public:
  Entering(Operation& operation, Holder holder) : operation_(operation), holder_(holder) {}

  void claim_all(std::span<Claim> claims) {
    std::vector<Claim*> absent;
    for (Claim& claim : claims) {
      if (claim.range.bytes != 0 && !claim_present(claim)) absent.push_back(&claim);
    }
    if (absent.size() > 1) cover_overlaps(absent);
    // Larger first, so that an item inside another of the same directive finds it present.
    std::ranges::sort(absent, std::greater(), [&](const Claim* claim) {
      return std::tuple(may_create(claim->item), claim->range.bytes, claims.data() - claim);
    });
    for (Claim* claim : absent) {
      claim_absent(*claim);
      Entry* entry = claim->place.entry;
      if (entry != nullptr && copies_out(claim->item) && claim->range == entry->host &&
          layout_of(claim->item).repeats.empty())
        entry->loan.is_copied_out = true;
    }
  }

 private:
  /// Items that overlap share one entry, so that a write through one name is seen through the other. Each is still
  /// copied as its own clause says.
  void cover_overlaps(std::vector<Claim*>& absent) {
    std::ranges::sort(absent, {}, [](const Claim* claim) { return claim->range.begin; });
    const auto overlap = [](const Claim* one, const Claim* next) { return one->range.overlaps(next->range); };
    if (std::ranges::adjacent_find(absent, overlap) == absent.end()) return;
    std::vector<const Claim*> group;
    HostRange range;
    for (const Claim* claim : absent) {
      if (!may_create(claim->item) || has_rows(claim->item)) continue;
      if (!claim->range.overlaps(range)) {
        cover(std::exchange(group, {}), range);
        range = claim->range;
      }
      range.bytes = std::max(range.end(), claim->range.end()) - range.begin;
      group.push_back(claim);
    }
    cover(group, range);
  }

  void cover(const std::vector<const Claim*>& group, const HostRange& range) {
    const auto any = [&](const auto& test) { return std::ranges::any_of(group, test); };
    if (group.empty() || any([&](const Claim* claim) { return claim->range == range; })) return;
    // What `enter data` maps can leave item by item, and only the last to leave an entry is copied out. Sections with
    // gaps, such as two rows of a Fortran array, share one all the same: each begins inside the other.
    if (!is_structured() && !any([](const Claim* claim) { return !layout_of(claim->item).repeats.empty(); })) return;
    Claim whole{bytes_item(ACCTUNE_CREATE, pointer_to(range.begin), range.bytes), range};
    whole.item.name = group.front()->item.name;
    Entry& entry = table_.insert(allocate(whole, nullptr));
    entry.joins_items = is_structured();
    operation_.log.allocated(whole.item, entry);
    if (any([](const Claim* claim) { return has_flag(claim->item, ACCTUNE_ZERO); })) zero(entry);
  }

  bool is_structured() const { return holder_ == Holder::DataRegion || holder_ == Holder::ComputeRegion; }

  /// Null unless a placement plan keeps the item on the device.
  const Owners* kept(const Item& item) const {
    if (!is_structured() || !operation_.queue.is_synchronous() || has_flag(item, ACCTUNE_ZERO)) return nullptr;
    const Owners* owners = residence_.kept(operation_.caller, item).owners;
    return owners != nullptr && !has_rows(item) && layout_of(item).repeats.empty() ? owners : nullptr;
  }

  bool may_create(const Item& item) const {
    if (holder_ == Holder::ComputeRegion && has_flag(item, ACCTUNE_SCALAR) && kept(item) == nullptr) return false;
    return item.action != ACCTUNE_PRESENT && item.action != ACCTUNE_NO_CREATE;
  }

  bool claim_present(Claim& claim) {
    claim.place = table_.find(claim.range);
    if (claim.place.entry == nullptr) return false;
    if (!claim.place.is_whole) check_part(claim);
    hold(claim);
    operation_.log.counted("present", claim.item, *claim.place.entry);
    return true;
  }

  /// A variable that no clause names may use the part of it that is present, but only one part can be reached.
  void check_part(const Claim& claim) {
    const Entry* next = table_.above(claim.place.entry->host.begin);
    const bool has_other_part = claim.place.rows == nullptr && next != nullptr && next->host.overlaps(claim.range) &&
                                (may_create(claim.item) || next->base == address_of(claim.item.base)) &&
                                next->device.begin != claim.place.device + (next->host.begin - claim.range.begin);
    if (!has_flag(claim.item, ACCTUNE_IMPLICIT) || has_other_part)
      fail_not_present(operation_, claim.item, claim.range);
  }

  void claim_absent(Claim& claim) {
    if (claim_present(claim)) {
      // Another clause of this directive made the entry, so it is as new to this one.
      if (claim.place.is_whole && copies_in(claim.item) && !is_whole_copy_[claim.place.entry]) {
        copy_in(claim);
        note_sender(*claim.place.entry);
      }
    } else if (may_create(claim.item)) {
      create(claim);
    } else if (claim.item.action == ACCTUNE_PRESENT) {
      fail_not_present(operation_, claim.item, claim.range);
    }
  }

  void hold(const Claim& claim) const {
    Entry& entry = *claim.place.entry;
    if (holder_ == Holder::Program) {
      entry.is_permanent = true;
    } else if (holder_ != Holder::EnterData) {
      ++entry.structured;
    } else {
      ++(claim.place.rows != nullptr ? entry.dynamic_on_rows : entry.dynamic);
    }
  }

  void create(Claim& claim) {
    const Item& item = claim.item;
    Entry& entry = table_.insert(allocate(claim, kept(item)));
    claim.place = {&entry, entry.device.begin, true};
    hold(claim);
    operation_.log.allocated(item, entry);
    if (has_flag(item, ACCTUNE_ZERO)) zero(entry);
    if (!entry.rows.empty()) {
      upload_packed(operation_, item, entry, copies_in(item));
    } else if (entry.loan.resident != nullptr && residence_.kept(operation_.caller, item).is_overwritten) {
      entry.note_write();
    } else if (copies_in(item) && entry.loan.resident != nullptr && holder_ == Holder::ComputeRegion &&
               !has_flag(item, ACCTUNE_SCALAR)) {
      entry.loan.is_copy_in_due = true;
      entry.note_write();
    } else if (copies_in(item)) {
      copy_in(claim);
    }
    if (copies_in(item)) note_sender(entry);
    is_whole_copy_[&entry] = copies_in(item) && layout_of(item).repeats.empty();
  }

  void zero(Entry& entry) {
    operation_.use(entry);
    operation_.queue.stream().fill(entry.device.begin, 0, Bytes(entry.device.end - entry.device.begin));
    entry.note_write();
  }

  void note_sender(Entry& entry) const {
    entry.sender = &operation_.queue;
    entry.sent_at = operation_.queue.position();
  }

  /// With `owners`, the memory is borrowed from the placement plan if that has room.
  Entry allocate(const Claim& claim, const Owners* owners) {
    Entry entry{.host = claim.range,
                .name = claim.item.name,
                .base = address_of(claim.item.base),
                .mapped_by = operation_.caller};
    if (Resident* resident =
            owners != nullptr ? residence_.find_room(operation_.caller, claim.range, entry.name, *owners) : nullptr) {
      ++resident->borrowers;
      entry.loan = {resident, claim.range};
      entry.device = {resident->translate(claim.range.begin), resident->translate(claim.range.end())};
      return entry;
    }
    if (has_rows(claim.item)) entry.rows = collect_rows(claim.item);
    if (std::ranges::any_of(entry.rows, [&](const PackedRows& rows) { return table_.overlaps(rows); }))
      entry.rows.clear();

    // A section may begin at any member of a record, and those after it must stay aligned.
    const size_t skew = claim.range.begin % kPointerBytes;
    size_t size = skew + claim.range.bytes;
    for (PackedRows& rows : entry.rows) {
      rows.device = round_up(size, kRowAlignment);
      size = rows.device + rows.bytes();
    }
    try {
      entry.memory = operation_.context.allocate(Bytes(size));
    } catch (const OutOfMemory& error) {
      fail_out_of_memory(operation_, claim.item, error);
    }
    entry.device = {entry.memory.address() + skew, entry.memory.address() + size};
    for (PackedRows& rows : entry.rows) rows.device += entry.memory.address();
    return entry;
  }

  void copy_in(const Claim& claim) {
    if (!has_rows(claim.item) || is_packed(table_, claim)) {
      transfer(operation_, claim.item, claim.place, Direction::ToDevice);
    } else {
      // The rows follow with their own claims. This gives the table its null pointers.
      Item pointers = bytes_item(ACCTUNE_COPYIN, pointer_to(claim.range.begin), claim.range.bytes);
      pointers.name = claim.item.name;
      transfer(operation_, pointers, claim.place, Direction::ToDevice);
    }
  }

  Operation& operation_;
  PresentTable& table_ = operation_.context.table;
  Residence& residence_ = operation_.context.residence;
  Holder holder_;
  std::map<const Entry*, bool> is_whole_copy_;
};

void attach_pointers(Operation& operation, std::span<Claim> claims) {
  Attacher attacher(operation);
  for (Claim& claim : claims) {
    const Item& item = claim.item;
    if (item.pointer == nullptr || item.action == ACCTUNE_FIRSTPRIVATE) continue;
    const HostAddress target = is_pointer_action(item) ? pointer_at(address_of(item.pointer)) : claim.range.begin;
    claim.is_attached = attacher.attach(item, target);
  }
  attacher.flush();
}

void copy_out(Operation& operation, std::span<const Claim> claims) {
  std::map<const Entry*, HostRange> copied;
  for (const Claim& claim : claims) {
    Entry* entry = claim.place.entry;
    if (entry != nullptr && copies_out(claim.item)) warn_if_held_by_overlap(operation, claim.item, *entry);
    if (entry == nullptr || entry->is_referenced()) continue;
    operation.await_users(*entry);
    if (!copies_out(claim.item) || !claim.place.is_whole || claim.has_row_claims) continue;
    if (std::exchange(copied[entry], claim.range) == claim.range && !has_rows(claim.item)) continue;
    warn_if_undefined(operation, claim.item, *entry);
    transfer(operation, claim.item, claim.place, Direction::ToHost);
  }
}

/// The second half of leaving, once the counts are down.
void release(Operation& operation, std::span<Claim> claims) {
  copy_out(operation, claims);

  Attacher attacher(operation);
  for (const Claim& claim : claims) {
    if (claim.is_attached) attacher.detach(claim.item);
  }
  attacher.flush();

  std::map<Entry*, const Item*> unreferenced;
  for (const Claim& claim : claims) {
    if (claim.place.entry == nullptr) continue;
    if (claim.place.entry->is_referenced()) {
      operation.log.counted("release", claim.item, *claim.place.entry);
    } else if (unreferenced.emplace(claim.place.entry, &claim.item).second) {
      operation.log.freed(claim.item, *claim.place.entry);
    }
  }
  for (const auto& [entry, item] : unreferenced) {
    if (entry->loan.resident != nullptr) operation.context.residence.take_back(operation.caller, *entry);
    MemoryPool::Block memory = operation.context.table.remove(*entry).memory;
    if (memory.address() != 0) operation.queue.retire(std::move(memory));
  }
}

/// A single row of a packed section stays until the whole goes, but is copied out as if it went now.
void drop_row(Operation& operation, const Claim& claim) {
  Entry& entry = *claim.place.entry;
  if (entry.dynamic_on_rows > 0) {
    --entry.dynamic_on_rows;
    if (!has_flag(claim.item, ACCTUNE_FINALIZE)) return;
  }
  const bool is_last = entry.structured == 0 && (entry.dynamic == 1 || has_flag(claim.item, ACCTUNE_FINALIZE));
  if (is_last && copies_out(claim.item)) transfer(operation, claim.item, claim.place, Direction::ToHost);
}

void drop_dynamic(Operation& operation, Claim& claim) {
  claim.is_attached = claim.item.pointer != nullptr;
  if (claim.range.bytes == 0) return;
  claim.place = operation.context.table.find(claim.range);
  Entry* entry = claim.place.entry;
  if (entry == nullptr) return;
  if (!claim.place.is_whole) fail_not_present(operation, claim.item, claim.range);
  if (claim.place.rows != nullptr) {
    drop_row(operation, claim);
  } else {
    entry->dynamic = has_flag(claim.item, ACCTUNE_FINALIZE) ? 0 : std::max(entry->dynamic - 1, 0);
  }
}

/// Calls `act` with the items' claims, then with those of their unpacked rows, and so on down.
std::vector<Claim> by_levels(PresentTable& table, std::span<const Item> items, const auto& act) {
  std::vector<Claim> claims;
  claims.reserve(items.size());
  for (const Item& item : items) claims.push_back(claim_for(item));
  for (size_t first = 0; first < claims.size();) {
    const size_t end = claims.size();
    act(std::span(claims).subspan(first));
    add_row_claims(table, claims, first);
    first = end;
  }
  return claims;
}

}  // namespace

std::vector<Claim> enter(Operation& operation, std::span<const Item> items, Holder holder) {
  if (operation.context.planner.is_checked()) check_sections(operation, items);
  Entering entering(operation, holder);
  auto claims = by_levels(operation.context.table, items, [&](std::span<Claim> level) { entering.claim_all(level); });
  attach_pointers(operation, claims);
  return claims;
}

void leave(Operation& operation, std::span<Claim> claims) {
  for (const Claim& claim : claims) {
    if (claim.place.entry != nullptr) --claim.place.entry->structured;
  }
  release(operation, claims);
}

void exit_data(Operation& operation, std::span<const Item> items) {
  if (operation.context.planner.is_checked()) check_sections(operation, items);
  auto claims = by_levels(operation.context.table, items, [&](std::span<Claim> level) {
    for (Claim& claim : level) drop_dynamic(operation, claim);
  });
  release(operation, claims);
}

void forget(Operation& operation, const HostRange& range) {
  std::vector<Item> items;
  const std::map<HostAddress, Entry>& entries = operation.context.table.entries();
  for (auto next = entries.lower_bound(range.begin); next != entries.end() && next->second.host.end() <= range.end();
       ++next) {
    const Entry& entry = next->second;
    items.push_back(bytes_item(ACCTUNE_DELETE, pointer_to(entry.host.begin), entry.host.bytes, ACCTUNE_FINALIZE));
    items.back().name = entry.name;
  }
  exit_data(operation, items);
}

void update(Operation& operation, std::span<const Item> items) {
  if (operation.context.planner.is_checked()) check_sections(operation, items);
  for (const Item& item : items) {
    const HostRange range = layout_of(item).range;
    if (range.bytes == 0) continue;
    const Located place = operation.context.table.find(range);
    if (place.entry == nullptr && has_flag(item, ACCTUNE_IF_PRESENT)) continue;
    // The rows of an item may be present without their table.
    if (!place.is_whole && !has_rows(item)) fail_not_present(operation, item, range);
    if (item.action == ACCTUNE_UPDATE_DEVICE) {
      transfer(operation, item, place, Direction::ToDevice);
    } else if (!has_flag(item, ACCTUNE_READ_ONLY)) {
      if (place.entry != nullptr) warn_if_undefined(operation, item, *place.entry);
      transfer(operation, item, place, Direction::ToHost);
    }
  }
}

}  // namespace acctune::runtime
