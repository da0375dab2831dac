// The statements that carry a directive out, as text. They call include/acctune/abi.h.
#pragma once

#include "frontend/host/items.h"

namespace acctune::frontend {

/// The declarations that the statements of a data construct or a declare directive need for the length of the region.
std::string data_declarations(const Pragma& pragma, size_t items, size_t dimensions);
std::string begin_data(const Construct& construct, const std::vector<HostItem>& items, const std::string& site);

/// Sets the directive's variable "done" if a device ran the region.
std::string launch_region(const Construct& construct, const HostLaunch& launch, const std::string& site,
                          std::string_view function = "acctune_compute");
/// Adds to the directive's list "saved".
std::string save_private_data(const Construct& construct, const HostLaunch& launch);

/// For enter data, exit data, update, wait, init, shutdown, set, and declare outside functions.
std::string executable(const Program& program, const Construct& construct, const std::string& site);

/// The condition of the if and self clauses under which the device acts; empty if it always does.
std::string condition_of(const directive::Directive& directive);

size_t count_dimensions(const std::vector<HostItem>& items);

}  // namespace acctune::frontend
