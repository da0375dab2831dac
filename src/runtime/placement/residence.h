// Data that a placement plan keeps on the device between the constructs that map it.
//
// It is no part of the present table, so the program finds present just what it would without a plan. An entry only
// borrows the memory. What the program takes for the host's value of a byte lies on the host, on the device, or both.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <set>
#include <thread>

#include "analysis/host_flow/objects.h"
#include "runtime/data/present_table.h"
#include "runtime/data/section.h"
#include "runtime/observer.h"
#include "runtime/placement/range_set.h"

namespace acctune::runtime {

class Context;

/// The analysis' objects, one of which some data lies in.
using Owners = analysis::Objects;

/// What a plan knows of an item.
struct Kept {
  const Owners* owners = nullptr;  ///< Null unless it is to be kept.
  bool is_overwritten = false;     ///< The device needs none of its values.
};

struct Resident {
  HostRange host;
  MemoryPool::Block memory;
  DeviceAddress device = 0;
  const char* name = nullptr;
  Owners owners;
  RangeSet only_on_device;
  RangeSet only_on_host;
  int borrowers = 0;
  int shrunk_uploads = 0;     ///< Since the host last wrote it.
  int partial_downloads = 0;  ///< Since a kernel last wrote it.
  bool is_leaving = false;    ///< Its scope has closed, and it goes with its last borrower.

  DeviceAddress translate(HostAddress address) const { return device + (address - host.begin); }
};

/// All members need the context's lock.
class Residence {
 public:
  using Keeper = std::function<Kept(const Caller&, const Item&)>;

  explicit Residence(Context& context) : context_(context) {}

  /// The calling thread opens a scope. `on_unsettled` is called whenever `is_settled` may have stopped holding.
  void open(Keeper keeper, std::function<void()> on_unsettled, bool queues, bool replays);
  /// Brings home what may be `live`, or with null everything, and frees what is not borrowed.
  void close(const Caller& caller, const Owners* live = nullptr);
  /// Closes for good. Returns whether there was anything to give up.
  bool give_up(const Caller& caller, std::string_view reason);
  bool has_given_up() const { return has_given_up_; }
  bool queues_launches() const { return queues_; }
  /// At the start of each operation.
  void meet(const Caller& caller, const Queue& queue);

  Kept kept(const Caller& caller, const Item& item) const { return keeper_ ? keeper_(caller, item) : Kept(); }
  /// Null if it cannot be kept after all.
  Resident* find_room(const Caller& caller, HostRange range, const char* name, const Owners& owners);
  /// What the clauses of an entry that borrows come to.
  void copy_in(const Caller& caller, Entry& entry, HostRange range);
  /// Makes a copy that was put off. `touched` gives the bytes that the construct can reach, and is slow.
  void finish_copy_in(const Caller& caller, Entry& entry, const std::function<HostRange()>& touched);
  void copy_out(Entry& entry, HostRange range);
  void take_back(const Caller& caller, Entry& entry);
  /// Before a kernel that may write the entry, which need not borrow.
  void before_write(const Caller& caller, Entry& entry);
  /// Before a kernel that writes through pointers that it loads.
  void before_untracked_write(const Caller& caller);

  /// Does the work of memcpy, or with no source that of memset to 0. False unless all the bytes are kept already.
  bool overwrite(const Caller& caller, HostRange to, std::optional<HostAddress> from);

  /// Before the host, or a transfer of data that is not kept, uses these bytes.
  void before_use(const Caller& caller, HostRange range, bool writes);
  /// The same for any part of these objects.
  void before_use(const Caller& caller, const Owners& owners, bool writes);
  /// Whether the host may use any part of these objects with nothing done first. `frees`: it may also free them.
  bool is_settled(const Owners& owners, bool writes, bool frees) const;

 private:
  void move(const Caller& caller, const Resident& resident, HostRange range, Direction direction);
  void bring_home(const Caller& caller, Resident& resident, HostRange range);
  void free_if(const std::function<bool(const Resident&)>& test);
  Queue& queue();

  Context& context_;
  std::list<Resident> residents_;
  Keeper keeper_;
  std::function<void()> on_unsettled_;
  std::thread::id owner_;
  bool queues_ = false;
  bool has_given_up_ = false;
};

}  // namespace acctune::runtime
