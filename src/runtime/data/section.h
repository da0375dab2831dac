// Where the bytes of a data clause's item lie on the host.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "acctune/abi.h"
#include "runtime/data/host_range.h"

namespace acctune::runtime {

using Item = acctune_item;

struct Repeat {
  size_t count = 1;
  size_t stride = 0;
};

/// An item's dimensions up to the first that goes through a pointer.
struct Layout {
  HostRange range;              ///< From the first byte to the last; empty if there are none, or the base is null.
  size_t width = 0;             ///< Of each unbroken run of bytes.
  std::vector<Repeat> repeats;  ///< Of the runs, innermost first; none if the section is contiguous.
};

/// Throws UserError on a negative length or a size that overflows.
Layout layout_of(const Item& item);

/// Calls `visit` with the first byte of each block that the repeats from number `level` outwards make.
void for_each_repeat(const Layout& layout, size_t level, const std::function<void(HostAddress)>& visit);

/// Whether the item's elements are pointers that its later dimensions subscript, as in t[0:rows][0:32].
bool has_rows(const Item& item);

/// The item for the row that the pointer at `cell` leads to.
Item row_item(const Item& item, HostAddress cell);

/// Calls `visit` with the item of each row whose pointer is not null.
void for_each_row(const Item& item, const std::function<void(const Item&)>& visit);

/// An item for some bytes that a library routine was given.
Item bytes_item(int action, const volatile void* address, size_t bytes, int flags = 0);

/// "'a[0:n]'", or for a library routine's bytes their address.
std::string describe(const Item& item);

}  // namespace acctune::runtime
