#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

namespace acctune::cli {

/// An option whose value is one of some names. Its help shows them as a|b|c, which is also what completion reads.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& description) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto choose = [&value, choices, name, names](const std::string& word) {
    const auto chosen = std::ranges::find(choices, word, &std::pair<std::string, Value>::first);
    if (chosen == choices.end()) throw CLI::ValidationError(name, word + " is not one of " + names);
    value = chosen->second;
  };
  return command.add_option_function<std::string>(name, choose, description)->type_name(names);
}

}  // namespace acctune::cli
