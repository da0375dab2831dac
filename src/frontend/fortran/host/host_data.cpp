#include "frontend/fortran/host/host_data.h"

#include <fmt/ranges.h>

#include "frontend/fortran/layout.h"
#include "support/text.h"

namespace acctune::frontend::fortran {
namespace {

/// One of the directive's values, or a number, as Fortran.
std::string in_fortran(const std::string& value, const Visit& visit) {
  return value.starts_with("v[") ? fmt::format("{}({})", visit.array, std::stoi(value.substr(2)) + 1) : value + "_8";
}

std::string type_text(const Type& type, const std::string& bytes, const Scope* scope) {
  if (type.category == Category::Character) return fmt::format("character({})", bytes);
  for (; scope != nullptr && type.record != nullptr; scope = scope->parent) {
    for (const auto& [name, record] : scope->types)
      if (record == type.record) return fmt::format("type({})", name);
  }
  return to_string(type);
}

/// Where the designator ends if it begins at `first`, in any case and with any blanks; else 0.
size_t match(const std::string& text, size_t first, const std::string& designator) {
  if (first > 0 && (is_name_letter(text[first - 1]) || normalised(text.substr(0, first)).ends_with('%'))) return 0;
  size_t end = first;
  while (end < text.size() && text[first] != ' ' &&
         normalised(text.substr(first, end - first)).size() < designator.size())
    ++end;
  const bool is_whole = end == text.size() || !is_name_letter(text[end]);
  return is_whole && normalised(text.substr(first, end - first)) == designator ? end : 0;
}

void replace_uses(const Construct& construct, const std::string& designator, const std::string& name, Editor& editor) {
  int region_end = 0;
  walk(construct.body(), [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Directive && stmt.construct->region() == stmt.construct) region_end = last_line(stmt);
    if (stmt.line <= region_end || stmt.kind == Stmt::Kind::Directive) return;
    std::string text = editor.text(stmt.line);
    for (size_t next = 0; next < text.size(); ++next) {
      if (text[next] == '"' || text[next] == '\'') {
        next = std::min(text.find(text[next], next + 1), text.size());
      } else if (const size_t end = match(text, next, designator)) {
        editor.replace(stmt.line, text.replace(next, end - next, name));
      }
    }
  });
}

/// As a C expression, which is null if the item names no section.
std::string start_of_section(const Item& item, const HostData& data, HostValues& values) {
  std::string start = kNull;
  for (size_t dimension = 0; dimension < item.variable->subscripts.size(); ++dimension) {
    if (const auto& first = item.variable->subscripts[dimension].lower)
      start = fmt::format("{} + ({} - ({})) * {}", start == kNull ? "(char*)" + data.base : start,
                          values.integer(first->text), data.lower[dimension], data.stride[dimension]);
  }
  return start;
}

}  // namespace

Lines open_host_data(const Program& program, const Construct& construct, Editor& editor, Companion& companion) {
  const Visit visit = companion.new_visit();
  const std::string site = companion.add_site(construct.line, construct.unit);
  HostValues values(construct.scope);
  const std::string condition = condition_of(in_c(program, construct, values));
  std::string lookups;
  Lines declarations = {"block",
                        "use, intrinsic :: iso_c_binding, only: acctune_aim => c_f_pointer, acctune_null => c_null_ptr",
                        "intrinsic transfer"};
  Lines statements;
  for (const Item& item : construct.items) {
    const auto& [symbol, written, element] = item.designator.back();
    if (symbol->type.is_polymorphic)
      program.fail(construct.line, fmt::format("'use_device' cannot take the polymorphic '{}'", written));
    // A pointer can hide a variable, but has to be written in place of a component.
    const std::string name = item.designator.size() == 1
                                 ? written
                                 : fmt::format("acctune_device_{}_{}", visit.number, &item - construct.items.data());
    if (name != written) replace_uses(construct, written, name, editor);
    const HostData data = values.data(item.designator);
    const std::string inside = start_of_section(item, data, values);
    if (!data.is_contiguous.empty()) {
      statements.push_back(
          fmt::format("if ({}(1) /= 0) error stop 'acctune: an array in use_device at line {} is not contiguous'",
                      visit.array, program.position(construct.line).line));
      lookups += fmt::format("  v[0] |= !({});\n", data.is_contiguous);
    }
    lookups += fmt::format("  {0} = (long)acctune_use_device({1}, {2}, (void*){0}, {3}, {4:d});\n", data.base, site,
                           string_literal(written), inside, construct.directive.has(directive::ClauseKind::IfPresent));
    Lines extents;
    Lines lowers;
    for (size_t dimension = 0; dimension < data.lower.size(); ++dimension) {
      extents.push_back(
          in_fortran(data.extent[dimension].empty() ? std::to_string(INT32_MAX) : data.extent[dimension], visit));
      lowers.push_back(in_fortran(data.lower[dimension], visit) + ':');
    }
    const std::string type = type_text(symbol->type, in_fortran(data.element_bytes, visit), construct.scope);
    const std::string aim =
        fmt::format("call acctune_aim(transfer({}, acctune_null), {}", in_fortran(data.base, visit), name);
    if (extents.empty()) {
      declarations.push_back(fmt::format("{}, pointer :: {}", type, name));
      statements.push_back(aim + ')');
    } else {
      declarations.push_back(
          fmt::format("{}, pointer, contiguous :: {}({})", type, name, fmt::join(Lines(extents.size(), ":"), ", ")));
      statements.insert(statements.end(), {fmt::format("{}, [{}])", aim, fmt::join(extents, ", ")),
                                           fmt::format("{0}({1}) => {0}", name, fmt::join(lowers, ", "))});
    }
  }
  companion.define(visit, condition.empty() ? lookups : fmt::format("  if (!({})) return;\n{}", condition, lookups));
  Lines lines = visit.open(values, values.count());
  lines.push_back(visit.call());
  for (const Lines& more : {declarations, statements}) lines.insert(lines.end(), more.begin(), more.end());
  return lines;
}

}  // namespace acctune::frontend::fortran
