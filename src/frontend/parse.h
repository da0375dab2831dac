// Runs Clang on a source, as the host compiler would read it.
#pragma once

#include "frontend/frontend.h"
#include "frontend/transcript.h"

namespace acctune::frontend {

/// Calls `use` with the parsed source, unless it has no directive: such a source is the host compiler's to judge.
/// Throws UserError for the first error.
void parse(const std::filesystem::path& source, const Options& options,
           const std::function<void(ASTContext&, Transcript&)>& use);

}  // namespace acctune::frontend
