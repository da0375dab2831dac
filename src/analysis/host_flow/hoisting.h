// Proves that one data region around some statements can stand for all the regions that map an array inside them.
//
// Inside such a region the device's copy is always the program's value of the array. The regions inside find the array
// present and move nothing, and each statement that touches it on the host has an update before or after it.
#pragma once

#include <variant>

#include "analysis/host_flow/array_uses.h"
#include "analysis/host_flow/overwriting.h"

namespace acctune::analysis {

struct Hoisted {
  const Array* array = nullptr;
  std::vector<std::string> names;           ///< More than one if the statements swap pointers.
  std::map<Location, std::string> swapped;  ///< Those pointers, by where they are held.
  std::string subscripts;
  std::int64_t stride = 0;
  std::optional<Stretch> stretch;  ///< Of the section, if it is steady.
  bool is_whole = false;           ///< The section is all of the object.
  bool is_single = false;          ///< It is one object, which is made once.
  bool are_sections_alike = false;
  bool is_scratch = false;  ///< Only `create` clauses name it, so its values never cross.

  std::string section(size_t index = 0) const { return names[index] + subscripts; }
};

/// Whether it can stand in front of the subscripts in a clause, which takes no parentheses and no operators there.
bool fits_a_clause(const std::string& name);

/// Whether it is mapped more than once.
bool is_worth_hoisting(const Array& array);

std::variant<Hoisted, Obstacle> hoist(const HostAnalysis& analysis, SteadyValues& values, InstanceId root,
                                      const Array& array);

}  // namespace acctune::analysis
