#include "directive/fortran_joiner.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <utility>

#include "directive/vocabulary.h"
#include "support/text.h"

namespace acctune::directive {
namespace {

constexpr std::string_view kBlanks = " \t\f";
constexpr std::string_view kDigits = "0123456789";

bool is_blank(char letter) { return kBlanks.find(letter) != kNowhere; }

Position shifted(Position position, size_t columns) {
  position.column += static_cast<int>(columns);
  return position;
}

std::string_view without_last_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string label_from(std::string_view field, const Position& position) {
  std::string label;
  for (const char letter : field) {
    if (is_blank(letter) || (letter == '0' && label.empty())) continue;
    if (kDigits.find(letter) == kNowhere) {
      throw UserError(position, "in fixed form, columns 1 to 5 hold only a label",
                      "if this file is in free form, name it .f90 or give -ffree-form");
    }
    label += letter;
  }
  return label;
}

/// The n of an nH that `text` would end in, were an H to follow; 0 if that would be no Hollerith constant.
size_t hollerith_length(std::string_view text) {
  const size_t digits = text.find_last_not_of(kDigits) + 1;
  const std::string_view before = without_last_blanks(text.substr(0, digits));
  if (digits == text.size() || text.size() - digits > 4 || before.empty()) return 0;
  const bool is_repeated = before.back() == '*' && lower_case(text.substr(0, 4)) == "data";
  if (!is_repeated && std::string_view("(,/=").find(before.back()) == kNowhere) return 0;
  return std::stoul(std::string(text.substr(digits)));
}

/// A line break with no blank beside it may lie inside a word, but people also put one between two clauses.
bool splits_word(std::string_view left, std::string_view right) {
  if (std::ranges::count(left, '(') > std::ranges::count(left, ')')) return true;
  const std::string word =
      lower_case(std::string(std::ranges::find_if_not(std::views::reverse(left), is_name_letter).base(), left.end()) +
                 std::string(right.begin(), std::ranges::find_if_not(right, is_name_letter)));
  const auto is_word = [&](const auto& known) { return known.name.substr(0, known.name.find(' ')) == word; };
  return word == "end" || std::ranges::any_of(clause_words(), is_word) ||
         std::ranges::any_of(directive_words(), is_word);
}

}  // namespace

void FortranJoiner::add(std::string_view line, const FortranLine& fields, const Position& start) {
  begin_line(line, fields, start);
  const std::string_view text = line.substr(fields.begin, fields.end - fields.begin);
  const Position position = shifted(start, fields.begin);
  if (fields.kind == LineKind::Directive) {
    add_directive(text, fields.is_marked, position);
  } else {
    add_code(text, position);
  }
  padding_ = fields.padding;
}

void FortranJoiner::begin_line(std::string_view line, const FortranLine& fields, const Position& start) {
  const Position first = shifted(start, line.find_first_not_of(kBlanks));
  if (!awaits_line() && !fields.is_marked) {
    close();
    open(fields.kind, first);
    open_->label = label_from(fields.label, first);
    return;
  }
  if (awaits_line() && open_->kind == LineKind::Directive && fields.kind == LineKind::Code) {
    throw UserError(*awaited_, "this directive ends in '&', but no directive line follows",
                    "begin its next line with !$acc");
  }
  if (awaits_line() && open_->kind != fields.kind) {
    throw UserError(first, "a directive cannot stand between the lines of a statement");
  }
  if (!open_ || open_->kind != fields.kind) {
    throw UserError(first, "this is a continuation line, but there is nothing for it to continue",
                    form_ == SourceForm::Fixed ? "in fixed form, anything in column 6 marks a continuation" : "");
  }
  held_.clear();
  awaited_.reset();
  for (; padding_ > 0 && is_in_literal(); --padding_) {
    append(' ', open_->end);
    track_literals(' ');
  }
}

void FortranJoiner::add_foreign(std::string_view line, const Position& start) {
  FortranStatement statement{.kind = LineKind::Foreign,
                             .text = std::string(line),
                             .begin = start,
                             .end = shifted(start, line.size()),
                             .runs = {{0, start}}};
  held_.push_back(std::move(statement));
}

void FortranJoiner::open(LineKind kind, const Position& position) {
  open_ = FortranStatement{.kind = kind, .begin = position, .end = position};
  significant_ = 0;
  quote_ = 0;
  hollerith_left_ = 0;
}

void FortranJoiner::close() {
  if (open_) {
    open_->text.resize(significant_);
    const bool is_empty = open_->kind == LineKind::Code && open_->text.empty();
    if (is_empty && !open_->label.empty()) throw UserError(open_->begin, "this label has no statement");
    if (!is_empty) statements_.push_back(std::move(*open_));
    open_.reset();
  }
  std::ranges::move(held_, std::back_inserter(statements_));
  held_.clear();
}

void FortranJoiner::append(char letter, const Position& position) {
  FortranStatement& statement = *open_;
  const bool is_space = is_blank(letter) && !is_in_literal();
  if (is_space && statement.text.empty()) return;
  const bool ends_label = is_space && form_ == SourceForm::Free && statement.kind == LineKind::Code &&
                          statement.label.empty() && statement.text.find_first_not_of(kDigits) == kNowhere;
  if (ends_label) {
    statement.label = label_from(std::exchange(statement.text, {}), position);
    statement.runs.clear();
    significant_ = 0;
    return;
  }
  if (statement.kind == LineKind::Code && statement.text.empty() && statement.label.empty()) statement.begin = position;
  if (statement.runs.empty() || statement.position(statement.text.size()) != position) {
    statement.runs.push_back({statement.text.size(), position});
  }
  statement.text += is_space ? ' ' : letter;
  if (is_space) return;
  significant_ = statement.text.size();
  statement.end = shifted(position, 1);
}

void FortranJoiner::track_literals(char letter) {
  if (hollerith_left_ > 0) {
    --hollerith_left_;
  } else if (quote_ != 0) {
    if (letter == quote_) quote_ = 0;
  } else if (letter == '\'' || letter == '"') {
    quote_ = letter;
  } else if (letter == 'h' || letter == 'H') {
    hollerith_left_ = hollerith_length(std::string_view(open_->text).substr(0, open_->text.size() - 1));
  }
}

void FortranJoiner::add_code(std::string_view text, Position position) {
  for (size_t index = 0; index < text.size(); ++index, ++position.column) {
    const char letter = text[index];
    if (letter == '&' && form_ == SourceForm::Free) {
      const size_t next = text.find_first_not_of(kBlanks, index + 1);
      if (next == kNowhere || (text[next] == '!' && !is_in_literal())) {
        awaited_ = position;
        return;
      }
    }
    if (letter == '!' && !is_in_literal()) return;
    if (letter == ';' && !is_in_literal()) {
      close();
      open(LineKind::Code, position);
      continue;
    }
    append(letter, position);
    track_literals(letter);
  }
}

void FortranJoiner::add_directive(std::string_view text, bool may_split_word, Position position) {
  text = text.substr(0, comment_in_directive(text));
  if (const std::string_view trimmed = without_last_blanks(text); trimmed.ends_with('&')) {
    text = trimmed.substr(0, trimmed.size() - 1);
    awaited_ = shifted(position, text.size());
  }
  if (!may_split_word || !splits_word(open_->text, text)) append(' ', open_->end);
  for (const char letter : text) {
    append(letter, position);
    ++position.column;
  }
}

std::vector<FortranStatement> FortranJoiner::finish() && {
  if (awaits_line()) throw UserError(*awaited_, "the file ends where this '&' promises another line");
  close();
  return std::move(statements_);
}

}  // namespace acctune::directive
