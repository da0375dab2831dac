#include "report/source_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/text.h"

namespace acctune::report {
namespace {

size_t ending_length(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

/// Compilers allow blanks between the backslash and the line's end.
size_t splice_length(std::string_view text) {
  if (!text.starts_with('\\')) return 0;
  const size_t end = skip_blanks(text, 1);
  const size_t ending = ending_length(text.substr(end));
  return ending == 0 ? 0 : end + ending;
}

size_t comment_length(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with("//")) return 0;
  size_t end = 2;
  while (end < text.size() && ending_length(text.substr(end)) == 0) {
    end += std::max<size_t>(splice_length(text.substr(end)), 1);
  }
  return end;
}

/// A string that closes on its line, or else one byte.
size_t token_length(std::string_view text) {
  if (!text.starts_with('"')) return 1;
  const size_t close = text.find_first_of("\"\r\n", 1);
  return close != std::string_view::npos && text[close] == '"' ? close + 1 : 1;
}

void read_body(Pragma& pragma, std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty() && ending_length(rest) == 0) {
    const size_t comment = comment_length(rest);
    if (comment > 0) pragma.comments.push_back(rest.substr(0, comment));
    if (const size_t blank = comment + splice_length(rest); blank > 0) {
      pragma.plain.append(blank, ' ');
    } else {
      pragma.plain += rest.substr(0, token_length(rest));
    }
    rest = text.substr(pragma.plain.size());
  }
  pragma.body = text.substr(0, pragma.plain.size());
  pragma.ending = rest.substr(0, ending_length(rest));
}

std::optional<Pragma> fortran_pragma_at(const SourceText& text, int number) {
  Pragma pragma{.begin = text.line_begin(number), .fortran = FortranDirective::read(text, number)};
  if (!pragma.fortran) return std::nullopt;
  pragma.plain = pragma.fortran->body();
  pragma.body = pragma.fortran->body();
  constexpr std::string_view kBreak = FortranDirective::kBreak;
  for (size_t at = 0; (at = pragma.plain.find(kBreak, at)) != std::string::npos;)
    pragma.plain.replace(at, kBreak.size(), kBreak.size(), ' ');
  return pragma;
}

}  // namespace

size_t Pragma::end() const {
  return begin + (fortran ? fortran->size() : indent.size() + sentinel.size() + body.size() + ending.size());
}

std::string Pragma::with_body(std::string_view other) const {
  return fortran ? fortran->with_body(other) : fmt::format("{}{}{}{}", indent, sentinel, other, ending);
}

std::string Pragma::comments_alone() const {
  if (fortran) return fortran->with_body("");
  return comments.empty() ? "" : fmt::format("{}{}{}", indent, fmt::join(comments, " "), ending);
}

SourceText::SourceText(std::string_view bytes, const ir::SourceFile& file) : SourceText(bytes) {
  if (file.notation == ir::Notation::C) return;
  layout_ = {file.notation == ir::Notation::FixedForm ? directive::SourceForm::Fixed : directive::SourceForm::Free,
             file.columns};
}

SourceText::SourceText(std::string_view bytes, std::optional<directive::FortranLayout> layout)
    : bytes_(bytes), layout_(layout) {
  size_t next = byte_order_mark_length(bytes);
  while (next < bytes.size()) {
    starts_.push_back(next);
    next = std::min(bytes.find_first_of("\r\n", next), bytes.size());
    next += ending_length(bytes.substr(next));
  }
  starts_.push_back(bytes.size());
}

std::string_view SourceText::line(int number) const {
  const std::string_view rest = bytes_.substr(line_begin(number));
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string_view SourceText::ending(int number) const {
  const size_t begin = line_begin(number) + line(number).size();
  return bytes_.substr(begin, starts_[number] - begin);
}

std::string_view SourceText::indent(int number) const { return line(number).substr(0, skip_blanks(line(number), 0)); }

std::optional<Pragma> SourceText::pragma_at(int number) const {
  if (!has_line(number)) return std::nullopt;
  if (layout_) return fortran_pragma_at(*this, number);
  Pragma pragma{.begin = line_begin(number), .indent = indent(number)};
  const std::string_view text = bytes_.substr(pragma.begin + pragma.indent.size());
  size_t next = 0;
  for (const std::string_view word : {"#", "pragma", "acc"}) {
    next = skip_blanks(text, next);
    if (!text.substr(next).starts_with(word)) return std::nullopt;
    next += word.size();
  }
  pragma.sentinel = text.substr(0, next);
  read_body(pragma, text.substr(next));
  return pragma;
}

}  // namespace acctune::report
