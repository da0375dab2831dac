#pragma once

namespace acctune::cli {

/// Prints what acctune finds on this machine. Throws UserError if it could run programs on no device.
void doctor();

}  // namespace acctune::cli
