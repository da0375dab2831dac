#pragma once

#include <optional>

#include "report/figures.h"
#include "report/page/markup.h"

namespace acctune::report {

struct Cell {
  Markup content;
  std::optional<double> value;  ///< What it sorts by. Without one it is text.
};

/// A click on a heading sorts it.
Markup sortable_table(std::string_view id, const Row& headings, const std::vector<std::vector<Cell>>& rows);

/// The first row holds the headings.
Markup plain_table(std::string_view style, const std::vector<Row>& rows);

Markup fact_list(const std::vector<Fact>& facts);

}  // namespace acctune::report
