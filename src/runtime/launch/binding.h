#pragma once

#include <span>
#include <vector>

#include "runtime/data/mapping.h"
#include "runtime/launch/registry.h"

namespace acctune::runtime {

/// One execution of a compute construct's data clauses, and the arguments that they give its kernels.
class Binding {
 public:
  /// Enters the data clauses, and maps what the subscripts imply of pointers that have none.
  Binding(Operation& operation, const Region& region, std::span<const Item> items, const acctune_argument* given);

  std::span<codegen::Argument> arguments() { return arguments_; }
  std::span<const Item> items() const { return items_; }
  /// A line for each argument that leads into present data.
  std::string describe_entries() const;

  /// Warns of each array whose subscripts lead out of the part that is present. This costs as much as many launches.
  void check_reach() const;
  /// Fails, or where the device can use it warns, if the region follows a host address that was left in a record.
  /// This is as slow.
  void check_members() const;
  /// Makes checked kernels report any access through a null pointer, such as an array that is not allocated.
  void fence_null_arrays();

  /// Before a launch: fetches deciding scalars that earlier kernels may have written, warns of reads of undefined
  /// data, and records what this kernel writes.
  void prepare(size_t kernel);

  /// Whether its kernels print nothing, and reach no memory that the host might reach too.
  bool is_hidden_from_host() const;

  /// After the last launch: sends scalars home and leaves the data clauses.
  void finish();

 private:
  /// A scalar that is not present, and that kernels write.
  struct Result {
    MemoryPool::Block cell;
    HostRange destination;  ///< Empty if the host does not want it.
    bool is_on_device = false;
    bool is_implicit = false;
  };
  /// A section that no clause names.
  struct Implied {
    size_t parameter = 0;
    HostRange range;
    codegen::ImpliedSection section;
  };

  // binding_checks.cpp
  /// Fails if a pointer leads to a scalar that the kernels keep in a register, and one of the two is written.
  void check_aliases(const acctune_argument* given) const;
  bool may_reach(size_t array, HostAddress pointer, const HostRange& scalar) const;
  [[noreturn]] void fail_unnamed(size_t parameter, HostAddress pointer, bool has_section) const;
  std::string clause_for(const std::string& name) const;

  void bind_shared_scalar(size_t parameter, HostAddress address);
  void bind_absent_scalar(size_t parameter, const HostRange& range);
  void bind_array(size_t parameter, const acctune_argument& given);
  bool bind_unnamed(size_t parameter, const acctune_argument& given);
  void bind_device_pointer(size_t parameter, DeviceAddress address);
  void bind_private_copy(size_t parameter, const acctune_argument& given);
  void bind_global(size_t parameter);
  void bind_temporary(size_t parameter);
  void map_implied(const acctune_argument* given);
  /// `pointer` is translated as `anchor` was.
  void point(size_t parameter, HostAddress pointer, HostAddress anchor, const Located& place);
  void fetch(size_t parameter);
  /// All of the entry, unless the subscripts show that the region keeps to a part.
  HostRange touched_part(const Entry& entry) const;
  Item item_for(size_t parameter, int action, const HostRange& range) const;

  Operation& operation_;
  PresentTable& table_ = operation_.context.table;
  const Region& region_;
  const std::vector<codegen::OutlineParameter>& parameters_ = region_.outline.parameters;
  std::span<const Item> items_;
  std::vector<Claim> claims_;
  std::vector<codegen::Argument> arguments_;
  std::vector<Entry*> entries_;  ///< By parameter; null if it has none.
  std::vector<Result> results_;
  std::vector<MemoryPool::Block> borrowed_;
  std::vector<Implied> implied_;
  std::vector<std::array<acctune_dimension, 2>> implied_dimensions_;
};

}  // namespace acctune::runtime
