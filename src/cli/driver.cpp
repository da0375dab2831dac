#include "cli/driver.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "cli/explain.h"
#include "cli/fortran/preprocess.h"
#include "cli/fortran/sources.h"
#include "cli/installation.h"
#include "cli/translation.h"
#include "cli/usage_error.h"
#include "cli/words.h"
#include "search/interruption.h"
#include "support/files.h"
#include "support/process.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

Words words_of(const Input& input) {
  return {"-x", input.forced_language.empty() ? "none" : input.forced_language, input.path};
}

bool names_libgomp(const std::string& word) {
  return is_among(word, {"-lgomp", "gomp"}) || fs::path(word).filename().string().starts_with("libgomp.");
}

class Driver {
 public:
  explicit Driver(CompilerArguments arguments) : arguments_(std::move(arguments)) {}

  void run_all() {
    if (arguments_.warns) warn_of_ignored_flags();
    const bool has_fortran = std::ranges::count(arguments_.inputs, ir::Language::Fortran, &Input::language) > 0;
    if (arguments_.inputs.empty() || (arguments_.stage == Stage::Preprocess && !has_fortran)) {
      hand_over(arguments_.inputs);
      return;
    }
    check_output();
    for (Input& input : arguments_.inputs) {
      if (input.path == "-") input.path = scratch_file("stdin", read_file("/dev/stdin"));
    }
    if (arguments_.stage == Stage::Preprocess) {
      preprocess_each();
      return;
    }
    FortranSources fortran(arguments_);
    const std::vector<frontend::Translation> translations = translate_sources(arguments_, fortran);
    if (arguments_.warns) print_warnings(translations);
    if (arguments_.explains) fmt::print(stderr, "{}", explanation(translations, codegen::TargetKind::Cuda));

    std::vector<std::string> outputs;
    outputs.reserve(arguments_.inputs.size());
    for (const Input& input : arguments_.inputs) outputs.push_back(input.language ? output_for(input) : "");
    fortran.compile(outputs);
    auto translation = translations.begin();
    for (size_t index = 0; index < outputs.size(); ++index) {
      Input& input = arguments_.inputs[index];
      if (!input.language) {
        if (!links()) hand_over(std::span(&input, 1));
        continue;
      }
      if (input.language != ir::Language::Fortran) {
        compile_input(input, *translation, outputs[index]);
      } else if (!arguments_.dependency_flags.empty()) {
        fortran.write_dependencies(index, visible_output(input));
      }
      ++translation;
      input = {.path = outputs[index], .flags_before = input.flags_before};
    }
    if (links()) link(has_fortran ? ir::Language::Fortran : arguments_.driver);
  }

 private:
  bool links() const { return arguments_.stage == Stage::Link; }

  void warn_of_ignored_flags() const {
    for (const std::string& flag : arguments_.ignored_flags) {
      fmt::print(stderr, "{}\n", render({Severity::Warning, {}, fmt::format("'{}' has no effect here", flag)}));
    }
  }

  /// The language whose compiler takes C and C++.
  ir::Language c_driver() const {
    return arguments_.driver == ir::Language::Fortran ? ir::Language::C : arguments_.driver;
  }

  Words c_flags() const { return flags_for(ir::Language::C, compile_flags(arguments_)); }

  void run_host(ir::Language driver, const Words& words) const {
    search::throw_if_interrupted();
    Command command{.arguments = {host_compiler(arguments_, driver)}, .input = {}, .capture_output = false};
    append(command.arguments, words);
    if (!run(command).succeeded()) throw UserError(fmt::format("{} failed", command.arguments[0]));
  }

  void add_output(Words& words) const {
    if (!arguments_.output.empty()) append(words, Words{"-o", arguments_.output});
  }

  /// Preprocessing, other languages and questions such as --version are the host compiler's alone.
  void hand_over(std::span<const Input> inputs) const {
    // With no input, gcc may still be asked about the linker, or to link libraries alone.
    Words words = inputs.empty() ? arguments_.flags : compile_flags(arguments_);
    if (!links()) words.emplace_back(stage_flag(arguments_.stage));
    append(words, arguments_.dependency_flags);
    for (const Input& input : inputs) append(words, words_of(input));
    add_output(words);
    run_host(arguments_.driver, words);
  }

  /// Fortran's preprocessing and dependencies are ours, so that they agree with its compilation.
  void preprocess_each() const {
    const Words& asked = arguments_.dependency_flags;
    const bool wants_only_rules = std::ranges::count(asked, "-M") + std::ranges::count(asked, "-MM") > 0;
    CompilerArguments for_rules = arguments_;
    if (wants_only_rules && !arguments_.output.empty())
      append(for_rules.dependency_flags, Words{"-MF", arguments_.output});
    for (size_t index = 0; index < arguments_.inputs.size(); ++index) {
      const Input& input = arguments_.inputs[index];
      if (input.language != ir::Language::Fortran) {
        hand_over(std::span(&input, 1));
        continue;
      }
      const std::string object = fs::path(input.path).filename().replace_extension(".o");
      if (!asked.empty()) FortranSources(for_rules).write_dependencies(index, object);
      if (wants_only_rules) continue;
      Words command = flags_for(ir::Language::Fortran, compile_flags(arguments_));
      const FortranSettings settings = settings_for(input, command);
      command.insert(command.begin(), host_compiler(arguments_, ir::Language::Fortran));
      const std::string text = preprocess(input.path, settings, command);
      arguments_.output.empty() || arguments_.output == "-" ? fmt::print("{}", text)
                                                            : write_file(arguments_.output, text);
    }
  }

  /// gcc makes these checks too, but it sees only our temporary files.
  void check_output() const {
    if (arguments_.output.empty()) return;
    if (!links() && arguments_.inputs.size() > 1) throw UsageError("-o with -c or -S takes one input file");
    for (const Input& input : arguments_.inputs) {
      std::error_code absent;
      if (fs::is_regular_file(input.path) && fs::equivalent(input.path, arguments_.output, absent)) {
        throw UsageError(fmt::format("the output would overwrite the input {}", input.path));
      }
    }
  }

  /// Each lies in a folder of its own, so that namesakes do not collide and #include finds nothing beside it.
  std::string scratch_file(const fs::path& name, std::string_view bytes) {
    const fs::path folder = scratch_.path() / std::to_string(scratch_files_++);
    fs::create_directory(folder);
    write_file(folder / name, bytes);
    return folder / name;
  }

  std::string visible_output(const Input& input) const {
    if (!arguments_.output.empty()) return arguments_.output;
    return fs::path(input.path).filename().replace_extension(arguments_.stage == Stage::Assemble ? ".s" : ".o");
  }

  std::string output_for(const Input& input) {
    return links() ? scratch_file(fs::path(input.path).filename().string() + ".o", "") : visible_output(input);
  }

  void compile_input(const Input& input, const frontend::Translation& translation, const std::string& output) {
    const fs::path name = fs::path(input.path).filename();
    Words words = c_flags();
    Input compiled = input;
    if (translation.host_source) {
      append(words, translation.host_flags);
      compiled = {.path = scratch_file(name, *translation.host_source),
                  .forced_language = input.language == ir::Language::C ? "c" : "c++"};
      // So that debug information names the user's file and not our copy.
      words.push_back(fmt::format("-ffile-prefix-map={}={}", compiled.path, input.path));
    }
    append(words, Words{std::string(stage_flag(arguments_.stage)), "-o", output});
    append(words, words_of(compiled));
    run_host(c_driver(), words);
    if (!arguments_.dependency_flags.empty()) write_dependencies(input);
  }

  /// They are the original's: the host source has some of its headers pasted in.
  void write_dependencies(const Input& input) const {
    Words words = c_flags();
    for (const std::string& flag : arguments_.dependency_flags) {
      words.push_back(flag == "-MD" || flag == "-MMD" ? flag.substr(0, flag.size() - 1) : flag);
    }
    const auto has = [&](std::string_view flag) { return std::ranges::find(words, flag) != words.end(); };
    const std::string target = visible_output(input);
    if (!has("-MF")) append(words, Words{"-MF", fs::path(target).replace_extension(".d")});
    if (!has("-MT") && !has("-MQ")) append(words, Words{"-MQ", target});
    append(words, words_of(input));
    run_host(c_driver(), words);
  }

  /// Returns an object file that sets the variables before any other code of the program runs.
  std::string compile_run_time_defaults() {
    std::string source = "int setenv(const char*, const char*, int);\n";
    source += "__attribute__((constructor(101))) static void acctune_set_defaults(void) {\n";
    for (const auto& [name, value] : arguments_.run_time_defaults) {
      source += fmt::format("  setenv(\"{}\", \"{}\", 0);\n", name, value);
    }
    std::string object = scratch_file("defaults.o", "");
    run_host(c_driver(), {"-c", "-fPIC", "-o", object, "-x", "c", scratch_file("defaults.c", source + "}\n")});
    return object;
  }

  void link(ir::Language driver) {
    Words words;
    const std::span flags = arguments_.flags;
    size_t done = 0;
    for (const Input& input : arguments_.inputs) {
      append(words, flags.subspan(done, input.flags_before - done));
      append(words, words_of(input));
      done = input.flags_before;
    }
    append(words, flags.subspan(done));
    add_output(words);
    if (std::ranges::find(flags, "-r") == flags.end()) {
      if (!arguments_.run_time_defaults.empty()) append(words, words_of({.path = compile_run_time_defaults()}));
      // libgomp has the OpenACC routines too, and the linker takes the first.
      if (std::ranges::any_of(words, names_libgomp)) {
        words.insert(words.begin(), {"-Wl,--push-state,--no-as-needed", "-lacctune", "-Wl,--pop-state"});
      }
      append(words, Words{"-L", library_folder(), "-Xlinker", "-rpath", "-Xlinker", library_folder(),
                          "-Wl,--push-state,--as-needed", "-lacctune", "-Wl,--pop-state"});
      if (driver != arguments_.driver && arguments_.driver == ir::Language::Cxx) words.emplace_back("-lstdc++");
    }
    run_host(driver, words);
  }

  CompilerArguments arguments_;
  TemporaryFolder scratch_;
  int scratch_files_ = 0;
};

}  // namespace

void compile(CompilerArguments arguments) {
  search::catch_interruptions();  // So that the temporary files go first.
  try {
    Driver(std::move(arguments)).run_all();
  } catch (...) {
    search::die_if_interrupted();
    throw;
  }
  search::die_if_interrupted();
}

}  // namespace acctune::cli
