#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "ir/module.h"

namespace acctune::codegen {

/// `text` with what C++ does not allow in a name replaced. It may still be a keyword.
std::string as_identifier(std::string_view text);

/// `text` between quotes, as C++ reads it back byte for byte.
std::string as_literal(std::string_view text);

/// Gives each variable of a procedure a distinct name, which is the user's wherever it can be.
class Names {
 public:
  explicit Names(const ir::Procedure& code) : code_(code) {}

  const std::string& of(ir::VariableId id);

 private:
  const ir::Procedure& code_;
  std::map<ir::VariableId, std::string> given_;
  std::set<std::string> taken_;
  std::map<std::string, int> last_suffix_;
};

}  // namespace acctune::codegen
