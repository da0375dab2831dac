#include "cli/compiler_arguments.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/core.h>

#include "cli/foreign_flags.h"
#include "cli/fortran/flags.h"
#include "cli/usage_error.h"
#include "cli/words.h"
#include "support/files.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

void expand_response_files(std::span<const std::string> words, int depth, std::vector<std::string>& expanded) {
  for (const std::string& word : words) {
    if (!word.starts_with('@')) {
      expanded.push_back(word);
      continue;
    }
    if (depth == 8) throw UserError(fmt::format("{} includes itself", word));
    expand_response_files(split_command(read_file(word.substr(1)), Quoting::ResponseFile), depth + 1, expanded);
  }
}

std::optional<ir::Language> language_of(const Input& input, ir::Language driver) {
  const std::string& forced = input.forced_language;
  if (is_among(forced, {"c", "cpp-output"})) return ir::Language::C;
  if (is_among(forced, {"c++", "c++-cpp-output"})) return ir::Language::Cxx;
  if (is_fortran(input)) return ir::Language::Fortran;
  if (!forced.empty()) return std::nullopt;

  const std::string extension = std::filesystem::path(input.path).extension();
  if (is_among(extension, {".c", ".i"})) return driver == ir::Language::Cxx ? driver : ir::Language::C;
  if (is_among(extension, {".cpp", ".cc", ".cxx", ".C", ".c++", ".cp", ".CPP", ".ii"})) return ir::Language::Cxx;
  return std::nullopt;
}

bool is_dependency_flag(std::string_view flag) {
  return is_among(flag, {"-M", "-MM", "-MD", "-MMD", "-MG", "-MP"}) || starts_with_any(flag, {"-MF", "-MT", "-MQ"});
}

std::optional<Stage> stage_of(std::string_view flag) {
  if (is_among(flag, {"-E", "-M", "-MM"})) return Stage::Preprocess;
  if (flag == "-fsyntax-only") return Stage::CheckSyntax;
  if (flag == "-S") return Stage::Assemble;
  if (flag == "-c") return Stage::Compile;
  return std::nullopt;
}

class Sorter {
 public:
  Sorter(ir::Language driver, std::vector<std::string> words) : words_(std::move(words)), sorted_{.driver = driver} {}

  CompilerArguments sort() && {
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      if (word.size() > 1 && word.starts_with('-')) {
        take_flag(word);
      } else {
        take_input(word);
      }
    }
    if (!sorted_.obeys_directives) {
      for (Input& input : sorted_.inputs) input.language.reset();
    }
    return std::move(sorted_);
  }

 private:
  std::string value_of(const std::string& word, size_t flag_length) {
    if (word.size() > flag_length) return word.substr(flag_length);
    if (next_ == words_.size()) throw UsageError(fmt::format("'{}' needs a value", word));
    return words_[next_++];
  }

  std::string with_foreign_value(const std::string& flag) {
    const std::optional<std::string> joint = foreign_flag_joint(flag);
    return joint ? flag + *joint + value_of(flag, flag.size()) : flag;
  }

  void take_input(const std::string& path) {
    Input input{.path = path, .forced_language = forced_language_, .flags_before = sorted_.flags.size()};
    input.language = language_of(input, sorted_.driver);
    // g++ no longer reads a .c file as C++ once it has seen any -x.
    if (input.language == ir::Language::Cxx && input.forced_language.empty()) input.forced_language = "c++";
    sorted_.inputs.push_back(std::move(input));
  }

  void take_flag(const std::string& flag) {
    const std::optional<Stage> stage = stage_of(flag);
    sorted_.stage = std::min(sorted_.stage, stage.value_or(Stage::Link));
    if (flag.starts_with("-o")) {
      sorted_.output = value_of(flag, 2);
    } else if (flag.starts_with("-x")) {
      forced_language_ = value_of(flag, 2);
      if (forced_language_ == "none") forced_language_.clear();
    } else if (flag == "--host-compiler" || flag.starts_with("--host-compiler=")) {
      sorted_.host_compiler = value_of(flag, std::string_view("--host-compiler=").size());
    } else if (starts_with_any(flag, {"-Wp,-MD,", "-Wp,-MMD,"})) {
      const size_t comma = flag.find(',', 4);
      append(sorted_.dependency_flags, Words{flag.substr(4, comma - 4), "-MF", flag.substr(comma + 1)});
    } else if (flag == "-module") {
      sorted_.flags.push_back("-J" + value_of(flag, flag.size()));
    } else if (const std::optional<Words> equivalent = gfortran_equivalent(flag)) {
      append(sorted_.flags, *equivalent);
    } else if (is_dependency_flag(flag)) {
      take_dependency_flag(flag);
    } else if (!stage && !take_foreign_flag(with_foreign_value(flag), sorted_)) {
      take_host_flag(flag);
    }
  }

  void take_dependency_flag(const std::string& flag) {
    const bool has_value = starts_with_any(flag, {"-MF", "-MT", "-MQ"});
    sorted_.dependency_flags.push_back(has_value ? flag.substr(0, 3) : flag);
    if (has_value) sorted_.dependency_flags.push_back(value_of(flag, 3));
  }

  void take_host_flag(const std::string& flag) {
    if (is_among(flag, {"-static", "-static-pie"})) {
      throw UserError(fmt::format("{}: the runtime is a shared library, as the GPU's driver is", flag),
                      "remove the flag");
    }
    if (flag == "-w") sorted_.warns = false;
    sorted_.flags.push_back(flag);
    if (takes_next_word(flag)) sorted_.flags.push_back(value_of(flag, flag.size()));
  }

  std::vector<std::string> words_;
  size_t next_ = 0;
  std::string forced_language_;
  CompilerArguments sorted_;
};

}  // namespace

std::string_view stage_flag(Stage stage) {
  if (stage == Stage::Preprocess) return "-E";
  if (stage == Stage::CheckSyntax) return "-fsyntax-only";
  return stage == Stage::Assemble ? "-S" : "-c";
}

bool takes_next_word(std::string_view flag) {
  return is_among(flag, {"-o",           "-x",
                         "-MF",          "-MT",
                         "-MQ",          "-I",
                         "-D",           "-U",
                         "-L",           "-l",
                         "-B",           "-T",
                         "-u",           "-z",
                         "-e",           "-include",
                         "-imacros",     "-isystem",
                         "-iquote",      "-idirafter",
                         "-isysroot",    "-iprefix",
                         "-iwithprefix", "-Xlinker",
                         "-Xassembler",  "-Xpreprocessor",
                         "--param",      "--sysroot",
                         "-J",           "-fintrinsic-modules-path"});
}

std::vector<std::string> expand_response_files(std::span<const std::string> words) {
  std::vector<std::string> expanded;
  expand_response_files(words, 0, expanded);
  return expanded;
}

CompilerArguments sort_arguments(ir::Language driver, std::span<const std::string> words) {
  return Sorter(driver, expand_response_files(words)).sort();
}

}  // namespace acctune::cli
