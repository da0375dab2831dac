#include "cli/fortran/module_stub.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "cli/words.h"
#include "support/text.h"

namespace acctune::cli {
namespace {

/// A symbol or a component as gfortran prints it, with the brackets left out.
struct Entity {
  std::string name;
  Words type;        ///< Such as REAL 8, or DERIVED point.
  Words attributes;  ///< Such as PARAMETER.
  Words shape;       ///< Such as 1 [0] AS_EXPLICIT 0 3.
  std::string value;
  Words specifics;
  std::vector<Entity> components;

  bool has(std::string_view attribute) const { return std::ranges::find(attributes, attribute) != attributes.end(); }
};

Words words_in(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter == '(' || letter == ')'; }, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// As in (a (REAL 8) ALLOCATABLE DIMENSION (2 [0] AS_DEFERRED () () () () )).
Entity component_in(const std::string& line) {
  const size_t type = line.find('(', 1);
  const size_t attributes = line.find(')', type);
  const size_t shape = std::min(line.find('(', attributes), line.size());
  if (attributes == kNowhere) return {};
  return {.name = line.substr(1, line.find(' ') - 1),
          .type = words_in(line.substr(type, attributes - type)),
          .attributes = words_in(line.substr(attributes, shape - attributes)),
          .shape = words_in(line.substr(shape))};
}

/// By the name in gfortran's table, where a type's begins with a capital to tell it from its constructor.
std::map<std::string, Entity> entities_in(std::string_view dump) {
  std::map<std::string, Entity> entities;
  Entity* entity = &entities[""];
  std::istringstream lines{std::string(dump)};
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const std::string rest = line.substr(line.find(':') + 1);
    if (line.starts_with("symtree: '")) {
      std::string name = rest.substr(2, rest.find('\'', 2) - 2);
      entity = &entities[name];
      name[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(name[0])));
      entity->name = name;
    }
    if (line.starts_with("type spec")) entity->type = words_in(rest);
    if (line.starts_with("attributes:")) entity->attributes = words_in(rest);
    if (line.starts_with("Array spec:")) entity->shape = words_in(rest);
    if (line.starts_with("value: ")) entity->value = rest.substr(1);
    if (line.starts_with("Generic interfaces:")) entity->specifics = words_in(rest);
    if (line.starts_with('(')) entity->components.push_back(component_in(line));
  }
  return entities;
}

bool is_integer(std::string_view word) { return word.find_first_not_of("-_0123456789") == kNowhere; }

/// "(0:3, 1:2)" or "(:, :)"; empty for a scalar.
std::optional<std::string> bounds_of(const Entity& entity) {
  const Words& shape = entity.shape;
  if (!entity.has("DIMENSION")) return "";
  if (shape.size() < 3 || !is_integer(shape[0])) return std::nullopt;
  Words bounds(std::stoul(shape[0]), ":");
  if (shape[2] != "AS_DEFERRED") {
    if (shape.size() != 3 + 2 * bounds.size() || !std::all_of(shape.begin() + 3, shape.end(), is_integer))
      return std::nullopt;
    for (size_t index = 0; index < bounds.size(); ++index)
      bounds[index] = shape[3 + 2 * index] + ':' + shape[4 + 2 * index];
  }
  return fmt::format("({})", fmt::join(bounds, ", "));
}

class StubWriter {
 public:
  explicit StubWriter(std::string_view dump) : entities_(entities_in(dump)) {}

  std::string write(std::string_view module) && {
    for (const auto& [key, entity] : entities_) {
      const bool is_own = entity.has("USE-ASSOC") && std::isalpha(static_cast<unsigned char>(key[0])) != 0;
      if (!is_own || entity.name == module) continue;
      if (entity.has("DERIVED")) {
        define_type(entity.name);
      } else if (entity.has("PROCEDURE")) {
        declare_procedure(entity);
      } else if (entity.has("PARAMETER") || entity.has("VARIABLE")) {
        declare_object(entity);
      }
    }
    return fmt::format("module {}\n{}{}{}end module\n", module, uses_, types_, objects_);
  }

 private:
  const Entity* type_named(std::string name) const {
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    const auto found = entities_.find(name);
    return found != entities_.end() && found->second.has("DERIVED") ? &found->second : nullptr;
  }

  /// A type is given whole or not at all, since a region would take its layout from the stub.
  bool define_type(const std::string& name) {
    const auto [known, is_new] = has_type_.emplace(name, true);
    if (!is_new) return known->second;
    if (is_among(name, {"c_ptr", "c_funptr"})) {
      uses_ += fmt::format("use iso_c_binding, only: {}\n", name);
      return true;
    }
    const Entity* type = name.starts_with('_') ? nullptr : type_named(name);
    if (type == nullptr) return known->second = false;
    std::string parent;
    std::string components;
    for (const Entity& component : type->components) {
      const std::optional<std::string> declared = declaration(component);
      if (!declared) return known->second = false;
      const bool is_parent = &component == type->components.data() && component.type[1] == component.name;
      if (is_parent) parent = fmt::format(", extends({})", component.name);
      if (!is_parent) components += *declared + '\n';
    }
    types_ += fmt::format("type{} :: {}\n{}end type\n", parent, name, components);
    return true;
  }

  std::optional<std::string> type_of(const Entity& entity) {
    const Words& type = entity.type;
    if (type.size() < 2) return std::nullopt;
    if (type[0] == "DERIVED")
      return define_type(type[1]) ? std::optional(fmt::format("type({})", type[1])) : std::nullopt;
    const bool is_intrinsic =
        is_among(type[0], {"INTEGER", "REAL", "COMPLEX", "LOGICAL"}) || (type[0] == "CHARACTER" && type.size() > 2);
    return is_intrinsic && is_integer(type[1]) ? std::optional(fmt::format("{}({})", type[0], type[1])) : std::nullopt;
  }

  std::optional<std::string> declaration(const Entity& entity) {
    const std::optional<std::string> bounds = bounds_of(entity);
    std::optional<std::string> text = bounds && !entity.has("PPC") ? type_of(entity) : std::nullopt;
    if (!text) return text;
    for (const char* attribute : {"PARAMETER", "ALLOCATABLE", "POINTER", "CONTIGUOUS", "TARGET", "VOLATILE"}) {
      if (entity.has(attribute)) *text += fmt::format(", {}", attribute);
    }
    return fmt::format("{} :: {}{}", *text, entity.name, *bounds);
  }

  void declare_object(const Entity& entity) {
    const std::optional<std::string> declared = declaration(entity);
    if (!declared) return;
    std::string value = entity.value;
    if (value.starts_with("(complex ")) value = fmt::format("({})", fmt::join(words_in(value.substr(9)), ", "));
    if (entity.has("DIMENSION") && value.starts_with("(/") && entity.shape[0] != "1") {
      Words extents;
      for (size_t at = 3; at + 1 < entity.shape.size(); at += 2) {
        extents.push_back(std::to_string(std::stol(entity.shape[at + 1]) - std::stol(entity.shape[at]) + 1));
      }
      value = fmt::format("reshape({}, [{}])", value, fmt::join(extents, ", "));
    }
    objects_ += entity.has("PARAMETER") ? fmt::format("{} = {}\n", *declared, value) : *declared + '\n';
  }

  void declare_procedure(const Entity& entity) {
    if (type_named(entity.name) != nullptr) return;
    // The specific procedures of a generic function must agree on its result. Those that are private show none.
    std::set<std::optional<std::string>> results;
    for (const std::string& name : entity.specifics.empty() ? Words{entity.name} : entity.specifics) {
      const auto found = entities_.find(name);
      const Entity& specific = found != entities_.end() ? found->second : entity;
      if (specific.has("FUNCTION")) results.insert(specific.has("DIMENSION") ? std::nullopt : type_of(specific));
    }
    const bool has_type = results.size() == 1 && results.begin()->has_value();
    objects_ += fmt::format("{}external :: {}\n", has_type ? **results.begin() + ", " : "", entity.name);
  }

  std::map<std::string, Entity> entities_;
  std::map<std::string, bool> has_type_;
  std::string uses_;
  std::string types_;
  std::string objects_;
};

}  // namespace

std::string module_stub(std::string_view name, std::string_view dump) { return StubWriter(dump).write(name); }

}  // namespace acctune::cli
