#include "runtime/environment.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"

namespace acctune::runtime {
namespace {

const char* first_set(Variables names) {
  const auto* name = std::ranges::find_if(names, [](const char* each) { return !folded(environment(each)).empty(); });
  return name != names.end() ? *name : nullptr;
}

}  // namespace

std::string folded(std::string_view word) {
  constexpr std::string_view kBlanks = " \t\r\n";
  word.remove_prefix(std::min(word.find_first_not_of(kBlanks), word.size()));
  return lower_case(word.substr(0, word.find_last_not_of(kBlanks) + 1));
}

std::optional<int> environment_number(Variables names) {
  const char* name = first_set(names);
  if (name == nullptr) return std::nullopt;
  const std::string text = folded(environment(name));
  int number = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ptr != text.data() + text.size() || number < 0) {
    throw UserError(fmt::format("{} is '{}', but must be a number from 0 up", name, text));
  }
  return number;
}

bool environment_switch(Variables names) {
  const char* name = first_set(names);
  if (name == nullptr) return false;
  const std::string text = folded(environment(name));
  return text != "0" && text != "no" && text != "off" && text != "false";
}

}  // namespace acctune::runtime
