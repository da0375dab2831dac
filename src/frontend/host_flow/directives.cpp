#include "frontend/host_flow/directives.h"

#include "frontend/common/flow_directives.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;
using host::Action;
using host::Use;

std::optional<Action> action_of(const Item& item) { return flow_action(item.construct->kind(), *item.clause); }

class DirectiveSummariser {
 public:
  DirectiveSummariser(Effects& effects, const Construct& construct) : effects_(effects), construct_(construct) {}

  void add_clauses() {
    std::set<const Expr*> bases;
    for (const Item& item : construct_.items) {
      bases.insert(construct_.operand(item.variable->base));
      if (const std::optional<Action> action = action_of(item)) {
        add_named(item, *action);
      } else if (item.kind() == ClauseKind::Firstprivate) {
        effects_.access(describe(item.base, !item.is_whole()).base, 0, Use::Read);
      }
    }
    for (const Expr* operand : construct_.operands)
      if (!bases.contains(operand)) effects_.value(operand);
  }

  void add_implied(const ir::Region& region) {
    std::map<std::string, ir::Passing> passings;
    for (const ir::Parameter& parameter : region.parameters)
      passings.emplace(region.code[parameter.variable].name, parameter.passing);
    std::set<const Decl*> inside;
    std::set<DataPath> seen;
    bool has_closure = false;
    for_each_node(construct_.body(), [&](const Stmt* node) {
      if (const auto* declarations = dyn_cast<DeclStmt>(node))
        inside.insert(declarations->decl_begin(), declarations->decl_end());
      const std::optional<DataPath> path =
          isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node) ? path_of(cast<Expr>(node)) : std::nullopt;
      if (!path || inside.contains(path->root) || !seen.insert(*path).second) return;
      has_closure = has_closure || is_closure(cast<Expr>(node)->getType());
      add_mention(cast<Expr>(node), *path, passings);
    });
    // The parts of a closure are mapped under names of their own, which might be mistaken for these.
    for (host::Item& item : step_.items) item.is_plain = item.is_plain && !(has_closure && item.is_implied);
    if (has_closure) step_.is_irregular = true;
  }

 private:
  /// With `is_section`, a pointer stands for its elements, and otherwise for itself.
  host::Item describe(const Expr* base, bool is_section) {
    QualType type = base->getType();
    host::Item item{.is_whole = type->isArrayType() && !is_section};
    if (is_std_vector(type)) {
      const TermId vector = effects_.address(base);
      effects_.access(vector, sizeof(void*), Use::Read);
      item.base = flow_.load(vector);
      type = container_element(flow_.program.context(), type);
    } else if (type->isPointerType() && is_section) {
      item.base = effects_.value(base);
      type = type->getPointeeType();
    } else {
      item.base = effects_.address(base);
      item.is_scalar = !is_aggregate(type);
      if (type->isArrayType()) type = element_of(flow_.program.context(), type);
    }
    item.stride = flow_.size_of(type);
    item.is_plain = holds_only_numbers(type) && !type.isVolatileQualified();
    return item;
  }

  void add_item(host::Item item) {
    const host::Item& added = step_.items.emplace_back(std::move(item));
    if (added.is_plain || added.base == kNone) return;
    effects_.access(added.base, 0, Use::Read);
    add_pointed_to_items(flow_, step_);
  }

  void add_named(const Item& named, Action action) {
    const bool is_section = !named.is_whole() || !declared_array(named.base).isNull() || !named.base->isGLValue() ||
                            action == Action::Lookup;
    host::Item item = describe(named.base, is_section);
    item.name = named.variable->whole.text;
    item.action = action;
    item.base_text = named.variable->base.text;
    item.subscripts = item.name.substr(std::min(item.base_text.size(), item.name.size()));
    for (const directive::Subscript& subscript : named.variable->subscripts) {
      const auto bound = [&](const std::optional<directive::Text>& text, TermId otherwise) {
        return text ? effects_.value(construct_.operand(*text)) : otherwise;
      };
      item.bounds.push_back(bound(subscript.lower, flow_.constant(0)));
      item.bounds.push_back(bound(subscript.upper, subscript.is_range ? kNone : flow_.constant(1)));
    }
    if (named.is_whole() && named.base->getType()->isArrayType()) item.is_whole = true;
    if (action == Action::Other) {
      for (const Use use : {Use::Read, Use::Write}) effects_.access(item.base, 0, use);
    }
    add_item(std::move(item));
  }

  void add_mention(const Expr* mention, const DataPath& path, const std::map<std::string, ir::Passing>& passings) {
    const std::string name = to_string(path);
    const QualType type = mention->getType();
    const auto passing = passings.find(name);
    const bool is_shared = passing != passings.end() && passing->second == ir::Passing::SharedScalar;
    const bool is_mapped = is_std_vector(type) || (passing != passings.end() && passing->second == ir::Passing::Array);
    if (!is_shared && !is_aggregate(type)) effects_.value(mention);
    const auto names_it = [&](const Item& item) { return item.path == path && action_of(item); };
    if ((!is_shared && !is_mapped) || std::ranges::any_of(construct_.items, names_it)) return;
    host::Item item = describe(mention, !is_shared);
    item.name = is_std_vector(type) ? name + "[:]" : name;
    item.base_text = name;
    item.action = Action::Copy;
    item.is_implied = true;
    item.is_whole = type->isArrayType();
    add_item(std::move(item));
  }

  Effects& effects_;
  FlowBuilder& flow_ = effects_.flow;
  host::Step& step_ = *effects_.step;
  const Construct& construct_;
};

}  // namespace

void summarise_directive(Effects& effects, const Construct& construct, const ir::Region* region) {
  effects.step->is_irregular = is_irregular(construct.directive());
  DirectiveSummariser summariser(effects, construct);
  summariser.add_clauses();
  if (region != nullptr) summariser.add_implied(*region);
}

}  // namespace acctune::frontend
