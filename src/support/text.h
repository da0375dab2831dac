// Small operations on source text, which is bytes in no known encoding.
#pragma once

#include <string>
#include <string_view>

namespace acctune {

constexpr size_t kNowhere = std::string_view::npos;

/// An ASCII letter, a digit or an underscore.
bool is_name_letter(char letter);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

/// These two drop spaces and tabs.
std::string_view trim_begin(std::string_view text);
std::string_view trim_end(std::string_view text);

/// The first place from `from` on that holds no space, tab, form feed or vertical tab; or else the text's size.
size_t skip_blanks(std::string_view text, size_t from);

/// The length of the UTF-8 byte-order mark that the text begins with, or 0.
size_t byte_order_mark_length(std::string_view text);

}  // namespace acctune
