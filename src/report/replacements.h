#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/directive_edits.h"
#include "report/source_text.h"

namespace acctune::report {

/// New text for the bytes from `begin` up to `end`: one directive, or the place for one above a loop.
struct Replacement {
  Position position;
  size_t begin = 0;
  size_t end = 0;
  std::string text;
};

/// The text of the file that a position lies in. Throws UserError if that is not a file of the program.
using FindText = std::function<const SourceText&(const Position&)>;

/// One for every directive that the edits bear on, changed or not. Throws UserError if one cannot be edited.
std::vector<Replacement> replacements_for(const ir::DirectiveEdits& edits, const FindText& find_text);

}  // namespace acctune::report
