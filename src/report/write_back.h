// Writes tuned clauses into the user's sources. Only directives change; every other byte is kept.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "ir/directive_edits.h"
#include "ir/module.h"
#include "ir/statement_edits.h"
#include "support/error.h"

namespace acctune::report {

struct RewrittenFile {
  ir::SourceFile source;
  std::string before;
  std::string after;
};

struct Rewrite {
  std::vector<RewrittenFile> files;  ///< Every file that was given, once, changed or not.
  /// One for each edit that was left out. An edit is applied whole or not at all; where two disagree about a directive,
  /// as the instances of a template may, the earlier wins.
  std::vector<Diagnostic> notes;
};

/// Reads `files` (the Module::files of all modules; repeats are fine) and applies the edits in memory.
/// `placement` is applied whole or not at all.
/// Throws UserError if a file cannot be read or has changed since it was compiled.
Rewrite rewrite_sources(std::span<const ir::SourceFile> files, std::span<const ir::DirectiveEdits> edits,
                        std::span<const ir::StatementEdit> placement = {});

/// A unified diff for `patch -p1` or `git apply` in the working folder, or, if some file lies outside it, in the
/// folder that its first line names. Empty if nothing changed.
std::string to_patch(const Rewrite& rewrite);

/// Where each file goes in `folder`: under its own name, or, if two share a name, under its path from their common
/// folder. Throws UserError if one of the files is there itself.
std::vector<std::filesystem::path> places_of_copies(const Rewrite& rewrite, const std::filesystem::path& folder);

/// Writes each file to that place. Returns the paths, by file.
std::vector<std::filesystem::path> write_copies(const Rewrite& rewrite, const std::filesystem::path& folder);

/// Replaces the user's changed files. Throws UserError, before it writes any, if one has changed since it was read.
void write_in_place(const Rewrite& rewrite);

}  // namespace acctune::report
