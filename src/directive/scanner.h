// Cuts a directive's text into pieces without understanding its expressions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "directive/parse.h"

namespace acctune::directive {

/// The text being parsed, and where complaints about it go.
struct Context {
  Dialect dialect;
  const Locator& locate;
  std::vector<Diagnostic>& warnings;

  [[noreturn]] void fail(size_t offset, std::string message, std::string advice = {}) const;
  void warn(size_t offset, std::string message, std::string advice = {}) const;
  /// A keyword as the tables spell it: Fortran's are blind to case.
  std::string keyword(std::string_view word) const;
};

/// A cursor over one piece of the text, which must outlive it. It always rests on something other than space.
class Scanner {
 public:
  Scanner(const Text& piece, const Context& context);

  bool at_end() const { return next_ == text_.size(); }
  size_t offset() const { return origin_ + next_; }
  bool looks_at(std::string_view symbol) const { return text_.substr(next_).starts_with(symbol); }
  bool take(std::string_view symbol);
  /// Takes keywords such as "enter data", or nothing.
  bool take_keywords(std::string_view keywords);
  /// Takes `keyword:`, or nothing.
  bool take_label(std::string_view keyword);
  /// An identifier, or empty text if none is next.
  Text take_name();
  /// The inside of the brackets that `opening` begins, if they are next.
  std::optional<Text> take_brackets(char opening);
  /// The rest, cut at each ',' or ':' that is outside brackets, strings, `::` and `?:`.
  std::vector<Text> take_pieces(char separator);
  Text take_rest();
  /// What has been taken from `begin`, an earlier offset(), on.
  Text since(size_t begin) const;
  /// What is next, quoted for a message.
  std::string upcoming() const;

 private:
  void skip_space();
  size_t name_end(size_t from) const;
  /// The index after the token or bracketed group at `index`.
  size_t after(size_t index) const;
  size_t after_quoted(size_t index) const;
  Text trimmed(size_t begin, size_t end) const;

  std::string_view text_;
  size_t origin_;
  size_t next_ = 0;
  const Context* context_;
};

}  // namespace acctune::directive
