#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace acctune::ir {

constexpr int kFormatVersion = 1;

/// The bytes that an object file embeds. They carry kFormatVersion. Throws UserError if they could not be read back.
std::string serialise(const Module& module);

/// Throws UserError if the bytes are damaged or come from a newer release.
Module deserialise(std::string_view bytes);

}  // namespace acctune::ir
