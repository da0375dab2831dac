#pragma once

#include <functional>
#include <optional>
#include <string>

namespace acctune::frontend::fortran {

/// Runs `work`. If that aborts or faults, it is abandoned, with whatever it held, and the result names the signal.
std::optional<std::string> run_guarded(const std::function<void()>& work);

}  // namespace acctune::frontend::fortran
