// How some statements use each array, in the order of their text.
#pragma once

#include "analysis/host_flow/host_analysis.h"

namespace acctune::analysis {

/// A statement of the root's function, and what a directive before it would need.
struct Statement {
  const host::Step* step = nullptr;
  bool can_be_preceded = false;
  bool needs_braces = false;
};

/// An item that maps the array, or else a step in which the host touches it.
struct ArrayUse {
  Place place;
  const host::Item* item = nullptr;
  Statement statement;          ///< That leads to it.
  bool is_inside_data = false;  ///< Of a construct that maps the array already.
  bool is_conditional = false;
  std::optional<Place> loop;  ///< The innermost around it, among the statements.
};

/// Objects that some one pointer may lead into are one array here.
struct Array {
  Objects objects;
  std::vector<ArrayUse> uses;
};

struct Uses {
  std::vector<Array> arrays;
  std::vector<Statement> exits;      ///< The jumps that leave the statements.
  std::optional<Obstacle> obstacle;  ///< To any change.
};

Uses find_uses(const HostAnalysis& analysis, InstanceId root, std::span<const host::Step> steps, bool needs_braces);

}  // namespace acctune::analysis
