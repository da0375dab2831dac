// A module is stored as CBOR: [version, module], where each structure is the array of the fields listed below.
#include "ir/serialise.h"

#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "ir/host_flow.h"
#include "ir/nesting.h"
#include "support/error.h"
#include "support/hash.h"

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
  return std::tie(x.construct, x.function, x.site, x.parameters, x.code, x.sizes, x.reductions, x.is_host_loop);
}
auto fields(Function& x) {
  return std::tie(x.symbol, x.name, x.is_internal, x.position, x.parameters, x.result, x.code);
}
auto fields(SourceFile& x) { return std::tie(x.path, x.absolute_path, x.hash, x.notation, x.columns); }
auto fields(Module& x) { return std::tie(x.language, x.files, x.regions, x.functions); }

auto fields(host::Term& x) { return std::tie(x.form, x.type, x.first, x.second, x.number); }
auto fields(host::Variable& x) { return std::tie(x.name, x.symbol, x.storage, x.position, x.bytes, x.is_defined); }
auto fields(host::Access& x) { return std::tie(x.address, x.bytes, x.use, x.is_certain, x.is_computable, x.index); }
auto fields(host::Flow& x) { return std::tie(x.address, x.value, x.text); }
auto fields(host::Call& x) {
  return std::tie(x.number, x.symbol, x.name, x.is_system, x.is_certain, x.arguments, x.texts);
}
auto fields(host::Item& x) {
  return std::tie(x.name, x.action, x.base, x.bounds, x.stride, x.base_text, x.subscripts, x.is_implied, x.is_whole,
                  x.is_scalar, x.is_plain);
}
auto fields(host::Limit& x) { return std::tie(x.value, x.text); }
auto fields(host::Step& x) {
  return std::tie(x.kind, x.begin, x.end, x.accesses, x.flows, x.calls, x.items, x.barrier, x.children, x.hook,
                  x.inputs, x.hook_after, x.region, x.declares, x.repeats, x.jumps, x.has_braces, x.is_editable,
                  x.is_irregular, x.multiplies_and_adds, x.prints);
}
auto fields(host::Variant& x) { return std::tie(x.begin, x.end, x.is_compiled, x.is_fixed, x.variables, x.jumps); }
auto fields(host::Name& x) { return std::tie(x.text, x.position, x.is_local, x.token, x.scope); }
auto fields(host::Function& x) {
  return std::tie(x.symbol, x.name, x.is_external, x.is_instance, x.is_called_back, x.has_labels, x.parameters,
                  x.result, x.locals, x.body);
}
auto fields(host::Summary& x) {
  return std::tie(x.files, x.variables, x.terms, x.functions, x.called_back, x.hook_count);
}

/// These follow the others. A summary of version 1 lacks them, and a module of format 1 may.
auto added_fields(LoopClauses& x) { return std::tie(x.static_chunk); }
auto added_fields(host::Step& x) { return std::tie(x.throws, x.limits, x.bulk); }
auto added_fields(host::Variable& x) { return std::tie(x.is_pointer); }
auto added_fields(host::Function& x) { return std::tie(x.catches); }
auto added_fields(auto& /*x*/) { return std::tie(); }

/// These come last, and may be missing too. Stored plans are found by a hash that leaves them out.
auto patch_fields(host::Access& x) { return std::tie(x.is_unguarded); }
auto patch_fields(host::Step& x) { return std::tie(x.may_abort); }
auto patch_fields(host::Function& x) { return std::tie(x.first_token, x.scope, x.variants); }
auto patch_fields(host::Summary& x) { return std::tie(x.names); }
auto patch_fields(auto& /*x*/) { return std::tie(); }

/// The last of a record's fields that are written.
enum class Through : std::uint8_t { First, Added, Patch };

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::string>;

class Writer {
 public:
  explicit Writer(Through through = Through::Patch) : through_(through) {}

  template <Plain T>
  json write(const T& value) {
    return value;
  }
  template <class T>
  json write(const T& record) {
    // fields() serves both directions, so it takes mutable records; nothing is changed here.
    // A list in braces would copy each subtree at every level.
    json array = json::array();
    const auto write_all = [&](const auto&... field) { (array.push_back(write(field)), ...); };
    T& source = const_cast<T&>(record);
    std::apply(write_all, fields(source));
    if (through_ >= Through::Added) std::apply(write_all, added_fields(source));
    if (through_ >= Through::Patch) std::apply(write_all, patch_fields(source));
    return array;
  }
  template <class T>
  json write(const std::vector<T>& list) {
    json array = json::array();
    for (const T& item : list) array.push_back(write(item));
    return array;
  }
  template <class... Kinds>
  json write(const std::variant<Kinds...>& choice) {
    json array = json::array({choice.index()});
    array.push_back(std::visit([&](const auto& held) { return write(held); }, choice));
    return array;
  }
  json write(const std::optional<VariableId>& id) { return id ? write(*id) : json(); }
  json write(const Expr& expr) { return expr ? write(*expr) : json(); }
  /// A file's name is written once, and by its number from then on.
  json write(const FileName& file) {
    const auto [entry, is_new] = files_.emplace(file.path(), files_.size());
    return is_new ? json(file.path()) : json(entry->second);
  }

 private:
  Through through_;
  std::map<std::string, size_t> files_;
};

/// The values that index tables.
template <class Enum>
bool is_in_range(Enum) {
  return true;
}
bool is_in_range(Op op) { return op <= Op::Intrinsic; }
bool is_in_range(Type type) { return type <= Type::Pointer; }
bool is_in_range(Promise promise) { return promise <= Promise::Seq; }
bool is_in_range(Reducer reducer) { return reducer <= Reducer::Or; }
bool is_in_range(Passing passing) { return passing <= Passing::PrivateCopy; }
bool is_in_range(Construct construct) { return construct <= Construct::Serial; }

bool has_its_operands(const Node& node) {
  const size_t count = node.operands.size();
  if (node.op < Op::Address) return count == 0;
  if (node.op == Op::Address) return count % 3 == 1;
  if (node.op == Op::Select) return count == 3;
  if (node.op == Op::Math || node.op == Op::Intrinsic) return true;
  const bool is_binary = (node.op >= Op::Add && node.op <= Op::Or) || node.op == Op::MakeComplex;
  return count == (is_binary ? 2U : 1U);
}

/// The library would cast a real, in range or not.
template <Plain T>
T value_of(const json& from) {
  if ((std::is_integral_v<T> || std::is_enum_v<T>) && from.is_number_float())
    throw std::out_of_range("a number is not whole");
  return from.get<T>();
}

class Reader {
 public:
  template <Plain T>
  void read(const json& from, T& value) {
    value = value_of<T>(from);
    if constexpr (std::is_enum_v<T>) {
      if (!is_in_range(value)) throw std::out_of_range("a number stands for nothing");
    }
  }
  template <class T>
  void read(const json& from, T& record) {
    size_t next = 0;
    const auto read_all = [&](auto&... field) { (read(from.at(next++), field), ...); };
    std::apply(read_all, fields(record));
    if (next < from.size()) std::apply(read_all, added_fields(record));
    if (next < from.size()) std::apply(read_all, patch_fields(record));
  }
  /// In format 1 the last two fields are optional.
  void read(const json& from, SourceFile& file) {
    json whole = from;
    if (whole.size() == 3) whole.insert(whole.end(), {0, 0});
    read<SourceFile>(whole, file);
  }
  template <class T>
  void read(const json& from, std::vector<T>& list) {
    for (const json& item : from.get_ref<const json::array_t&>()) read(item, list.emplace_back());
  }
  template <class... Kinds>
  void read(const json& from, std::variant<Kinds...>& choice) {
    const auto wanted = value_of<size_t>(from.at(0));
    size_t index = 0;
    const bool known = ((index++ == wanted && (read(from.at(1), choice.template emplace<Kinds>()), true)) || ...);
    if (!known) throw std::out_of_range("unknown kind of statement");
  }
  void read(const json& from, std::optional<VariableId>& id) {
    if (!from.is_null()) read(from, id.emplace());
  }
  void read(const json& from, std::vector<Expr>& list) {
    for (const json& item : from.get_ref<const json::array_t&>()) {
      if (item.is_null()) throw std::out_of_range("an operand is missing");
      read(item, list.emplace_back());
    }
  }
  void read(const json& from, Expr& expr) {
    if (from.is_null()) return;
    Node node;
    read(from, node);
    if (!has_its_operands(node)) throw std::out_of_range("an operation has the wrong operands");
    expr = Expr(std::move(node));
  }
  void read(const json& from, FileName& file) {
    file =
        from.is_string() ? files_.emplace_back(from.get_ref<const std::string&>()) : files_.at(value_of<size_t>(from));
  }

 private:
  std::vector<FileName> files_;
};

std::string encode(int version, json contents) {
  json document = json::array({version});
  document.push_back(std::move(contents));
  std::string bytes;
  json::to_cbor(document, bytes);
  if (nests_too_deeply(bytes))
    throw UserError("this file's statements are nested too deeply", "split its longest 'switch' into several");
  return bytes;
}

json decode(std::string_view bytes) {
  if (nests_too_deeply(bytes))
    throw std::out_of_range(fmt::format("it is nested more than {} deep", kMostNestedArrays));
  return json::from_cbor(bytes);
}

std::string bytes_of(const host::Summary& summary, Through through) {
  return encode(summary.version, Writer(summary.version > 1 ? through : Through::First).write(summary));
}

}  // namespace

std::string serialise(const Module& module) { return encode(kFormatVersion, Writer().write(module)); }

Module deserialise(std::string_view bytes) {
  int version = 0;
  std::string damage;
  try {
    const json document = decode(bytes);
    version = value_of<int>(document.at(0));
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

std::string host::serialise(const Summary& summary) { return bytes_of(summary, Through::Patch); }

host::Summary host::deserialise(std::string_view bytes) {
  try {
    const json document = decode(bytes);
    Summary summary{.version = value_of<int>(document.at(0))};
    if (summary.version > kSummaryVersion) throw std::out_of_range("a later release of acctune made it");
    Reader().read(document.at(1), summary);
    return summary;
  } catch (const std::exception& error) {
    throw UserError(fmt::format("the summary of the program's host code cannot be read: {}", error.what()),
                    "Build the program again.");
  }
}

std::string host::structural_hash(Summary summary) {
  summary.files.clear();
  for (Variable& variable : summary.variables) variable.position = {};
  for (Function& function : summary.functions) {
    for_each_step(function.body, [](Step& step) {
      step.begin = step.end = {};
      for (Access& access : step.accesses) access.index.clear();
      for (Flow& flow : step.flows) flow.text.clear();
      for (Limit& limit : step.limits) limit.text.clear();
      for (Call& call : step.calls) call.texts.clear();
      for (Item& item : step.items) item.name = item.base_text = item.subscripts = "";
    });
  }
  return std::string(summary.version > 1 ? kSecondHashPrefix : "") + content_hash(bytes_of(summary, Through::Added));
}

}  // namespace acctune::ir
