// Between the text of a designator, such as a clause's mesh(p)%mass, and its symbols.
#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/fortran/problems.h"
#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {
namespace {

/// The way to a component, through the parent components that it is inherited by. Empty if there is none.
Path find_component(const Record* record, const std::string& name) {
  if (record == nullptr) return {};
  const auto own = std::ranges::find(record->components, name, &Symbol::name);
  if (own != record->components.end()) return {*own};
  if (record->components.empty() || !record->components[0]->is_parent_component) return {};
  Path path = find_component(record->components[0]->type.record, name);
  if (!path.empty()) path.insert(path.begin(), record->components[0]);
  return path;
}

/// Where the part that begins at `first` ends.
size_t end_of_part(const std::string& text, size_t first) {
  int depth = 0;
  for (; first < text.size() && (depth > 0 || text[first] != '%'); ++first) {
    if (text[first] == '(') ++depth;
    if (text[first] == ')') --depth;
  }
  return first;
}

}  // namespace

void Program::add_items(Construct& construct, const directive::Clause& clause, const directive::Variable& variable) {
  Item item{&construct, &clause, &variable, parse_designator(construct, variable)};
  const Symbol& symbol = item.symbol();
  const Position where = position(construct.line, variable.whole.offset);
  if (variable.root.text.starts_with('/')) {
    for (const Symbol* member : symbol.dummies) {
      const directive::Text name{designate({member}, construct.scope, construct.line)[0].text, variable.whole.offset};
      add_items(construct, clause, common_members_.emplace_back(directive::Variable{name, name, name}));
    }
    return;
  }
  // A region has its own copy of every named constant.
  if (item.designator[0].symbol->role == Role::Constant) return;
  if (symbol.role != Role::Variable && symbol.role != Role::Association)
    throw UserError(where, fmt::format("'{}' is not a variable", variable.whole.text));
  if (symbol.shape == Shape::AssumedRank)
    throw UserError(where, fmt::format("'{}' has an assumed rank, which a directive cannot name", variable.whole.text));
  if (!item.is_whole() && std::cmp_not_equal(variable.subscripts.size(), symbol.rank())) {
    throw UserError(where, fmt::format("'{}' has {} subscripts, but the rank of '{}' is {}", variable.whole.text,
                                       variable.subscripts.size(), symbol.name, symbol.rank()));
  }
  const auto is_scalar = [](const Part& part) { return part.symbol->rank() == 0; };
  if (std::all_of(item.designator.begin(), item.designator.end() - 1, is_scalar))
    for (const Part& part : item.designator) item.path.push_back(part.symbol);
  construct.items.push_back(std::move(item));
}

Designator Program::parse_designator(const Construct& construct, const directive::Variable& variable) const {
  const std::string text = normalised(variable.base.text);
  const Position where = position(construct.line, variable.whole.offset);
  Designator designator;
  for (size_t first = 0; first < text.size();) {
    const size_t end = end_of_part(text, first);
    const size_t name_end = std::min(text.find('(', first), end);
    const std::string name = text.substr(first, name_end - first);
    Path found;
    if (designator.empty()) {
      if (const Symbol* root = find_name(construct.scope, name)) found = {root};
    } else {
      const Part& holder = designator.back();
      if (holder.symbol->rank() > 0 && holder.element == holder.text)
        throw UserError(where, "a component of a whole array cannot be named",
                        "name the array, or the component of one element");
      found = find_component(holder.symbol->type.record, name);
    }
    if (found.empty()) {
      for (const Problem& problem : checked_.problems)
        if (!unread_module(problem).empty()) throw error_of(problem, source_, options_);
      throw UserError(where, designator.empty()
                                 ? fmt::format("'{}' is not declared", name)
                                 : fmt::format("'{}' has no component '{}'", designator.back().text, name));
    }
    for (const Symbol* parent : std::span(found).first(found.size() - 1))
      designator.push_back({parent, designator.back().element, designator.back().element});
    require_understood(*found.back(), construct.line);
    designator.push_back({found.back(), text.substr(0, name_end), text.substr(0, end)});
    first = end + 1;
  }
  return designator;
}

Designator Program::designate(const Path& path, const Scope* scope, int line) const {
  std::string text = find_name(scope, path[0]->name) == path[0] ? path[0]->name : "";
  for (const Scope* around = scope; around != nullptr && text.empty(); around = around->parent) {
    for (const auto& [name, symbol] : around->names)
      if (symbol == path[0] && find_name(scope, name) == symbol) text = name;
  }
  if (text.empty()) {
    fail(line, fmt::format("this region needs '{}', which cannot be named here", path[0]->name),
         "make it accessible, or rename the variable that hides it");
  }
  Designator designator;
  for (const Symbol* symbol : path) {
    if (!designator.empty() && (!symbol->is_parent_component || symbol == path.back())) text += '%' + symbol->name;
    designator.push_back({symbol, text, text});
  }
  return designator;
}

}  // namespace acctune::frontend::fortran
