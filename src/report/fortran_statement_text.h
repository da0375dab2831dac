// New directives among the statements of a Fortran file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/statement_text.h"

namespace acctune::report {

/// Whether a `do` statement with no label begins the line, and no other tool's directive claims it.
bool has_room_above_do(const SourceText& text, const Position& loop);

/// Whether some `!$acc end loop` follows the line. It would be left over if its `loop` were removed.
bool has_end_loop_below(const SourceText& text, int line);

/// As insertions_for. Each statement has its lines to itself, or begins right behind the condition of a
/// one-line `if`, which then becomes a block. Throws UserError if the file does not bear that out.
std::vector<Insertion> fortran_insertions_for(const SourceText& text, std::span<const ir::StatementEdit> edits);

}  // namespace acctune::report
