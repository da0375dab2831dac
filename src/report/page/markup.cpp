#include "report/page/markup.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/terminal.h"

namespace acctune::report {

Markup::Markup(std::string_view text) {
  std::string lines(text);
  std::erase(lines, '\r');
  for (const char letter : printable(lines)) {
    switch (letter) {
      case '&': html_ += "&amp;"; break;
      case '<': html_ += "&lt;"; break;
      case '>': html_ += "&gt;"; break;
      case '"': html_ += "&quot;"; break;
      default: html_ += letter;
    }
  }
}

Markup Markup::verbatim(std::string_view html) {
  Markup markup;
  markup.html_ = html;
  return markup;
}

Markup& Markup::operator+=(const Markup& more) {
  html_ += more.html_;
  return *this;
}

Markup element(std::string_view tag, Attributes attributes, const Markup& content) {
  std::string start(tag);
  for (const auto& [name, value] : attributes) start += fmt::format(" {}=\"{}\"", name, Markup(value).html());
  return Markup::verbatim(fmt::format("<{}>{}</{}>", start, content.html(), tag));
}

Markup element(std::string_view tag, const Markup& content) { return element(tag, {}, content); }

Markup styled(std::string_view tag, std::string_view style, const Markup& content) {
  return element(tag, {{"class", std::string(style)}}, content);
}

Markup bullet_list(const std::vector<std::string>& items) {
  Markup list;
  for (const std::string& item : items) list += element("li", item);
  return items.empty() ? list : element("ul", list);
}

Markup folded(std::string_view summary, const Markup& content) {
  return element("details", element("summary", summary) + content);
}

Markup diff_block(std::string_view diff) {
  Markup lines;
  while (!diff.empty()) {
    const std::string_view line = diff.substr(0, diff.find('\n'));
    diff.remove_prefix(std::min(line.size() + 1, diff.size()));
    if (line.starts_with("@@") || line.starts_with("--- ") || line.starts_with("+++ ")) {
      lines += styled("span", "quiet", line);
    } else if (line.starts_with('+') || line.starts_with('-')) {
      lines += element(line[0] == '+' ? "ins" : "del", line);
    } else {
      lines += element("span", line);
    }
  }
  return styled("pre", "diff", element("code", lines));
}

}  // namespace acctune::report
