#pragma once

#include "frontend/fortran/host/companion.h"

namespace acctune::frontend::fortran {

/// Opens two blocks, in which each variable of `use_device` is a pointer to its data on the device.
Lines open_host_data(const Program& program, const Construct& construct, Editor& editor, Companion& companion);

}  // namespace acctune::frontend::fortran
