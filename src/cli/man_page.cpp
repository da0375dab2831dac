#include "cli/man_page.h"

#include <sstream>

#include <fmt/format.h>

namespace acctune::cli {
namespace {

constexpr std::string_view kClosingSections = R"(.SH ENVIRONMENT
.TP
.BR ACCTUNE_CC ", " ACCTUNE_CXX ", " ACCTUNE_FC
The compilers behind acctune; by default gcc, g++ and gfortran.
.TP
.B NO_COLOR
If set, nothing is printed in colour.
.PP
A built program reads these:
.TP
.BR ACC_DEVICE_TYPE ", " ACC_DEVICE_NUM
nvidia, multicore or host, and which one.
.TP
.B ACCTUNE_DB
The tuning database; by default acctune.db in the working folder. Empty for none.
.TP
.B ACCTUNE_CACHE
The folder of compiled kernels.
.TP
.BR ACCTUNE_DEBUG ", " ACCTUNE_TIME ", " ACCTUNE_CHECK
A trace at level 1, 2 or 3; a profile at exit; kernels that check their bounds.
.SH FILES
.TP
.B acctune.toml
In the working folder: the program, its inputs and the settings, for tune and bench.
.SH EXIT STATUS
0 when done, 1 if the input or the run failed, and 2 for wrong usage.
.SH SEE ALSO
.BR gcc (1),
and the manual in the installation's share/doc/acctune.
)";

/// Text that roff shows as it is.
std::string literal(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string usage_of(const CommandHelp& command) {
  std::string usage = command.commands.empty() ? "" : " COMMAND";
  for (const OptionHelp& option : command.options) {
    if (!option.operand.empty()) usage += option.is_required ? ' ' + option.operand : " [" + option.operand + ']';
  }
  return " [OPTIONS]" + literal(usage);
}

std::string options_of(const CommandHelp& command) {
  std::string text;
  for (const OptionHelp& option : command.options) {
    if (!option.names.empty() && option.names.back() == "--help") continue;
    text += fmt::format(".TP\n\\fB{}{}\\fR \\fI{}\\fR\n{}\n", literal(fmt::to_string(fmt::join(option.names, ", "))),
                        literal(option.operand), literal(option.value), literal(option.description));
  }
  return text;
}

/// Indented lines are examples.
std::string footer_of(const CommandHelp& command) {
  std::string text = command.footer.empty() ? "" : ".PP\n";
  std::istringstream lines(command.footer);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) {
      text += ".PP\n";
    } else {
      text += line.starts_with(' ') ? ".EX\n" + literal(line) + "\n.EE\n" : literal(line) + '\n';
    }
  }
  return text;
}

std::string commands_of(const CommandHelp& parent, const std::string& path) {
  std::string text;
  for (const CommandHelp& command : parent.commands) {
    const std::string name = path + ' ' + command.name;
    text += fmt::format(".SS {}{}\n{}.\n{}{}{}", literal(name), usage_of(command), literal(command.description),
                        options_of(command), footer_of(command), commands_of(command, name));
  }
  return text;
}

}  // namespace

std::string man_page(const CommandHelp& program, std::string_view version) {
  return fmt::format(
      ".TH ACCTUNE 1 \"\" \"{0} {1}\" \"User Commands\"\n.ad l\n.nh\n.SH NAME\n{0} \\- {2}\n.SH "
      "SYNOPSIS\n\\fB{0}\\fR{3}\n"
      ".SH OPTIONS\n.TP\n\\fB\\-h, \\-\\-help\\fR\nPrint the help of acctune, or of any command\n{4}{5}.SH "
      "COMMANDS\n{6}{7}",
      program.name, version, literal(program.description), usage_of(program), options_of(program), footer_of(program),
      commands_of(program, program.name), kClosingSections);
}

}  // namespace acctune::cli
