#pragma once

#include "database/key.h"
#include "database/sqlite.h"

namespace acctune::database {

constexpr int kSchemaVersion = 1;

/// False for a file with nothing in it yet. Throws UserError for another program's file or a newer release's.
bool has_schema(const Connection& connection);

/// Creates the tables if the file is empty. Throws like has_schema, having changed nothing.
void ensure_schema(const Connection& connection);

/// Reads the columns region, device, architecture and shape.
Key read_key(Row& row);

}  // namespace acctune::database
