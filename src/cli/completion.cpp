#include "cli/completion.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "cli/words.h"

namespace acctune::cli {
namespace {

constexpr std::string_view kBash = R"(_acctune() {
  mapfile -t COMPREPLY < <("$1" complete-words "${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null)
}
complete -o default -F _acctune acctune
)";

constexpr std::string_view kZsh = R"zsh(#compdef acctune
_acctune() {
  local -a found=(${(f)"$($words[1] complete-words "${(@)words[2,CURRENT]}" 2> /dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _acctune ]]; then _acctune; else compdef _acctune acctune; fi
)zsh";

constexpr std::string_view kFish = R"(function __acctune_complete
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    $words[1] complete-words $words[2..] "$begun" 2> /dev/null
end
complete -c acctune -n '__acctune_complete | count > /dev/null' -f -a '(__acctune_complete)'
)";

/// Those in lower case; the others stand for something.
Words choices_in(const std::string& value) {
  Words choices;
  std::istringstream list(value);
  for (std::string choice; std::getline(list, choice, '|');) {
    if (std::islower(static_cast<unsigned char>(choice[0])) != 0) choices.push_back(choice.substr(0, choice.find('[')));
  }
  return choices;
}

Words candidates(const CommandHelp& command, const std::string& previous, const std::string& begun) {
  Words found;
  for (const OptionHelp& option : command.options) {
    if (!option.value.empty() && std::ranges::count(option.names, previous) > 0) return choices_in(option.value);
    if (begun.starts_with('-')) append(found, option.names);
    if (!option.operand.empty()) append(found, choices_in(option.value));
  }
  for (const CommandHelp& subcommand : command.commands) found.push_back(subcommand.name);
  return found;
}

}  // namespace

std::string_view completion_script(Shell shell) {
  if (shell == Shell::Bash) return kBash;
  return shell == Shell::Zsh ? kZsh : kFish;
}

std::string completions(const CommandHelp& program, std::span<const std::string> words) {
  if (words.empty()) return {};
  const CommandHelp* command = &program;
  std::string previous;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (word == "--") return {};
    const auto subcommand = std::ranges::find(command->commands, word, &CommandHelp::name);
    if (subcommand != command->commands.end()) command = &*subcommand;
    if (word != "=") previous = word;  // bash parts --device=auto into three words.
  }
  std::string lines;
  const std::string begun = words.back() == "=" ? "" : words.back();
  for (const std::string& candidate : candidates(*command, previous, begun)) {
    if (candidate.starts_with(begun)) lines += candidate + '\n';
  }
  return lines;
}

}  // namespace acctune::cli
