// What must hold of our parsers on any bytes: they throw UserError, or give a value that prints and parses to itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace acctune::test {

struct FuzzedParser {
  /// Returns whether the bytes were accepted. Throws if the parser is at fault.
  bool (*check)(std::string_view bytes);
  std::vector<std::string> seeds;
};

FuzzedParser directive_parser();
FuzzedParser schedule_parser();
FuzzedParser module_parser();
FuzzedParser summary_parser();
FuzzedParser import_parser();

}  // namespace acctune::test
