#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::VariableId;

constexpr size_t kMostVariables = 200'000;

struct Callee {
  size_t module = 0;
  const ir::Function* function = nullptr;

  auto operator<=>(const Callee&) const = default;
};

using GlobalName = std::pair<size_t, std::string>;

/// The procedure that code is inlined into.
struct Host {
  ir::Procedure& code;
  std::map<GlobalName, VariableId> globals;
  int next_label = 0;
};

class Inliner {
 public:
  Inliner(Draft& draft, std::span<const ir::Module* const> modules) : draft_(draft), modules_(modules) {}

  void run(size_t home) {
    ir::Procedure& code = draft_.region.code;
    reach(code.body, home, reached_);
    note_globals(code.body, home);
    for (const Callee& callee : reached_) note_globals(callee.function->code.body, callee.module);

    Host host = prepare(code);
    for (const auto& [name, id] : host.globals) {
      draft_.add_parameter(
          id, {.passing = ir::Passing::Array, .origin = Origin::Global, .symbol = name.second, .module = name.first});
    }
    code.body = expand(host, code.body, home);
    // Expanding one function may find another.
    while (draft_.functions.size() < kept_.size()) keep(kept_[draft_.functions.size()]);
  }

 private:
  Callee find(const ir::Stmt& stmt, size_t from) const {
    const std::string& symbol = stmt.as<ir::Call>()->callee;
    for (size_t step = 0; step < modules_.size(); ++step) {
      const size_t module = (from + step) % modules_.size();
      for (const ir::Function& function : modules_[module]->functions) {
        if (function.symbol == symbol && (step == 0 || !function.is_internal)) return {module, &function};
      }
    }
    throw UserError(
        stmt.position,
        fmt::format("'{}' is called on the device, but no part of the program has device code for it", symbol),
        "give its definition an 'acc routine' directive, and compile that file with acctune");
  }

  void reach(const ir::Block& body, size_t module, std::set<Callee>& found) const {
    ir::walk(body, [&](const ir::Stmt& stmt) {
      if (!stmt.is<ir::Call>()) return;
      const Callee callee = find(stmt, module);
      if (found.insert(callee).second) reach(callee.function->code.body, callee.module, found);
    });
  }

  bool is_recursive(const Callee& callee) {
    const auto [entry, is_new] = recursive_.try_emplace(callee);
    if (is_new) {
      std::set<Callee> found;
      reach(callee.function->code.body, callee.module, found);
      entry->second = found.contains(callee);
    }
    return entry->second;
  }

  void note_globals(const ir::Block& body, size_t module) {
    ir::walk_exprs(body, [&](const Expr& expr) {
      if (expr.is(ir::Op::Global)) globals_.emplace(module, expr->name);
    });
  }

  Host prepare(ir::Procedure& code) const {
    Host host{.code = code, .next_label = unused_label(code.body)};
    for (const GlobalName& name : globals_)
      host.globals[name] = code.add({.name = name.second, .type = ir::Type::Pointer});
    return host;
  }

  /// A function that stays takes all the globals after its own parameters.
  void keep(Callee callee) {
    ir::Function function = *callee.function;
    function.symbol = kept_symbol(callee);
    Host host = prepare(function.code);
    for (const auto& [name, id] : host.globals) function.parameters.push_back(id);
    function.code.body = expand(host, function.code.body, callee.module);
    remove_continues(function.code.body);
    draft_.functions.push_back(std::move(function));
  }

  std::string kept_symbol(const Callee& callee) {
    const size_t index = std::ranges::find(kept_, callee) - kept_.begin();
    if (index == kept_.size()) kept_.push_back(callee);
    return std::to_string(index);
  }

  ir::Block expand(Host& host, ir::Block block, size_t module) {
    ir::rewrite_exprs(block, [&](const Expr& expr) {
      return expr.is(ir::Op::Global) ? host.code.read(host.globals.at({module, expr->name})) : expr;
    });
    ir::edit_blocks(block, [&](ir::Block& inner) {
      ir::Block expanded;
      for (ir::Stmt& stmt : inner) {
        if (stmt.is<ir::Call>()) {
          expand_call(host, std::move(stmt), module, expanded);
        } else {
          expanded.push_back(std::move(stmt));
        }
      }
      inner = std::move(expanded);
    });
    return block;
  }

  void expand_call(Host& host, ir::Stmt stmt, size_t module, ir::Block& out) {
    const Callee callee = find(stmt, module);
    const ir::Function& function = *callee.function;
    ir::Call& call = *stmt.as<ir::Call>();
    if (call.arguments.size() != function.parameters.size() || (call.result && function.result == ir::Type::Void)) {
      throw UserError(stmt.position, fmt::format("this call does not match the definition of '{}' at {}", function.name,
                                                 to_string(function.position)));
    }
    if (is_recursive(callee)) {
      call.callee = kept_symbol(callee);
      for (const auto& [name, id] : host.globals) call.arguments.push_back(host.code.read(id));
      out.push_back(std::move(stmt));
      return;
    }
    if (host.code.variables.size() > kMostVariables) {
      throw UserError(stmt.position,
                      fmt::format("with its calls expanded, the region has more than {} variables", kMostVariables));
    }
    std::map<VariableId, VariableId> names;
    for (const ir::Variable& variable : function.code.variables) {
      names.emplace(static_cast<VariableId>(names.size()), host.code.add(variable));
    }
    for (size_t k = 0; k < call.arguments.size(); ++k) {
      const VariableId id = names.at(function.parameters[k]);
      out.push_back({ir::Declare{id}, stmt.position});
      out.push_back({ir::Assign{id, ir::cast(host.code[id].type, call.arguments[k])}, stmt.position});
    }
    ir::Block body = function.code.body;
    ir::rename(body, names);
    adopt(host, body, call.result);
    append(out, expand(host, std::move(body), callee.module));
  }

  /// Gives a callee's body labels of its own, and turns its returns into jumps to its end.
  static void adopt(Host& host, ir::Block& body, std::optional<VariableId> result) {
    const int first = host.next_label;
    const int end = first + unused_label(body);
    host.next_label = end + 1;
    ir::walk(body, [&](ir::Stmt& stmt) {
      if (auto* label = stmt.as<ir::Label>()) label->id += first;
      if (auto* jump = stmt.as<ir::Goto>()) jump->label += first;
      // A routine's directives serve all its callers, so tuning one caller leaves them alone.
      if (auto* loop = stmt.as<ir::Loop>()) loop->site.editable = false;
    });
    ir::edit_blocks(body, [&](ir::Block& block) {
      for (size_t k = block.size(); k-- > 0;) {
        if (!block[k].is<ir::Return>()) continue;
        const Expr value = block[k].as<ir::Return>()->value;
        block[k].node = ir::Goto{end};
        if (!value || !result) continue;
        const ir::Stmt assign{ir::Assign{*result, ir::cast(host.code[*result].type, value)}, block[k].position};
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(k), assign);
      }
    });
    end_with_label(body, end);
  }

  Draft& draft_;
  std::span<const ir::Module* const> modules_;
  std::set<Callee> reached_;
  std::map<Callee, bool> recursive_;
  std::set<GlobalName> globals_;
  std::vector<Callee> kept_;
};

}  // namespace

void inline_calls(Draft& draft, std::span<const ir::Module* const> modules, size_t home) {
  Inliner(draft, modules).run(home);
}

}  // namespace acctune::codegen
