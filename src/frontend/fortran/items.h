// The items of Fortran data clauses, as C expressions over a directive's values.
#pragma once

#include "frontend/fortran/values.h"

namespace acctune::frontend::fortran {

/// The entries of the construct's data clauses that make the runtime act.
std::vector<HostItem> host_items(const Program& program, const Construct& construct, HostValues& values);
HostItem host_item(const Program& program, const Item& item, std::string action, HostValues& values);
/// All of an object that no clause names, whose size must be known.
HostItem whole_item(const Program& program, const Designator& designator, std::string action, HostValues& values);

/// What the companion calls a module's variable or a common block.
std::string static_name(const std::string& linker_name);
/// The C expression for where a module's variable or a part of a common block lies.
std::string static_address(const std::string& linker_name, std::int64_t offset);

}  // namespace acctune::frontend::fortran
