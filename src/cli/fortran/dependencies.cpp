#include "cli/fortran/dependencies.h"

#include <filesystem>

#include <fmt/format.h>

#include "support/files.h"

namespace acctune::cli {
namespace {

std::string for_make(const std::string& path) {
  std::string text;
  for (const char letter : path) {
    if (letter == ' ' || letter == '\t' || letter == '#') text += '\\';
    if (letter == '$') text += '$';
    text += letter;
  }
  return text;
}

}  // namespace

void write_rule(const Words& dependency_flags, const std::string& object, const Words& modules,
                const Words& prerequisites) {
  Words targets;
  std::string file;
  bool adds_empty_rules = false;
  for (auto flag = dependency_flags.begin(); flag != dependency_flags.end(); ++flag) {
    adds_empty_rules = adds_empty_rules || *flag == "-MP";
    if (*flag == "-MF") {
      file = *++flag;
    } else if (*flag == "-MT") {
      targets.push_back(*++flag);
    } else if (*flag == "-MQ") {
      targets.push_back(for_make(*++flag));
    } else if (file.empty() && is_among(*flag, {"-MD", "-MMD"})) {
      file = std::filesystem::path(object).replace_extension(".d");
    }
  }
  if (targets.empty()) targets.push_back(for_make(object));
  for (const std::string& module : modules) targets.push_back(for_make(module));

  std::string rule = fmt::format("{}:", fmt::join(targets, " "));
  for (const std::string& prerequisite : prerequisites) rule += ' ' + for_make(prerequisite);
  rule += '\n';
  for (size_t index = 1; adds_empty_rules && index < prerequisites.size(); ++index)
    rule += for_make(prerequisites[index]) + ":\n";
  file.empty() ? fmt::print("{}", rule) : write_file(file, rule);
}

}  // namespace acctune::cli
