#include "frontend/common/launch_layout.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "frontend/common/host_launch.h"
#include "support/text.h"

namespace acctune::frontend {
namespace {

/// So that "(n)" and "n" are one value.
std::string unbracketed(const std::string& field) {
  if (!field.starts_with('(') || !field.ends_with(')')) return field;
  const std::string inner = field.substr(1, field.size() - 2);
  return std::ranges::all_of(inner, is_name_letter) ? inner : field;
}

/// Not "010", "0x10" or "10u", which are left to the host compiler.
bool is_decimal(const std::string& text) {
  long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text;
}

/// As string_literal writes one.
bool is_string(const std::string& text) { return text.starts_with('"') && text.find('"', 1) == text.size() - 1; }

}  // namespace

void LaunchLayout::add(const std::vector<std::string>& fields) {
  for (const std::string& field : fields) layout_ += word_for(unbracketed(field)) + ' ';
}

void LaunchLayout::add_address_of(const std::string& integer) { layout_ += fmt::format("&{} ", index_of(integer)); }

std::string LaunchLayout::word_for(const std::string& field) {
  if (field == kNull) return "0";
  if (is_decimal(field)) return field;
  if (is_string(field)) return fmt::format("'{}\\000", field.substr(1, field.size() - 2));
  return fmt::format("#{}", index_of(field));
}

size_t LaunchLayout::index_of(const std::string& value) {
  const auto [entry, is_new] = indices_.try_emplace(value, indices_.size());
  if (is_new) values_ += fmt::format(",\n        ACCTUNE_LONG(({}))", value);
  return entry->second;
}

std::string LaunchLayout::arguments() const {
  return fmt::format("__extension__ \"{} {}\"{}", indices_.size(), layout_, values_);
}

}  // namespace acctune::frontend
