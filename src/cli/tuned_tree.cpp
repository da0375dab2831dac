#include "cli/tuned_tree.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "cli/installation.h"
#include "report/paths.h"
#include "runtime/environment.h"
#include "support/text.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

/// The start of the word, if it is a flag that names a folder for headers.
std::string folder_flag_of(const std::string& word) {
  for (const char* flag : {"-I", "-iquote", "-isystem", "-idirafter"}) {
    if (word.starts_with(flag)) return flag;
  }
  return "";
}

/// A compiler knows these when it is given them again, and would not know their counterparts.
bool is_compilers_own(const fs::path& folder) {
  return std::ranges::any_of(
      std::initializer_list<fs::path>{"/usr/include", "/usr/local/include", "/usr/lib/gcc", include_folder()},
      [&](const fs::path& own) { return report::lies_in(fs::canonical(folder), fs::weakly_canonical(own)); });
}

/// What the #include and Fortran include lines of a file name, whatever conditions they stand under.
Words included_names(const fs::path& file) {
  Words names;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const size_t open = line.find_first_of("\"'<");
    if (open == std::string::npos) continue;
    std::string before = lower_case(line.substr(0, open));
    std::erase_if(before, [](char letter) { return letter == ' ' || letter == '\t' || letter == '#'; });
    if (!is_among(before, {"include", "include_next"})) continue;
    names.push_back(line.substr(open + 1, line.find(line[open] == '<' ? '>' : line[open], open + 1) - open - 1));
  }
  return names;
}

}  // namespace

Sources TunedTree::write(const report::Rewrite& rewrite, const Sources& original) {
  for (const report::RewrittenFile& file : rewrite.files) {
    mirror_.replace(file.source.absolute_path, file.after);
    written_.insert(fs::canonical(file.source.absolute_path));
  }
  const Words files = redirect({original.files.begin(), original.files.end()});
  // An @file among them may have held flags.
  const auto flags = std::ranges::find_if(files, [](const std::string& word) { return word.starts_with('-'); });
  Sources sources{{files.begin(), flags}, {flags, files.end()}};
  append(sources.flags, redirect(original.flags));
  const Words last_flags = flags_from_environment();
  for (const Words& own : original.own_flags) append(sources.own_flags.emplace_back(redirect(own)), last_flags);
  if (original.own_flags.empty()) append(sources.flags, last_flags);
  if (!std::exchange(has_followed_includes_, true)) follow_includes();
  return sources;
}

Words TunedTree::redirect(const Words& arguments) {
  Words words = expand_response_files(arguments);
  for (size_t index = 0; index < words.size(); ++index) {
    std::string& word = words[index];
    const std::string flag = folder_flag_of(word);
    if (takes_next_word(word)) {
      if (++index < words.size() && !flag.empty()) words[index] = redirect_folder(words[index]);
    } else if (!flag.empty()) {
      word.replace(flag.size(), std::string::npos, redirect_folder(word.substr(flag.size())));
    } else if (std::error_code absent; written_.contains(fs::canonical(word, absent))) {
      sources_.insert(word);
      word = mirror_.reach(word);
    }
  }
  return words;
}

std::string TunedTree::redirect_folder(const fs::path& folder) {
  if (std::error_code absent; !fs::is_directory(folder, absent)) return folder;
  if (is_compilers_own(folder) && !holds_written_file(folder)) return folder;
  header_folders_.insert(folder);
  return mirror_.reach(folder);
}

bool TunedTree::holds_written_file(const fs::path& folder) const {
  std::error_code absent;
  const fs::path real = fs::canonical(folder, absent);
  return !absent && std::ranges::any_of(written_, [&](const fs::path& file) { return report::lies_in(file, real); });
}

Words TunedTree::flags_from_environment() {
  Words flags;
  for (const auto& [variable, flag] :
       {std::pair{"CPATH", "-I"}, {"C_INCLUDE_PATH", "-isystem"}, {"CPLUS_INCLUDE_PATH", "-isystem"}}) {
    Words folders;
    std::istringstream list(runtime::environment(variable));
    for (std::string folder; std::getline(list, folder, ':');) folders.push_back(folder.empty() ? "." : folder);
    if (std::ranges::none_of(folders, [&](const std::string& folder) { return holds_written_file(folder); })) continue;
    for (const std::string& folder : folders) append(flags, Words{flag, redirect_folder(folder)});
  }
  return flags;
}

// A header with no directives may include a tuned one through ".." or a link. To reach more than the compiler will read
// does no harm.
void TunedTree::follow_includes() {
  std::vector<fs::path> waiting(sources_.begin(), sources_.end());
  std::set<fs::path> seen;
  const auto visit = [&](const fs::path& file) {
    if (std::error_code absent; !fs::is_regular_file(file, absent)) return;
    mirror_.reach(file);
    const fs::path plain = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
    if (seen.insert(plain).second) waiting.push_back(plain);
  };
  // Fortran looks beside the source, whichever file holds the line.
  std::set<fs::path> folders = header_folders_;
  for (const fs::path& source : sources_) folders.insert(source.parent_path());
  std::set<std::string> searched;
  while (!waiting.empty()) {
    const fs::path file = std::move(waiting.back());
    waiting.pop_back();
    for (const std::string& name : included_names(file)) {
      visit(file.parent_path() / name);
      if (!searched.insert(name).second) continue;
      for (const fs::path& folder : folders) visit(folder / name);
    }
  }
}

}  // namespace acctune::cli
