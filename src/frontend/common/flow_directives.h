// What directives mean to placement, in any language.
#pragma once

#include <optional>

#include "directive/directive.h"
#include "frontend/common/flow_terms.h"

namespace acctune::frontend {

/// Nothing for a clause that gives a region copies of its own.
std::optional<host::Action> flow_action(directive::Kind construct, const directive::Clause& clause);

/// For host::Step::is_irregular.
bool is_irregular(const directive::Directive& directive);

/// The runtime follows the pointers in the data of the step's last item by itself, and so may map whatever they lead
/// to.
void add_pointed_to_items(FlowTerms& terms, host::Step& step);

}  // namespace acctune::frontend
