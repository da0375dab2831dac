#include "cli/compile_commands.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/driver.h"
#include "cli/foreign_flags.h"
#include "report/paths.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

std::optional<ir::Language> language_of(const fs::path& file) {
  return sort_arguments(ir::Language::C, Words{file}).inputs.at(0).language;
}

/// One entry of the file.
class Entry {
 public:
  Entry(const nlohmann::json& entry, const fs::path& base)
      : folder_(base / entry.at("directory").get<std::string>()),
        source_(fs::weakly_canonical(folder_ / entry.at("file").get<std::string>())) {
    const Words words = entry.contains("arguments") ? entry["arguments"].get<Words>()
                                                    : split_command(entry.at("command").get<std::string>());
    for (size_t index = 0; index < words.size(); ++index) {
      const std::string& word = words[index];
      const bool has_value =
          takes_next_word(word) || foreign_flag_joint(word) || is_among(word, {"-J", "-module", "--host-compiler"});
      take(word, has_value && index + 1 < words.size() ? std::optional(words[++index]) : std::nullopt);
    }
  }

  const fs::path& source() const { return source_; }
  const fs::path& object() const { return object_; }
  const Words& flags() const { return flags_; }
  bool is_header() const {
    return std::ranges::any_of(flags_,
                               [](const std::string& flag) { return is_among(flag, {"c-header", "c++-header"}); });
  }

 private:
  /// acctune does not run in the entry's folder.
  std::string placed(const std::string& path) const {
    return fs::exists(folder_ / path) ? (folder_ / path).lexically_normal().string() : path;
  }

  void take(const std::string& word, const std::optional<std::string>& value) {
    if (word == "-o" && value) {
      object_ = folder_ / *value;
    } else if (word.starts_with('@')) {
      flags_.push_back('@' + placed(word.substr(1)));
    } else if (!word.starts_with('-')) {
      // An MPI wrapper adds flags that the entry does not show. Any other such word is the compiler or the source.
      const bool is_wrapper =
          flags_.empty() && fs::path(word).filename().string().starts_with("mpi") && placed(word) != source_;
      if (is_wrapper) flags_ = {"--host-compiler", word};
    } else if (word.starts_with("-I")) {
      flags_.push_back("-I" + placed(value.value_or(word.substr(2))));
    } else if (!is_among(word, {"-c", "-MD", "-MMD", "-MP", "-module"}) &&
               !starts_with_any(word, {"-o", "-J", "-MF", "-MT", "-MQ", "-Wp,-M"})) {
      flags_.push_back(word);
      if (value) flags_.push_back(word.starts_with("-i") ? placed(*value) : *value);
    }
  }

  fs::path folder_;
  fs::path source_;
  fs::path object_;
  Words flags_;
};

std::vector<Entry> entries_in(const fs::path& file) {
  if (!fs::exists(file)) {
    throw UserError(fmt::format("there is no file {}", file.string()),
                    "CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; for Make, run 'bear -- make'");
  }
  std::vector<Entry> entries;
  try {
    const nlohmann::json all = nlohmann::json::parse(read_file(file));
    for (const nlohmann::json& entry : all.get_ref<const nlohmann::json::array_t&>()) {
      entries.emplace_back(entry, fs::absolute(file).parent_path());
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw UserError(
        fmt::format("{} is not a list of compile commands: {}", file.string(), message.substr(message.find("] ") + 2)));
  }
  std::erase_if(entries, [](const Entry& entry) { return entry.is_header(); });
  return entries;
}

/// The flags of a compilation that its link needs too.
Words link_flags_in(const Words& flags) {
  Words found;
  for (size_t index = 0; index < flags.size(); ++index) {
    const std::string& flag = flags[index];
    if (flag == "--host-compiler") append(found, std::span(flags).subspan(index++, 2));
    if (starts_with_any(flag, {"-fopenmp", "-mp", "-pthread", "-fsanitize=", "-mcmodel=", "-flto", "--coverage",
                               "-acc=", "-ta=", "--host-compiler="})) {
      found.push_back(flag);
    }
  }
  return found;
}

/// An earlier file is the same one, with other flags.
bool is_repeat(const Sources& sources, size_t index) {
  return std::ranges::count(std::span(sources.files).first(index), sources.files[index]) > 0;
}

void make_archive(const fs::path& archive, const Words& objects) {
  Command command{.arguments = {"ar", "rcs", archive}};
  append(command.arguments, objects);
  if (const Outcome outcome = run(command); !outcome.succeeded()) throw UserError("ar failed", outcome.errors);
}

std::string advice_on_linking(const Sources& sources) {
  std::string advice =
      "compile_commands.json does not say how to link: add the program's libraries with -l and, if the project has "
      "several programs, name the sources or folders of one";
  for (size_t index = 0; index < sources.files.size(); ++index) {
    if (!is_repeat(sources, index)) continue;
    return fmt::format(
        "the build compiles {} more than once, with different flags. If the program needs another than the first, "
        "build it with acctune as the compiler and tune it with --exe.\n  Otherwise, {}",
        sources.files[index].string(), advice);
  }
  return advice;
}

}  // namespace

Sources read_compile_commands(const fs::path& build, const Sources& chosen) {
  const fs::path file = fs::is_regular_file(build) ? build : build / "compile_commands.json";
  const std::vector<Entry> entries = entries_in(file);
  Sources sources{.flags = chosen.flags};
  std::set<std::pair<fs::path, Words>> taken;
  const auto add = [&](const fs::path& path, const Words& flags) {
    if (!taken.emplace(path, flags).second) return;
    sources.files.push_back(path);
    sources.own_flags.push_back(flags);
  };
  for (const fs::path& choice : chosen.files.empty() ? std::vector<fs::path>{"/"} : chosen.files) {
    const fs::path place = fs::exists(choice) ? fs::canonical(choice) : choice;
    bool is_listed = false;
    for (const Entry& entry : entries) {
      if (!report::lies_in(entry.source(), place)) continue;
      is_listed = true;
      // What acctune cannot compile, such as CUDA, is linked as the build left it.
      language_of(entry.source()) ? add(entry.source(), entry.flags()) : add(entry.object(), {});
    }
    if (is_listed) continue;
    if (!fs::is_regular_file(choice) || language_of(choice)) {
      throw UserError(
          fmt::format("{} has no command{}", file.string(), chosen.files.empty() ? "s" : " for " + choice.string()));
    }
    add(choice, {});
  }
  return sources;
}

Sources compile_apart(const Sources& sources, const fs::path& folder, const CompileFile& compile_file) {
  if (sources.own_flags.empty()) return sources;
  Sources left{.flags = sources.flags};
  std::map<ir::Language, Words> more_flags;  // In this order, the last wrapper can link all the languages before it.
  Words repeats;
  std::ptrdiff_t end_of_sources = 0;
  for (size_t index = 0; index < sources.files.size(); ++index) {
    const fs::path& file = sources.files[index];
    const std::optional<ir::Language> language = language_of(file);
    const Words& own = sources.own_flags[index];
    if (!language) {
      left.files.push_back(file);
      continue;
    }
    if (*language != ir::Language::Fortran) {
      Words flags = sources.flags;
      append(flags, own);
      const fs::path object = folder / fmt::format("{}-{}.o", index, file.stem().string());
      compile_file(file, std::move(flags), object);
      is_repeat(sources, index) ? repeats.push_back(object) : left.files.push_back(object);
      append(more_flags[*language], link_flags_in(own));
    } else if (!is_repeat(sources, index)) {
      left.files.push_back(file);
      append(more_flags[*language], own);
    }
    end_of_sources = std::ssize(left.files);
  }
  // A repeat may define other names, as for a second precision, or the same, as for a shared library beside a static
  // one. From an archive, the linker takes only those that the program needs.
  if (!repeats.empty())
    make_archive(*left.files.insert(left.files.begin() + end_of_sources, folder / "repeats.a"), repeats);
  for (const auto& [language, flags] : more_flags) append(left.flags, flags);
  if (more_flags.contains(ir::Language::Cxx)) left.flags.emplace_back("-lstdc++");
  return left;
}

void build_project(const Sources& sources, const fs::path& program, bool quiet) {
  const Sources left =
      compile_apart(sources, program.parent_path(), [&](const fs::path& source, Words flags, const fs::path& object) {
        flags.insert(flags.begin(), "-O2");
        append(flags, Words{"-c", source, "-o", object});
        if (quiet) flags.emplace_back("-w");
        compile(sort_arguments(ir::Language::C, flags));
      });
  try {
    build_program(left, program, quiet);
  } catch (const UserError& error) {
    if (!error.diagnostic().advice.empty() || error.diagnostic().position.line > 0) throw;
    throw UserError(error.diagnostic().message, advice_on_linking(sources));
  }
}

}  // namespace acctune::cli
