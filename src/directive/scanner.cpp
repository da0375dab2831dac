#include "directive/scanner.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "support/text.h"

namespace acctune::directive {
namespace {

constexpr std::string_view kOpenings = "([{";
constexpr std::string_view kClosings = ")]}";

bool is_space(unsigned char letter) { return std::isspace(letter) != 0; }
bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_in_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

}  // namespace

void Context::fail(size_t offset, std::string message, std::string advice) const {
  throw UserError(locate(offset), std::move(message), std::move(advice));
}

void Context::warn(size_t offset, std::string message, std::string advice) const {
  warnings.push_back({Severity::Warning, locate(offset), std::move(message), std::move(advice)});
}

std::string Context::keyword(std::string_view word) const {
  return dialect == Dialect::Fortran ? lower_case(word) : std::string(word);
}

Scanner::Scanner(const Text& piece, const Context& context)
    : text_(piece.text), origin_(piece.offset), context_(&context) {
  skip_space();
}

void Scanner::skip_space() {
  while (!at_end() && is_space(text_[next_])) ++next_;
}

size_t Scanner::name_end(size_t from) const {
  while (from < text_.size() && is_in_name(text_[from])) ++from;
  return from;
}

bool Scanner::take(std::string_view symbol) {
  if (!looks_at(symbol)) return false;
  next_ += symbol.size();
  skip_space();
  return true;
}

bool Scanner::take_keywords(std::string_view keywords) {
  Scanner ahead = *this;
  while (!keywords.empty()) {
    const std::string_view word = keywords.substr(0, keywords.find(' '));
    keywords.remove_prefix(std::min(word.size() + 1, keywords.size()));
    if (context_->keyword(text_.substr(ahead.next_, word.size())) != word) return false;
    ahead.next_ += word.size();
    const bool may_run_on = context_->dialect == Dialect::Fortran && !keywords.empty();
    if (!may_run_on && name_end(ahead.next_) != ahead.next_) return false;
    ahead.skip_space();
  }
  *this = ahead;
  return true;
}

bool Scanner::take_label(std::string_view keyword) {
  Scanner ahead = *this;
  if (!ahead.take_keywords(keyword) || ahead.looks_at("::") || !ahead.take(":")) return false;
  *this = ahead;
  return true;
}

Text Scanner::take_name() {
  const size_t begin = offset();
  if (!at_end() && !is_digit(text_[next_])) next_ = name_end(next_);
  skip_space();
  return since(begin);
}

size_t Scanner::after_quoted(size_t index) const {
  for (size_t end = index + 1; end < text_.size(); ++end) {
    if (text_[end] == text_[index]) return end + 1;
    if (text_[end] == '\\' && context_->dialect == Dialect::C) ++end;
  }
  context_->fail(origin_ + index, "this quotation is never closed");
}

size_t Scanner::after(size_t index) const {
  std::vector<size_t> open;
  do {
    if (index >= text_.size()) {
      context_->fail(origin_ + open.back(), fmt::format("this '{}' is never closed", text_[open.back()]));
    }
    const char letter = text_[index];
    if (is_in_name(letter)) {
      index = name_end(index);
      while (is_digit(letter) && text_.substr(index).starts_with('\'')) index = name_end(index + 1);  // 1'000
    } else if (letter == '"' || letter == '\'') {
      index = after_quoted(index);
    } else if (const size_t closing = kClosings.find(letter); closing != std::string_view::npos) {
      if (open.empty() || text_[open.back()] != kOpenings[closing]) {
        context_->fail(origin_ + index, fmt::format("this '{}' closes no '{}'", letter, kOpenings[closing]));
      }
      open.pop_back();
      ++index;
    } else {
      if (kOpenings.find(letter) != std::string_view::npos) open.push_back(index);
      index += context_->dialect == Dialect::C && text_.substr(index).starts_with("::") ? 2 : 1;
    }
  } while (!open.empty());
  return index;
}

std::optional<Text> Scanner::take_brackets(char opening) {
  if (at_end() || text_[next_] != opening) return std::nullopt;
  const size_t end = after(next_);
  Text inside = trimmed(next_ + 1, end - 1);
  next_ = end;
  skip_space();
  return inside;
}

std::vector<Text> Scanner::take_pieces(char separator) {
  std::vector<Text> pieces;
  size_t begin = next_;
  int conditionals = 0;
  while (!at_end()) {
    const size_t end = after(next_);
    const char symbol = end == next_ + 1 ? text_[next_] : ' ';
    if (symbol == '?') {
      ++conditionals;
    } else if (symbol == ':' && conditionals > 0) {
      --conditionals;
    } else if (symbol == separator) {
      pieces.push_back(trimmed(begin, next_));
      begin = end;
    }
    next_ = end;
  }
  pieces.push_back(trimmed(begin, next_));
  return pieces;
}

Text Scanner::take_rest() {
  const size_t begin = offset();
  next_ = text_.size();
  return since(begin);
}

Text Scanner::since(size_t begin) const { return trimmed(begin - origin_, next_); }

Text Scanner::trimmed(size_t begin, size_t end) const {
  while (begin < end && is_space(text_[begin])) ++begin;
  while (begin < end && is_space(text_[end - 1])) --end;
  return {std::string(text_.substr(begin, end - begin)), origin_ + begin};
}

std::string Scanner::upcoming() const {
  if (at_end()) return "nothing";
  return fmt::format("'{}'", text_.substr(next_, std::max<size_t>(name_end(next_) - next_, 1)));
}

}  // namespace acctune::directive
