// A module is stored as CBOR: [version, module], where each structure is the array of the fields listed below.
#include "ir/serialise.h"

#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace acctune::ir {
namespace {

using nlohmann::json;

auto fields(Position& x) { return std::tie(x.file, x.line, x.column); }
auto fields(Node& x) { return std::tie(x.op, x.type, x.operands, x.integer, x.real, x.variable, x.name, x.position); }
auto fields(Levels& x) { return std::tie(x.gang, x.worker, x.vector); }
auto fields(Sizes& x) { return std::tie(x.gangs, x.workers, x.lanes); }
auto fields(LoopClauses& x) { return std::tie(x.levels, x.sizes, x.collapse, x.tile, x.static_gangs, x.cached); }
auto fields(Field& x) { return std::tie(x.offset, x.type); }
auto fields(Reduction& x) { return std::tie(x.reducer, x.variable, x.fields, x.first_byte, x.count, x.stride); }
auto fields(DirectiveSite& x) { return std::tie(x.position, x.combined, x.editable); }
auto fields(Declare& x) { return std::tie(x.variable, x.bytes, x.alignment); }
auto fields(Assign& x) { return std::tie(x.variable, x.value); }
auto fields(Store& x) { return std::tie(x.address, x.value); }
auto fields(Copy& x) { return std::tie(x.destination, x.source, x.bytes, x.alignment); }
auto fields(If& x) { return std::tie(x.condition, x.then_block, x.else_block); }
auto fields(Loop& x) {
  return std::tie(x.counter, x.declares_counter, x.start, x.comparison, x.limit, x.step, x.body, x.promise,
                  x.reductions, x.clauses, x.site);
}
auto fields(While& x) { return std::tie(x.condition, x.body, x.step); }
auto fields(Break& /*x*/) { return std::tie(); }
auto fields(Continue& /*x*/) { return std::tie(); }
auto fields(Label& x) { return std::tie(x.id); }
auto fields(Goto& x) { return std::tie(x.label); }
auto fields(Return& x) { return std::tie(x.value); }
auto fields(Call& x) { return std::tie(x.callee, x.arguments, x.result); }
auto fields(Atomic& x) { return std::tie(x.address, x.old, x.updated); }
auto fields(Print& x) { return std::tie(x.format, x.arguments); }
auto fields(Fail& x) { return std::tie(x.message); }
auto fields(Effect& x) { return std::tie(x.call); }
auto fields(Stmt& x) { return std::tie(x.node, x.position); }
auto fields(Variable& x) { return std::tie(x.name, x.type, x.element, x.is_restrict); }
auto fields(Procedure& x) { return std::tie(x.variables, x.body); }
auto fields(Parameter& x) { return std::tie(x.variable, x.passing, x.live_after); }
auto fields(Region& x) {
  return std::tie(x.construct, x.function, x.site, x.parameters, x.code, x.sizes, x.reductions);
}
auto fields(Function& x) {
  return std::tie(x.symbol, x.name, x.is_internal, x.position, x.parameters, x.result, x.code);
}
auto fields(SourceFile& x) { return std::tie(x.path, x.absolute_path, x.hash); }
auto fields(Module& x) { return std::tie(x.language, x.files, x.regions, x.functions); }

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

class Writer {
 public:
  template <Plain T>
  json write(const T& value) {
    return value;
  }
  template <class T>
  json write(const T& record) {
    // fields() serves both directions, so it takes mutable records; nothing is changed here.
    return std::apply([&](const auto&... field) { return json(json::array_t{write(field)...}); },
                      fields(const_cast<T&>(record)));
  }
  template <class T>
  json write(const std::vector<T>& list) {
    json array = json::array();
    for (const T& item : list) array.push_back(write(item));
    return array;
  }
  template <class... Kinds>
  json write(const std::variant<Kinds...>& choice) {
    return json::array_t{choice.index(), std::visit([&](const auto& held) { return write(held); }, choice)};
  }
  json write(const std::optional<VariableId>& id) { return id ? write(*id) : json(); }
  json write(const Expr& expr) { return expr ? write(*expr) : json(); }
  /// A file's name is written once, and by its number from then on.
  json write(const FileName& file) {
    const auto [entry, is_new] = files_.emplace(file.path(), files_.size());
    return is_new ? json(file.path()) : json(entry->second);
  }

 private:
  std::map<std::string, size_t> files_;
};

class Reader {
 public:
  template <Plain T>
  void read(const json& from, T& value) {
    from.get_to(value);
  }
  template <class T>
  void read(const json& from, T& record) {
    size_t next = 0;
    std::apply([&](auto&... field) { (read(from.at(next++), field), ...); }, fields(record));
  }
  template <class T>
  void read(const json& from, std::vector<T>& list) {
    for (const json& item : from.get_ref<const json::array_t&>()) read(item, list.emplace_back());
  }
  template <class... Kinds>
  void read(const json& from, std::variant<Kinds...>& choice) {
    const auto wanted = from.at(0).get<size_t>();
    size_t index = 0;
    const bool known = ((index++ == wanted && (read(from.at(1), choice.template emplace<Kinds>()), true)) || ...);
    if (!known) throw std::out_of_range("unknown kind of statement");
  }
  void read(const json& from, std::optional<VariableId>& id) {
    if (!from.is_null()) read(from, id.emplace());
  }
  void read(const json& from, Expr& expr) {
    if (from.is_null()) return;
    Node node;
    read(from, node);
    expr = Expr(std::move(node));
  }
  void read(const json& from, FileName& file) {
    file = from.is_string() ? files_.emplace_back(from.get_ref<const std::string&>()) : files_.at(from.get<size_t>());
  }

 private:
  std::vector<FileName> files_;
};

}  // namespace

std::string serialise(const Module& module) {
  std::string bytes;
  json::to_cbor(json::array_t{kFormatVersion, Writer().write(module)}, bytes);
  return bytes;
}

Module deserialise(std::string_view bytes) {
  int version = 0;
  std::string damage;
  try {
    const json document = json::from_cbor(bytes);
    version = document.at(0).get<int>();
    if (version <= kFormatVersion) {
      Module module;
      Reader().read(document.at(1), module);
      return module;
    }
  } catch (const std::exception& error) {
    damage = error.what();
  }
  if (!damage.empty()) throw UserError("the program's device code is damaged: " + damage, "Build the program again.");
  throw UserError(
      fmt::format("the program's device code has format {}, and this acctune reads up to {}", version, kFormatVersion),
      "Run it with the acctune that built it, or a later one.");
}

}  // namespace acctune::ir
