#include "cli/command_line.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "cli/choices.h"
#include "cli/completion.h"
#include "cli/doctor.h"
#include "cli/driver.h"
#include "cli/explain.h"
#include "cli/man_page.h"
#include "cli/tuning_commands.h"
#include "cli/usage_error.h"
#include "cli/words.h"
#include "support/spelling.h"
#include "support/terminal.h"

namespace acctune::cli {
namespace {

/// Set for the host compiler, which may be a wrapper that leads back here.
constexpr const char* kInsideDriverVariable = "ACCTUNE_INSIDE_DRIVER";

bool is_compiler_flag(const CLI::App& command, const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0 &&
         command.get_option_no_throw(word) == nullptr;
}

bool expects_value(const CLI::App& command, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_expected_min() > 0;
}

ForeignWords take_foreign_words(const CLI::App& command, Words& words) {
  ForeignWords foreign;
  Words own;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      foreign.program_arguments.assign(word + 1, words.end());
      break;
    }
    if (!is_compiler_flag(command, *word)) {
      own.push_back(*word);
      if (expects_value(command, *word) && word + 1 != words.end()) own.push_back(*++word);
      continue;
    }
    if (command.get_option_no_throw('-' + *word) != nullptr) {
      throw UsageError(fmt::format("unknown option '{}'", *word), fmt::format("did you mean '-{}'?", *word));
    }
    foreign.compiler_flags.push_back(*word);
    if (takes_next_word(*word)) {
      if (word + 1 == words.end()) throw UsageError(fmt::format("'{}' needs a value", *word));
      foreign.compiler_flags.push_back(*++word);
    }
  }
  words = std::move(own);
  return foreign;
}

void refuse_unknown(const CLI::App& parent, const std::string& command) {
  if (command.starts_with('-')) return;
  std::vector<std::string_view> names;
  for (const CLI::App* known : parent.get_subcommands({})) names.emplace_back(known->get_name());
  if (std::ranges::find(names, command) != names.end()) return;
  const std::string suggestion = suggest_name(command, names);
  throw UsageError(fmt::format("unknown command '{}'", command), suggestion.empty() ? "see --help" : suggestion);
}

void refuse_unknown_options(const CLI::App& command, const Words& words) {
  Words names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (auto word = words.begin(); word < words.end();
       word += expects_value(command, *word) && word + 1 != words.end() ? 2 : 1) {
    const std::string name = word->substr(0, word->find('='));
    if (!name.starts_with("--") || name == "--" || std::ranges::count(names, name) > 0) continue;
    const std::string suggestion = suggest_name(name, std::vector<std::string_view>(names.begin(), names.end()));
    throw UsageError(fmt::format("unknown option '{}'", name), suggestion.empty() ? "see --help" : suggestion);
  }
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    OptionHelp described{.value = option->get_expected_min() > 0 ? option->get_type_name() : "",
                         .description = option->get_description()};
    for (const std::string& name : option->get_snames()) described.names.push_back('-' + name);
    for (const std::string& name : option->get_lnames()) described.names.push_back("--" + name);
    if (option->get_positional())
      described.operand = option->get_name() + (option->get_items_expected_max() > 1 ? "..." : "");
    described.is_required = option->get_required();
    help.options.push_back(std::move(described));
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    if (!subcommand->get_group().empty()) help.commands.push_back(help_of(*subcommand));
  }
  return help;
}

void enter_driver() {
  if (std::getenv(kInsideDriverVariable) != nullptr) {
    throw UserError(
        "acctune was called by its own host compiler",
        "put it either behind an MPI wrapper (OMPI_CC, MPICH_CC) or in front of one (ACCTUNE_CC), not both");
  }
  ::setenv(kInsideDriverVariable, "1", 1);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "acctune " ACCTUNE_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  acctune tune solver.c -- 4096         tune a program on its real input\n"
        "  acctune cc -O2 solver.c -o solver     build it; when run, it reads acctune.db\n"
        "  acctune explain solver.c              see what each loop became");
    add_tuning_commands(app_, foreign_);
    add_driver("cc", "C", "solver.c");
    add_driver("c++", "C++", "solver.cpp");
    add_driver("fc", "Fortran", "solver.f90");
    add_explain();
    app_.add_subcommand("doctor", "Check the driver, NVRTC, the devices and the host compilers")
        ->footer("It exits with 1 if programs could not be built and run.\n\nExamples:\n  acctune doctor")
        ->callback(doctor);
    add_completion();
    app_.add_subcommand("man-page")->group("")->callback([this] {
      fmt::print("{}", man_page(help_of(app_), ACCTUNE_VERSION));
    });
  }

  int run(Words words) {
    const std::string command = words.empty() ? "" : words[0];
    const std::map<std::string, ir::Language> drivers = {
        {"cc", ir::Language::C}, {"c++", ir::Language::Cxx}, {"fc", ir::Language::Fortran}};
    if (drivers.contains(command) && words != Words{command, "--help"}) {
      if (words.size() == 1) throw UsageError("no input files");
      enter_driver();
      compile(sort_arguments(drivers.at(command), std::span(words).subspan(1)));
      return 0;
    }
    if (command == kCompleteCommand) {
      fmt::print("{}", completions(help_of(app_), std::span(words).subspan(1)));
      return 0;
    }
    if (command == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    if (!words.empty()) refuse_unknown(app_, words[0]);
    if (command == "db" && words.size() > 1) refuse_unknown(*app_.get_subcommand("db"), words[1]);
    if (is_among(command, {"tune", "bench", "explain"})) {
      foreign_ = take_foreign_words(*app_.get_subcommand(command), words);
      refuse_unknown_options(*app_.get_subcommand(command), words);
    }
    return parse_and_run(words.empty() ? Words{"--help"} : words) == 0 && !words.empty() ? 0 : 2;
  }

 private:
  int parse_and_run(Words words) {
    std::ranges::reverse(words);  // As CLI11 takes them.
    try {
      app_.parse(words);
      return 0;
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const auto commands = app_.get_subcommands();
      throw UsageError(error.what(),
                       fmt::format("see 'acctune {}--help'", commands.empty() ? "" : commands[0]->get_name() + ' '));
    }
  }

  void add_driver(const std::string& name, std::string_view language, std::string_view file) {
    CLI::App* command = app_.add_subcommand(name, fmt::format("Compile and link {} with OpenACC directives", language));
    command->add_option("FLAGS-AND-FILES", "As for gcc: -c, -o, -E, -I, -D, -O, -l, -MD and the rest")->type_name("");
    command->footer(fmt::format(
        "-Minfo=accel explains each region. Flags such as -acc and -fopenacc are accepted, and not needed.\n\n"
        "Examples:\n"
        "  acctune {0} -O2 {1} -o solver -lm\n"
        "  acctune {0} -O2 -Minfo=accel -c {1}",
        name, file));
  }

  void add_completion() {
    CLI::App* command = app_.add_subcommand("completion", "Print a script that completes commands in a shell");
    add_choice(*command, "SHELL", shell_, {{"bash", Shell::Bash}, {"zsh", Shell::Zsh}, {"fish", Shell::Fish}},
               "The shell")
        ->required();
    command->footer("Examples:\n  source <(acctune completion bash)\n  acctune completion fish | source");
    command->callback([this] { fmt::print("{}", completion_script(shell_)); });
  }

  void add_explain() {
    CLI::App* command = app_.add_subcommand("explain", "Say what each loop became, and why");
    command->add_option("SOURCE", explain_.sources.files, "C, C++ and Fortran sources")->required()->type_name("");
    add_choice(*command, "--device", explain_.target,
               {{"nvidia", codegen::TargetKind::Cuda}, {"multicore", codegen::TargetKind::Cpu}},
               "The device to explain for (default nvidia, which needs no GPU)");
    add_choice(*command, "--emit", explain_.listing,
               {{"cuda", Listing::Cuda}, {"cpu", Listing::Cpu}, {"ir", Listing::Ir}, {"host", Listing::Host}},
               "Print generated code instead");
    command->footer(
        fmt::format("{}\n\nExamples:\n"
                    "  acctune explain -DN=512 solver.c\n"
                    "  acctune explain --emit cuda solver.c > solver.cu",
                    kCompilerFlagsHelp));
    command->callback([this] {
      if (!foreign_.program_arguments.empty()) throw UsageError("explain runs nothing, so it takes nothing after --");
      explain_.sources.flags = foreign_.compiler_flags;
      explain(explain_);
    });
  }

  CLI::App app_{"An autotuning compiler and runtime for OpenACC", "acctune"};
  ForeignWords foreign_;
  ExplainOptions explain_;
  Shell shell_ = Shell::Bash;
};

int fail(int status, const std::string& message) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", highlighted(printable(message), "error:", Colour::Red, stderr));
  return status;
}

}  // namespace

int run_command_line(const std::string& program, std::vector<std::string> words) {
  // As acctune-cc, acctune-c++ and acctune-fc it is one word, which is what build systems expect of a compiler.
  for (const char* driver : {"cc", "c++", "fc"}) {
    if (std::filesystem::path(program).filename() == fmt::format("acctune-{}", driver))
      words.emplace(words.begin(), driver);
  }
  // gcc does not know NO_COLOR.
  if (is_terminal(stderr) && !uses_colour(stderr)) ::setenv("GCC_COLORS", "", 1);
  try {
    const int status = CommandLine().run(std::move(words));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw UserError("cannot write to standard output: " + std::generic_category().message(errno));
    return status;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const UserError& error) {
    return fail(1, error.what());
  } catch (const InternalError& error) {
    return fail(1, error.what());
  } catch (const std::logic_error& error) {
    return fail(1, InternalError(error.what()).what());
  } catch (const std::exception& error) {
    return fail(1, UserError(error.what()).what());
  }
}

}  // namespace acctune::cli
