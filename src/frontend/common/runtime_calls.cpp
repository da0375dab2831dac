#include "frontend/common/runtime_calls.h"

#include <fmt/ranges.h>

#include "frontend/common/launch_layout.h"
#include "ir/serialise.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;
using directive::Kind;

constexpr int kAsyncWithoutValue = -1;
constexpr int kSynchronous = -2;
constexpr size_t kBytesPerLine = 48;

std::string integer(const directive::Text& text) { return fmt::format("ACCTUNE_INT(({}))", text.text); }

std::string byte_array(std::string_view name, std::string_view bytes) {
  std::string text = fmt::format("__extension__ static const char {}[] =", name);
  for (size_t first = 0; first < bytes.size(); first += kBytesPerLine)
    text += "\n    " + string_literal(bytes.substr(first, kBytesPerLine));
  return text + ";\n";
}

/// The fields of an acctune_item, up to its rank.
std::vector<std::string> fields_of(const HostItem& item) {
  const std::string flags = item.flags.empty() ? "0" : fmt::format("ACCTUNE_{}", fmt::join(item.flags, " | ACCTUNE_"));
  return {"ACCTUNE_" + item.action,
          flags,
          string_literal(item.name),
          item.base,
          item.pointer,
          item.element_bytes,
          std::to_string(item.dimensions.size())};
}

/// The fields of each acctune_dimension that the item points to.
std::vector<std::vector<std::string>> dimensions_of(const HostItem& item) {
  std::vector<std::vector<std::string>> texts;
  for (const std::vector<HostDimension>* list : {&item.dimensions, &item.bounds}) {
    for (const auto& [lower, length, stride, is_indirect] : *list)
      texts.push_back({lower, length, stride, is_indirect ? "1" : "0"});
  }
  return texts;
}

/// A block whose declarations come first, as C89 wants.
class Block {
 public:
  explicit Block(const DirectiveCall& call) : call_(call) {}

  std::string name(std::string_view role) const { return call_.name(role); }
  void add(const std::string& statement) { statements_ += "    " + statement + ";\n"; }
  /// Declares an array, and returns its name or, if it would be empty, a null pointer.
  std::string array(std::string_view type, std::string_view role, size_t count) {
    if (count == 0) return kNull;
    declarations_ += fmt::format("    {} {}[{}];\n", type, name(role), count);
    return name(role);
  }

  /// Returns the arguments `items, count`.
  std::string declare_items(const std::vector<HostItem>& items) {
    array("struct acctune_item", "items", items.size());
    array("struct acctune_dimension", "dimensions", count_dimensions(items));
    return fill_items(items);
  }

  std::string fill_items(const std::vector<HostItem>& items) {
    size_t used = 0;
    for (size_t index = 0; index < items.size(); ++index) {
      const HostItem& item = items[index];
      const std::string first = item.dimensions.empty() ? kNull : fmt::format("&{}[{}]", name("dimensions"), used);
      for (const std::vector<std::string>& dimension : dimensions_of(item))
        add(fmt::format("ACCTUNE_DIMENSION({}[{}], {})", name("dimensions"), used++, fmt::join(dimension, ", ")));
      add(fmt::format("ACCTUNE_ITEM({}[{}], {}, {})", name("items"), index, fmt::join(fields_of(item), ", "), first));
    }
    return fmt::format("{}, {}", items.empty() ? kNull : name("items"), items.size());
  }

  /// Returns the argument for the async and wait clauses.
  std::string order() {
    const directive::Clause* async = directive_.find(ClauseKind::Async);
    if (async == nullptr && !directive_.has(ClauseKind::Wait)) return kNull;
    std::vector<std::string> waits;
    std::string device = "-1";
    bool waits_for_all = false;
    for (const directive::Clause& clause : directive_.clauses) {
      if (clause.kind != ClauseKind::Wait) continue;
      waits_for_all = waits_for_all || clause.argument() == nullptr;
      for (const directive::Argument& argument : clause.arguments)
        (argument.label == directive::Label::Devnum ? device : waits.emplace_back()) = integer(argument.value);
    }
    const std::string order = array("struct acctune_order", "order", 1);
    const std::string list = array("int", "waits", waits.size());
    for (size_t index = 0; index < waits.size(); ++index) add(fmt::format("{}[{}] = {}", list, index, waits[index]));
    std::string queue = std::to_string(async != nullptr ? kAsyncWithoutValue : kSynchronous);
    if (async != nullptr && async->argument() != nullptr) queue = integer(*async->argument());
    add(fmt::format("{0}->async = {1}; {0}->wait_count = {2}; {0}->waits = {3}; {0}->wait_device = {4}", order, queue,
                    waits_for_all ? -1 : static_cast<int>(waits.size()), list, device));
    return order;
  }

  std::string text() const { return "{\n" + declarations_ + statements_ + "  }"; }

 private:
  const DirectiveCall& call_;
  const directive::Directive& directive_ = call_.directive;
  std::string declarations_;
  std::string statements_;
};

void choose_devices(Block& block, const directive::Directive& directive, std::string_view function,
                    const std::string& site) {
  const directive::Clause* number = directive.find(ClauseKind::DeviceNum);
  std::vector<std::string> types;
  for (const directive::Clause& clause : directive.clauses)
    if (clause.kind == ClauseKind::DeviceType)
      for (const directive::Argument& type : clause.arguments) types.push_back(string_literal(type.value.text));
  if (types.empty() && (number != nullptr || directive.kind != Kind::Set)) types.emplace_back(kNull);
  for (const std::string& type : types)
    block.add(fmt::format("{}({}, {}, {:d}, {})", function, site, type, number != nullptr,
                          number != nullptr ? integer(*number->argument()) : "0"));
}

}  // namespace

std::string DirectiveCall::name(std::string_view role) const { return fmt::format("acctune_{}_{}", role, number); }

size_t count_dimensions(const std::vector<HostItem>& items) {
  size_t count = 0;
  for (const HostItem& item : items) count += item.dimensions.size() + item.bounds.size();
  return count;
}

std::string data_declarations(const DirectiveCall& call, size_t items, size_t dimensions) {
  std::string text;
  if (items > 0) text += fmt::format("  struct acctune_item {}[{}];\n", call.name("items"), items);
  if (dimensions > 0) text += fmt::format("  struct acctune_dimension {}[{}];\n", call.name("dimensions"), dimensions);
  return text + fmt::format("  void* {} __attribute__((__cleanup__(acctune_data_end))) = ACCTUNE_NULL;\n",
                            call.name("region"));
}

std::string begin_data(const DirectiveCall& call, const std::vector<HostItem>& items, const std::string& site) {
  Block block(call);
  const std::string list = block.fill_items(items);
  block.add(fmt::format("{} = acctune_data_begin({}, {}, {})", block.name("region"), site, list, block.order()));
  return block.text();
}

std::string launch_region(const DirectiveCall& call, const HostLaunch& launch, const std::string& site,
                          std::string_view function) {
  Block block(call);
  LaunchLayout layout;
  layout.add({std::to_string(launch.region), block.order(), std::to_string(launch.items.size()),
              std::to_string(launch.arguments.size())});
  for (const HostItem& item : launch.items) {
    layout.add(fields_of(item));
    for (const std::vector<std::string>& dimension : dimensions_of(item)) layout.add(dimension);
  }
  for (const HostArgument& argument : launch.arguments) {
    if (argument.is_computed) {
      layout.add_address_of(argument.address);
    } else {
      layout.add({argument.address});
    }
    layout.add({std::to_string(argument.item), argument.inside, argument.must_be_present ? "1" : "0"});
  }
  block.add(fmt::format("{} = acctune_launch_by_layout({}, {},\n        {})", block.name("done"), function, site,
                        layout.arguments()));
  return block.text();
}

std::string save_private_data(const DirectiveCall& call, const HostLaunch& launch) {
  Block block(call);
  block.declare_items(launch.saved);
  for (size_t index = 0; index < launch.saved.size(); ++index)
    block.add(fmt::format("acctune_save(&{}, &{}[{}])", block.name("saved"), block.name("items"), index));
  return block.text();
}

std::string executable(const DirectiveCall& call, const std::vector<HostItem>& items, const std::string& site) {
  Block block(call);
  const directive::Directive& directive = call.directive;
  const std::string list = block.declare_items(items);
  const auto move_data = [&](std::string_view function) {
    block.add(fmt::format("{}({}, {}, {})", function, site, list, block.order()));
  };
  switch (directive.kind) {
    case Kind::EnterData: move_data("acctune_enter_data"); break;
    case Kind::ExitData: move_data("acctune_exit_data"); break;
    case Kind::Update: move_data("acctune_update"); break;
    case Kind::Declare: block.add(fmt::format("acctune_declare({}, {})", site, list)); break;
    case Kind::Wait: block.add(fmt::format("acctune_wait({}, {})", site, block.order())); break;
    case Kind::Init: choose_devices(block, directive, "acctune_init", site); break;
    case Kind::Shutdown: choose_devices(block, directive, "acctune_shutdown", site); break;
    default:
      choose_devices(block, directive, "acctune_set_device", site);
      if (const directive::Clause* queue = directive.find(ClauseKind::DefaultAsync))
        block.add(fmt::format("acctune_set_default_async({}, {})", site, integer(*queue->argument())));
  }
  return block.text();
}

std::string condition_of(const directive::Directive& directive) {
  std::vector<std::string> terms;
  if (const directive::Clause* clause = directive.find(ClauseKind::If))
    terms.push_back('(' + clause->argument()->text + ')');
  if (const directive::Clause* clause = directive.find(ClauseKind::Self);
      clause != nullptr && directive::is_compute(directive.kind))
    terms.push_back(clause->argument() != nullptr ? "!(" + clause->argument()->text + ')' : "0");
  return fmt::to_string(fmt::join(terms, " && "));
}

std::string flow_definitions(const ir::host::Summary& summary, std::string_view switches, std::string_view module) {
  return byte_array("acctune_summary", serialise(summary)) +
         fmt::format(
             "static struct acctune_flow acctune_this_flow = {{{}, \"{}\", acctune_summary, sizeof acctune_summary - "
             "1,\n"
             "    {}, {}, ACCTUNE_ROUNDS_EXACTLY}};\nACCTUNE_REGISTER_FLOW\n",
             ir::host::kSummaryVersion, structural_hash(summary), switches, module);
}

std::string ModuleText::add_site(const Position& position, std::string_view function) {
  sites_ += fmt::format("    {{&acctune_this_module, {}, {}, {}, {}, ACCTUNE_NULL}},\n", site_count_,
                        string_literal(position.file.path()), position.line, string_literal(function));
  return fmt::format("acctune_site_at({})", site_count_++);
}

std::string ModuleText::definitions(const ir::Module& module) const {
  std::string text =
      byte_array("acctune_ir", ir::serialise(module)) +
      "static struct acctune_module acctune_this_module = {ACCTUNE_ABI_VERSION, acctune_ir, sizeof acctune_ir - "
      "1, ACCTUNE_NULL, 0, ACCTUNE_NULL};\n";
  if (site_count_ == 0) return text;
  // A function, since OpenMP's default(none) would want a clause for a variable.
  return text + "static struct acctune_site acctune_sites[] = {\n" + sites_ +
         "};\n"
         "static __inline__ struct acctune_site* acctune_site_at(int number) { return &acctune_sites[number]; }\n";
}

std::string ModuleText::constructor(const std::vector<std::string>& globals) {
  std::string text = "__attribute__((__constructor__(101))) static void acctune_start(void) {\n";
  if (!globals.empty()) {
    text += "  static const struct acctune_global acctune_globals[] = {\n";
    for (const std::string& global : globals) text += "      " + global + ",\n";
    text += fmt::format(
        "  }};\n  acctune_this_module.globals = acctune_globals;\n  acctune_this_module.global_count = {};\n",
        globals.size());
  }
  return text + "  acctune_register_module(&acctune_this_module);\n}\n";
}

std::string guarded(const directive::Directive& directive, const std::string& statement) {
  const std::string condition = condition_of(directive);
  return condition.empty() ? "  " + statement + '\n' : fmt::format("  if ({}) {{ {} }}\n", condition, statement);
}

}  // namespace acctune::frontend
