// Copies between host data and its device copy. Attached pointers keep their value on each side.
#pragma once

#include "runtime/operation.h"

namespace acctune::runtime {

/// Copies an item, all of which is at `place`. Of an item with rows it copies the rows, which must all be present.
void transfer(Operation& operation, const Item& item, const Located& place, Direction direction);

/// Fills a new packed entry: its tables of device pointers and, if `with_data`, its rows.
void upload_packed(Operation& operation, const Item& item, Entry& entry, bool with_data);

/// Copies the bytes of an item with no rows to or from device memory that need not be in the present table.
void transfer_bytes(Operation& operation, const Item& item, DeviceAddress device, Direction direction);

/// Reads device memory into the host, at once or when the program waits for the operation's queue.
void download(Operation& operation, HostRange to, DeviceAddress from);

}  // namespace acctune::runtime
