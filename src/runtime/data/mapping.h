// The data clauses' actions (OpenACC 3.3, section 2.7). Directives and library routines all come through here.
#pragma once

#include <span>
#include <vector>

#include "runtime/operation.h"

namespace acctune::runtime {

/// What keeps data present.
enum class Holder : std::uint8_t {
  DataRegion,
  ComputeRegion,  ///< As a data region, except that scalars that are absent travel as arguments instead.
  EnterData,
  Program,  ///< A global's declare directive: until the end.
};

/// One reference to present data.
struct Claim {
  Item item{};
  HostRange range;
  Located place;  ///< With no entry if the item is empty or was left absent.
  bool is_attached = false;
  bool has_row_claims = false;  ///< Its rows are not packed, and have claims of their own.
};

/// Makes the items present. Claim number i is that of item i; any more are those of unpacked rows.
std::vector<Claim> enter(Operation& operation, std::span<const Item> items, Holder holder);

/// Ends a region: gives up its claims, and copies out and frees what no one else holds.
void leave(Operation& operation, std::span<Claim> claims);

void exit_data(Operation& operation, std::span<const Item> items);
/// Drops the dynamic references of all that lies wholly in the range, and copies nothing out.
void forget(Operation& operation, const HostRange& range);

void update(Operation& operation, std::span<const Item> items);

}  // namespace acctune::runtime
