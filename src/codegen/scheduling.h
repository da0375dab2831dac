// Which schedules a kernel may have, which it has by default, and how directives would say one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/facts.h"
#include "codegen/target.h"
#include "ir/directive_edits.h"
#include "ir/schedule.h"

namespace acctune::codegen {

/// A kernel at one launch on one device: all that scheduling depends on. It refers to what it was made from.
struct Situation {
  Situation(const Kernel& launched, Arguments values, const Target& device);

  /// What generate() may assume for this schedule.
  Facts facts_for(const ir::Schedule& schedule) const {
    return schedule.folds ? with_sizes(facts, kernel, arguments) : facts;
  }

  const Kernel& kernel;
  Arguments arguments;
  const Target& target;
  Facts facts;
  ir::Shape shape;
};

/// Why the schedule could change the result or cannot run, or nullopt if it is legal. Takes any Schedule value.
std::optional<std::string> why_illegal(const Situation& situation, const ir::Schedule& schedule);

/// The source as written: its clauses obeyed, and our best choice where it says nothing. Always legal.
ir::Schedule default_schedule(const Situation& situation);

struct StandardSchedule {
  ir::Schedule schedule;
  ir::DirectiveEdits edits;  ///< With these it is the default.
};

/// The distinct schedules that standard clauses can say. The first is the default, and needs no edit.
std::vector<StandardSchedule> standard_schedules(const Situation& situation);

/// The edits that make `schedule` the default, or nullopt if standard clauses cannot say it or the directives
/// cannot be edited.
std::optional<ir::DirectiveEdits> directives_for(const Situation& situation, const ir::Schedule& schedule);

}  // namespace acctune::codegen
