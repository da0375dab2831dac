// Applies edits, which are free of any spelling, to a directive as standard clauses.
#pragma once

#include <span>

#include "ir/directive_edits.h"
#include "report/directive_editor.h"

namespace acctune::report {

void spell_sizes(DirectiveEditor& construct, const ir::SizeEdit& sizes);

/// The first of `loops` is the directive's own. The others are the inner loops that its collapse or tile now reaches,
/// and `absorbed` the directives that they had.
void spell_loop(DirectiveEditor& editor, std::span<const ir::LoopEdit> loops,
                std::span<const directive::Directive> absorbed);

}  // namespace acctune::report
