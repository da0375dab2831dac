#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cli/build.h"
#include "codegen/target.h"
#include "frontend/frontend.h"

namespace acctune::cli {

enum class Listing : std::uint8_t { Notes, Cuda, Cpu, Ir, Host };

struct ExplainOptions {
  Sources sources;
  codegen::TargetKind target = codegen::TargetKind::Cuda;
  Listing listing = Listing::Notes;
};

/// `acctune explain`.
void explain(const ExplainOptions& options);

/// For each region and line, what it became and why.
std::string explanation(std::span<const frontend::Translation> translations, codegen::TargetKind target);

/// Prints the front end's warnings, and the mistakes that analysis finds, on standard error.
void print_warnings(std::span<const frontend::Translation> translations);

}  // namespace acctune::cli
