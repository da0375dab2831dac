// The hardware, versions and command behind a result.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"
#include "runtime/device/device.h"
#include "search/settings.h"

namespace acctune::cli {

/// The first line of its --version. Throws UserError.
std::string version_of(const std::string& compiler);

std::string description_of(const runtime::DeviceInfo& device);

/// What cannot be found out is left out.
std::vector<report::Fact> setup_facts(const runtime::DeviceInfo& device, const search::Settings& settings);

}  // namespace acctune::cli
