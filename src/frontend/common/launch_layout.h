// Splits the fields of a launch into a string of those that are known and a short list of those that are not.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace acctune::frontend {

class LaunchLayout {
 public:
  /// Each field is a C expression. One that recurs is evaluated once, since OpenACC lets no program depend on the side
  /// effects of its clauses.
  void add(const std::vector<std::string>& fields);
  /// A field that points to the integer's value, as a long.
  void add_address_of(const std::string& integer);
  /// The arguments of acctune_launch_by_layout from `layout` on.
  std::string arguments() const;

 private:
  std::string word_for(const std::string& field);
  size_t index_of(const std::string& value);

  std::string layout_;
  std::string values_;
  std::map<std::string, size_t> indices_;
};

}  // namespace acctune::frontend
