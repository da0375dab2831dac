#include "report/fortran_directive.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "report/source_text.h"
#include "support/text.h"

namespace acctune::report {
namespace {

using directive::FortranLine;
using directive::LineKind;

std::vector<std::string_view> split_at_breaks(std::string_view body) {
  std::vector<std::string_view> texts;
  for (size_t end = 0; (end = body.find(FortranDirective::kBreak)) != kNowhere;) {
    texts.push_back(body.substr(0, end));
    body.remove_prefix(end + FortranDirective::kBreak.size());
  }
  texts.push_back(body);
  return texts;
}

bool is_continued_below(const SourceText& text, int number) {
  for (; text.has_line(number); ++number) {
    const FortranLine fields = classify(text.line(number), *text.fortran_layout());
    if (fields.kind != LineKind::Comment && fields.kind != LineKind::Preprocessor)
      return fields.kind == LineKind::Directive && fields.is_marked;
  }
  return false;
}

/// How much of the text goes on a line with this much room: whole clauses if possible, or else whole items.
size_t break_point(std::string_view text, size_t room) {
  size_t between_clauses = 0;
  size_t between_items = 0;
  size_t between_tokens = 0;
  int depth = 0;
  for (size_t index = text.find_first_not_of(" \t"); index < text.size(); ++index) {
    // A name that is longer than any line is better too long than cut.
    if (index >= room && between_tokens + between_clauses > 0) break;
    const char letter = text[index];
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (letter == ' ' && depth == 0 && text[index - 1] != ' ') between_clauses = index;
    if (letter == ',' && depth == 1) between_items = index + 1;
    if (std::string_view(",(:%+-").find(letter) != kNowhere) between_tokens = index + 1;
  }
  for (const size_t point : {between_clauses, between_items, between_tokens}) {
    if (point > 0) return point;
  }
  return text.size();
}

bool touch(std::string_view left, std::string_view right) {
  return !left.ends_with(' ') && !right.starts_with(' ') && !right.starts_with('\t');
}

}  // namespace

std::shared_ptr<const FortranDirective> FortranDirective::read(const SourceText& text, int number) {
  FortranDirective found(*text.fortran_layout());
  const int first = number;
  std::string above;
  for (bool is_awaited = false; text.has_line(number); ++number) {
    const std::string_view line = text.line(number);
    const FortranLine fields = classify(line, found.layout_);
    if (number > first && fields.kind == LineKind::Comment) {
      above.append(line).append(text.ending(number));
      continue;
    }
    if (fields.kind == LineKind::Preprocessor && (is_awaited || is_continued_below(text, number))) return nullptr;
    if (fields.kind != LineKind::Directive || (number > first && !is_awaited && !fields.is_marked)) break;

    const size_t comment = fields.begin + directive::comment_in_directive(line.substr(fields.begin));
    std::string_view own = trim_end(line.substr(fields.begin, std::min(comment, fields.end) - fields.begin));
    is_awaited = own.ends_with('&');
    if (is_awaited) own = trim_end(own.substr(0, own.size() - 1));
    found.lines_.push_back({.above = std::exchange(above, {}),
                            .prefix = std::string(line.substr(0, fields.begin)),
                            .text = std::string(own),
                            .tail = std::string(line.substr(fields.begin + own.size())),
                            .comment = std::string(comment < fields.end ? line.substr(comment) : ""),
                            .beyond = std::string(comment < fields.end ? "" : line.substr(fields.end)),
                            .ending = std::string(text.ending(number))});
    found.body_.append(number > first ? kBreak : "").append(own);
    found.size_ = text.line_begin(number + 1) - text.line_begin(first);
  }
  if (found.lines_.empty()) return nullptr;
  const std::string_view name = trim_begin(found.body_);
  found.is_upper_case_ = std::ranges::none_of(name.substr(0, name.find_first_of(" (")),
                                              [](unsigned char letter) { return std::islower(letter); });
  return std::make_shared<const FortranDirective>(std::move(found));
}

FortranDirective FortranDirective::beside(const SourceText& text, int number) {
  FortranDirective added(*text.fortran_layout());
  Line line{.prefix = added.is_fixed() ? "!$acc " : "!$acc", .ending = std::string(text.ending(1))};
  if (line.ending.empty()) line.ending = "\n";
  for (int distance = 0; text.has_line(number - distance) || text.has_line(number + distance); ++distance) {
    const auto is_first_line = [&](int other) {
      const FortranLine fields = text.has_line(other) ? classify(text.line(other), added.layout_) : FortranLine();
      return fields.kind == LineKind::Directive && !fields.is_marked;
    };
    const int nearest = is_first_line(number - distance) ? number - distance : number + distance;
    const auto model = is_first_line(nearest) ? read(text, nearest) : nullptr;
    if (!model) continue;
    const std::string_view indent = text.indent(nearest).empty() ? "" : text.indent(number);
    line.prefix = std::string(indent) + model->first_prefix().substr(text.indent(nearest).size());
    added.is_upper_case_ = model->is_upper_case_;
    break;
  }
  added.lines_ = {line};
  return added;
}

std::string FortranDirective::in_own_case(std::string text) const {
  return is_upper_case_ ? upper_case(text) : std::move(text);
}

std::string FortranDirective::continuation_prefix() const {
  if (lines_.size() > 1) return lines_[1].prefix;
  return is_fixed() ? first_prefix().substr(0, 5) + '&' : first_prefix() + '&';
}

std::string FortranDirective::write_line(const Line& line, std::string prefix, std::string_view text,
                                         bool is_last) const {
  const bool serves_both_forms = std::ranges::any_of(lines_, [](const Line& any) { return any.beyond == "&"; });
  size_t columns = layout_.columns > 0 ? layout_.columns : directive::kFreeFormColumns;
  if (serves_both_forms) columns = directive::kFixedFormColumns;
  const std::string_view mark = is_fixed() ? "" : " &";
  const std::string ending = line.ending.empty() ? lines_.front().ending : line.ending;
  std::string written;
  while (true) {
    // Only fixed form may have text right behind the first sentinel's column.
    if (touch(prefix, text) && text != line.text) prefix += ' ';
    const bool fits = prefix.size() + text.size() + (is_last ? 0 : mark.size()) <= columns;
    const size_t length =
        fits ? text.size() : break_point(text, columns - std::min(columns, prefix.size() + mark.size()));
    std::string row = prefix.append(text.substr(0, length));
    text = trim_begin(text.substr(length));
    const bool goes_on = !text.empty() || !is_last;
    if (goes_on) row += mark;
    const std::string beyond = serves_both_forms ? std::string(static_cast<size_t>(goes_on), '&') : line.beyond;
    if (!beyond.empty()) row.append(columns - std::min(columns, row.size()), ' ').append(beyond);
    written += row;
    if (text.empty()) break;
    written += ending.empty() ? "\n" : ending;
    prefix = continuation_prefix();
  }
  return written.append(line.comment.empty() ? "" : " ").append(line.comment).append(line.ending);
}

std::string FortranDirective::with_body(std::string_view body) const {
  std::vector<std::string_view> texts = split_at_breaks(body);
  texts.resize(lines_.size());
  const auto has_text = [](std::string_view text) { return !trim_begin(text).empty(); };
  std::string written;
  bool is_first = true;
  for (size_t index = 0; index < lines_.size(); ++index) {
    const Line& line = lines_[index];
    const std::string_view text = trim_end(texts[index]);
    const bool is_last = std::none_of(texts.begin() + index + 1, texts.end(), has_text);
    const bool keeps_its_place = is_first == (index == 0) && is_last == (index + 1 == lines_.size());
    written += line.above;
    if (!has_text(text)) {
      const std::string indent = line.prefix.substr(0, line.prefix.find_first_not_of(" \t"));
      if (!line.comment.empty()) written += indent + line.comment + line.ending;
      continue;
    }
    written += text == line.text && keeps_its_place
                   ? line.prefix + line.text + line.tail + line.ending
                   : write_line(line, is_first ? first_prefix() : line.prefix,
                                line.text.empty() && is_fixed() ? trim_begin(text) : text, is_last);
    is_first = false;
  }
  return written;
}

}  // namespace acctune::report
