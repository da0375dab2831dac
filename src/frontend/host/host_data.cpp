#include "frontend/host/host_data.h"

#include "frontend/common/runtime_calls.h"
#include "frontend/items.h"

namespace acctune::frontend {
namespace {

void replace_uses(const Program& program, Editor& editor, const Construct& construct, const DataPath& path,
                  const std::string& text) {
  for_each_node(construct.body(), [&](const Stmt* node) {
    if (!isa<DeclRefExpr, MemberExpr>(node) || path_of(cast<Expr>(node)) != path) return;
    const std::optional<size_t> first = program.piece_at(node->getBeginLoc());
    const std::optional<size_t> last = program.piece_at(node->getEndLoc());
    for (size_t piece = first.value_or(0); first && last && piece <= *last; ++piece)
      editor.replace(piece, piece == *first ? text : "");
  });
}

/// The host address that the item stands for, which has the type that the construct's uses expect.
std::string host_address(const Item& item) {
  const QualType type = item.base->getType();
  const std::string object = '(' + item.variable->base.text + ')';
  if (type->isPointerType()) return object + " + 0";
  return type->isArrayType() ? "&" + object + "[0]" : "&" + object;
}

}  // namespace

std::string open_host_data(const Program& program, Editor& editor, const Construct& construct,
                           const std::string& site) {
  const std::string condition = condition_of(construct.directive());
  const std::string is_active = local_name("active", *construct.pragma);
  std::string lookups =
      fmt::format("{{\n  const int {} = {};\n", is_active, condition.empty() ? "1" : condition + " ? 1 : 0");
  std::string names;
  for (const auto& [index, item] : llvm::enumerate(construct.items)) {
    if (!item.path || is_std_vector(item.base->getType()) || !item.base->isGLValue())
      program.fail(item.base->getExprLoc(),
                   fmt::format("'use_device' takes variables, which '{}' is not", item.variable->whole.text),
                   "assign its address to a pointer, and name that");
    const std::string host = host_address(item);
    const std::optional<directive::Text>& lower = item.is_whole() ? std::nullopt : item.variable->subscripts[0].lower;
    const std::string device = fmt::format("{}_{}", local_name("device", *construct.pragma), index);
    lookups += fmt::format(
        "  __typeof__({0}) {1} __attribute__((__unused__)) = {2} ? (__typeof__({0}))acctune_use_device({3}, {4}, {0}, "
        "{5}, {6:d}) : {0};\n",
        host, device, is_active, site, string_literal(item.variable->base.text),
        lower ? fmt::format("{} + ({})", host, lower->text) : kNull,
        construct.directive().has(directive::ClauseKind::IfPresent));
    const QualType type = item.base->getType();
    const bool is_pointer = type->isPointerType() || type->isArrayType();
    // Hiding the variable also reaches the clauses of the directives inside.
    if (is_pointer && item.variable->base.text == to_string(*item.path) && item.path->variable() != nullptr) {
      names +=
          fmt::format("  __typeof__({0}) {1} __attribute__((__unused__)) = {0};\n", device, item.variable->base.text);
    } else {
      replace_uses(program, editor, construct, *item.path, is_pointer ? device : "(*" + device + ')');
    }
  }
  return lookups + "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wshadow\"\n" + names +
         "#pragma GCC diagnostic pop\n";
}

}  // namespace acctune::frontend
