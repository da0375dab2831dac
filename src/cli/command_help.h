// The commands as plain data, read from their one definition, for the man page and for completion.
#pragma once

#include <string>
#include <vector>

namespace acctune::cli {

struct OptionHelp {
  std::vector<std::string> names;  ///< With their dashes. None for an operand.
  std::string operand;             ///< Such as "SOURCE...".
  std::string value;               ///< Such as "PATH" or "cuda|cpu". Empty for a flag.
  std::string description;
  bool is_required = false;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::string footer;  ///< Remarks, then "Examples:" and a line for each.
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

}  // namespace acctune::cli
