#pragma once

#include "frontend/editor.h"

namespace acctune::frontend {

/// The text that opens a host_data construct, which one brace closes. Where a variable cannot be hidden by a
/// declaration, its uses in the construct are edited.
std::string open_host_data(const Program& program, Editor& editor, const Construct& construct, const std::string& site);

}  // namespace acctune::frontend
