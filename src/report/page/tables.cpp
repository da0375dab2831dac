#include "report/page/tables.h"

#include <fmt/format.h>

namespace acctune::report {
namespace {

Markup scrolling(Attributes attributes, const Markup& headings, const Markup& rows) {
  return styled("div", "scroll",
                element("table", attributes, element("thead", element("tr", headings)) + element("tbody", rows)));
}

}  // namespace

Markup sortable_table(std::string_view id, const Row& headings, const std::vector<std::vector<Cell>>& rows) {
  Markup head;
  for (const std::string& heading : headings) head += element("th", element("button", heading));
  Markup body;
  for (const std::vector<Cell>& row : rows) {
    Markup cells;
    for (const auto& [content, value] : row) {
      cells += value ? element("td", {{"data-value", fmt::to_string(*value)}}, content) : element("td", content);
    }
    body += element("tr", cells) + "\n";
  }
  return scrolling({{"id", std::string(id)}, {"class", "figures sortable"}}, head, body);
}

Markup plain_table(std::string_view style, const std::vector<Row>& rows) {
  Markup head;
  for (const std::string& heading : rows.front()) head += element("th", heading);
  Markup body;
  for (size_t row = 1; row < rows.size(); ++row) {
    Markup cells;
    for (const std::string& cell : rows[row]) cells += element("td", cell);
    body += element("tr", cells) + "\n";
  }
  return scrolling({{"class", std::string(style)}}, head, body);
}

Markup fact_list(const std::vector<Fact>& facts) {
  Markup list;
  for (const Fact& fact : facts) list += element("dt", fact.name) + element("dd", fact.value);
  return element("dl", list);
}

}  // namespace acctune::report
