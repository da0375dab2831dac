#include "directive/fortran_source.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "directive/fortran_joiner.h"
#include "directive/parse.h"
#include "directive/scanner.h"
#include "support/files.h"
#include "support/text.h"

namespace acctune::directive {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestInclude = 64;

std::string_view take_line(std::string_view& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find_first_of("\r\n"));
  bytes.remove_prefix(line.size());
  bytes.remove_prefix(std::min<size_t>(bytes.starts_with("\r\n") ? 2 : 1, bytes.size()));
  return line;
}

/// The file that `include 'name'` names, if that is all that the text holds.
std::optional<std::string> included_name(std::string_view text, SourceForm form) {
  text = trim_begin(text);
  for (const char letter : std::string_view("include")) {
    if (text.empty() || std::tolower(static_cast<unsigned char>(text[0])) != letter) return std::nullopt;
    text = form == SourceForm::Fixed ? trim_begin(text.substr(1)) : text.substr(1);
  }
  text = trim_begin(text);
  const size_t close = text.starts_with('"') || text.starts_with('\'') ? text.find(text[0], 1) : kNowhere;
  if (close == kNowhere) return std::nullopt;
  const std::string_view rest = trim_begin(text.substr(close + 1));
  if (!rest.empty() && !rest.starts_with('!')) return std::nullopt;
  return std::string(text.substr(1, close - 1));
}

/// Reads `# 12 "file"` or `#line 12 "file"` into the place of the next line.
bool read_line_marker(std::string_view text, Position& next) {
  text = trim_begin(text.substr(1));
  if (text.starts_with("line")) text = trim_begin(text.substr(4));
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), next.line);
  if (error != std::errc()) return false;
  text = trim_begin(text.substr(end - text.data()));
  if (!text.starts_with('"')) return true;
  std::string name;
  for (size_t index = 1; index < text.size() && text[index] != '"'; ++index) {
    if (text[index] == '\\' && index + 1 < text.size()) ++index;
    name += text[index];
  }
  next.file = FileName(name);
  return true;
}

class Reader {
 public:
  Reader(const fs::path& path, const FortranLayout& layout, std::vector<fs::path> include_folders)
      : source_{.layout = layout, .files = {path}}, folders_(std::move(include_folders)), joiner_(layout.form) {
    folders_.insert(folders_.begin(), path.parent_path());
  }

  void read(std::string_view bytes, const fs::path& path, int depth) {
    Position next{FileName(path.string()), 1, 1};
    if (bytes.find('\0') != kNowhere) {
      throw UserError({next.file}, "this is no text file, or it is saved as UTF-16", "save it as UTF-8");
    }
    bytes.remove_prefix(byte_order_mark_length(bytes));
    while (!bytes.empty()) {
      const std::string_view line = take_line(bytes);
      const Position start = next;
      ++next.line;
      const FortranLine fields = classify(line, source_.layout);
      const std::string_view text = line.substr(fields.begin, fields.end - fields.begin);
      if (fields.kind == LineKind::Preprocessor) {
        follow_preprocessor_line(text, start, next);
      } else if (fields.kind == LineKind::Foreign) {
        joiner_.add_foreign(text, start);
      } else if (fields.kind == LineKind::Comment) {
        check_comment(line, start);
      } else if (const auto name =
                     is_include_candidate(fields) ? included_name(text, source_.layout.form) : std::nullopt) {
        include(*name, start, depth);
      } else {
        if (fields.kind == LineKind::Directive) check_lost_text(line, fields, start);
        joiner_.add(line, fields, start);
      }
    }
  }

  FortranSource finish() && {
    source_.statements = std::move(joiner_).finish();
    return std::move(source_);
  }

 private:
  static bool is_include_candidate(const FortranLine& fields) {
    return fields.kind == LineKind::Code && !fields.is_marked && trim_begin(fields.label).empty();
  }

  void warn(const Position& position, std::string message, std::string advice) {
    source_.warnings.push_back({Severity::Warning, position, std::move(message), std::move(advice)});
  }

  void note_file(const std::string& path) {
    if (std::ranges::find(source_.files, path) == source_.files.end()) source_.files.push_back(path);
  }

  void follow_preprocessor_line(std::string_view text, const Position& start, Position& next) {
    if (read_line_marker(text, next)) {
      std::error_code absent;
      if (fs::is_regular_file(next.file.path(), absent)) note_file(next.file.path());
    } else if (!trim_begin(text.substr(1)).starts_with("pragma")) {
      warn(start, "this preprocessor line is ignored", "name the file .F90 or .F, or give -cpp");
    }
  }

  void check_comment(std::string_view line, const Position& start) {
    if (!begins_with_sentinel(line)) return;
    warn(start, "this directive is only a comment", "in fixed form, !$acc must begin in column 1");
  }

  /// Beyond the last column there may be a sequence number, or the '&' of a file that serves in both forms.
  void check_lost_text(std::string_view line, const FortranLine& fields, Position position) {
    const std::string_view text = line.substr(fields.begin, comment_in_directive(line.substr(fields.begin)));
    const std::string_view lost = text.substr(std::min(fields.end - fields.begin, text.size()));
    const std::string_view first = trim_begin(lost);
    const bool is_number =
        lost.size() <= 8 && lost.find_first_of("(),") == kNowhere && lost.find_first_of("0123456789") != kNowhere;
    if (first.empty() || first.starts_with('&') || is_number) return;
    position.column = static_cast<int>(fields.end) + 1;
    throw UserError(position, fmt::format("this directive runs past column {}", source_.layout.columns),
                    "continue it on a line that begins !$acc&, or give -ffixed-line-length-none");
  }

  void include(const std::string& name, const Position& start, int depth) {
    if (depth == kDeepestInclude) throw UserError(start, fmt::format("'{}' includes itself", name));
    std::vector<fs::path> folders = folders_;
    folders.push_back(fs::path(start.file.path()).parent_path());
    for (const fs::path& folder : folders) {
      const fs::path path = folder / name;
      std::error_code absent;
      if (!fs::is_regular_file(path, absent)) continue;
      note_file(path);
      read(read_file(path), path, depth + 1);
      return;
    }
    throw UserError(start, fmt::format("there is no file '{}' to include", name), "name its folder with -I");
  }

  FortranSource source_;
  std::vector<fs::path> folders_;
  FortranJoiner joiner_;
};

}  // namespace

Position FortranStatement::position(size_t offset) const {
  const auto next = std::ranges::upper_bound(runs, offset, {}, &Run::offset);
  if (next == runs.begin()) return begin;
  Position found = next[-1].position;
  found.column += static_cast<int>(offset - next[-1].offset);
  return found;
}

FortranSource read_fortran(std::string_view bytes, const fs::path& path, const FortranLayout& layout,
                           const std::vector<fs::path>& include_folders) {
  Reader reader(path, layout, include_folders);
  reader.read(bytes, path, 0);
  return std::move(reader).finish();
}

Directive parse(const FortranStatement& statement, std::vector<Diagnostic>& warnings) {
  return parse(statement.text, Dialect::Fortran, [&](size_t offset) { return statement.position(offset); }, warnings);
}

std::string line_marker(const Position& position) {
  std::string name;
  for (const char letter : position.file.path()) {
    if (letter == '"' || letter == '\\') name += '\\';
    name += letter == '\n' ? '?' : letter;
  }
  return fmt::format("# {} \"{}\"\n", position.line, name);
}

std::string write_statement(SourceForm form, std::string_view label, std::string_view text) {
  if (form == SourceForm::Fixed) return fmt::format("{:<5} {}\n", label, text);
  return fmt::format("{}{}{}\n", label, label.empty() ? "" : " ", text);
}

}  // namespace acctune::directive
