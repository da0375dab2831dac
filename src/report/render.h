#pragma once

#include <string>
#include <string_view>

#include "report/figures.h"

namespace acctune::report {

/// The before/after table for a terminal, with the notes under it.
std::string to_table(const Report& report);

/// Any rows as columns for a terminal.
std::string left_aligned(const std::vector<Row>& rows, std::string_view indent = "");

/// One self-contained page.
std::string to_html(const Report& report);

/// The page without its pictures and generated code, for a pull request or an issue.
std::string to_markdown(const Report& report);

constexpr int kSchema = 1;

/// The text of report.json. It holds the whole report, so it is also the form to store one in.
std::string to_json(const Report& report);

/// Throws UserError if the text is damaged or comes from a newer release.
Report from_json(std::string_view text);

}  // namespace acctune::report
