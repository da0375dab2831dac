// HTML and SVG as a type. A string becomes markup only by being escaped, so users' text stays text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace acctune::report {

using Attributes = std::initializer_list<std::pair<std::string_view, std::string>>;

class Markup {
 public:
  Markup() = default;
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  /// For the page's own frame, style and script.
  static Markup verbatim(std::string_view html);

  const std::string& html() const { return html_; }
  Markup& operator+=(const Markup& more);
  friend Markup operator+(Markup left, const Markup& right) { return std::move(left += right); }

 private:
  std::string html_;
};

Markup element(std::string_view tag, Attributes attributes, const Markup& content = {});
Markup element(std::string_view tag, const Markup& content);
/// An element with a class.
Markup styled(std::string_view tag, std::string_view style, const Markup& content = {});

/// Nothing if there are no items.
Markup bullet_list(const std::vector<std::string>& items);

/// Closed until the reader opens it.
Markup folded(std::string_view summary, const Markup& content);

/// A unified diff, coloured.
Markup diff_block(std::string_view diff);

}  // namespace acctune::report
