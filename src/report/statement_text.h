// Turns edits of statements into text, laid out as the file's own directives are.
#pragma once

#include <span>

#include "ir/statement_edits.h"
#include "report/source_text.h"

namespace acctune::report {

struct Insertion {
  size_t offset = 0;
  std::string text;
  size_t replaced = 0;  ///< How many bytes it takes the place of.
};

/// `edits` are of one file, outer statements first. Insertions at one offset come in the order of their text.
std::vector<Insertion> insertions_for(std::string_view bytes, std::span<const ir::StatementEdit> edits);

/// `text` is a whole directive with its line ending. Throws UserError if it cannot be edited.
std::string with_clause(const SourceText& text, const ir::StatementEdit& edit);

}  // namespace acctune::report
