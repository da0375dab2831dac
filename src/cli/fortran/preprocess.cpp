#include "cli/fortran/preprocess.h"

#include <iomanip>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

std::string in_quotes(const fs::path& path) {
  std::ostringstream text;
  text << std::quoted(path.string());
  return text.str();
}

/// Copies of a source and the headers that it names in quotes, in which each '#' stands in column 1.
class FlushCopies {
 public:
  explicit FlushCopies(const FortranSettings& settings) : settings_(&settings) {}

  bool has_moved_a_line() const { return has_moved_a_line_; }

  fs::path copy_of(const fs::path& file) {
    const auto [entry, is_new] =
        copies_.emplace(file.lexically_normal(), folder_.path() / std::to_string(copies_.size()));
    if (!is_new) return entry->second;
    std::string bytes = read_file(file);
    bytes.erase(0, byte_order_mark_length(bytes));
    std::istringstream lines(bytes);
    std::string text = fmt::format("#line 1 {}\n", in_quotes(file));
    for (std::string line; std::getline(lines, line);) text += flush(line, file) + '\n';
    write_file(entry->second, text);
    return entry->second;
  }

  /// The copies will be gone by the time that anything follows a line marker.
  std::string with_original_names(std::string text) const {
    for (const auto& [file, copy] : copies_) {
      const std::string from = in_quotes(copy);
      const std::string to = in_quotes(file);
      for (size_t at = text.find(from); at != kNowhere; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    }
    return text;
  }

 private:
  std::string flush(const std::string& line, const fs::path& file) {
    const directive::FortranLine fields = directive::classify(line, settings_->layout);
    if (fields.kind != directive::LineKind::Preprocessor) return line;
    has_moved_a_line_ = has_moved_a_line_ || fields.begin > 0;
    std::string text = line.substr(fields.begin);
    const size_t open = text.find('"');
    const size_t close = text.find('"', open + 1);
    if (close == kNowhere || text.find("include") != text.find_first_not_of("# \t")) return text;
    std::vector<fs::path> folders = settings_->include_folders;
    folders.insert(folders.begin(), file.parent_path());
    for (const fs::path& folder : folders) {
      const fs::path header = folder / text.substr(open + 1, close - open - 1);
      if (std::error_code absent; fs::is_regular_file(header, absent))
        return fmt::format("#include \"{}\"", copy_of(header).string());
    }
    return text;
  }

  const FortranSettings* settings_;
  TemporaryFolder folder_;
  std::map<fs::path, fs::path> copies_;
  bool has_moved_a_line_ = false;
};

}  // namespace

std::string preprocess(const fs::path& source, const FortranSettings& settings, Words command) {
  FlushCopies copies(settings);
  const fs::path copy = copies.copy_of(source);
  if (copies.has_moved_a_line())
    command.insert(command.begin() + 1, "-I" + fs::absolute(source).parent_path().string());
  append(command, Words{"-E", "-cpp", "-x", "f95-cpp-input", copies.has_moved_a_line() ? copy : source});
  // The form means nothing to the preprocessor, but gfortran warns if it has to guess.
  command.emplace_back(settings.layout.form == directive::SourceForm::Fixed ? "-ffixed-form" : "-ffree-form");
  const Outcome outcome = run({.arguments = command});
  fmt::print(stderr, "{}", outcome.errors);
  if (!outcome.succeeded()) throw UserError(fmt::format("{} failed to preprocess {}", command[0], source.string()));
  return copies.with_original_names(outcome.output);
}

}  // namespace acctune::cli
