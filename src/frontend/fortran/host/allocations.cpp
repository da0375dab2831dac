#include "frontend/fortran/host/allocations.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/items.h"
#include "frontend/fortran/layout.h"
#include "support/text.h"

namespace acctune::frontend::fortran {
namespace {

using Kind = Stmt::Kind;

/// gfortran makes larger local arrays static, and some programs count on their staying present.
constexpr std::int64_t kLargestOnStack = 65536;

bool is_followed(const Program& program, const Symbol& variable) {
  if (!variable.is_indirect()) return false;
  return program.follows_allocation(variable) ||
         std::ranges::any_of(program.constructs(), [&](const Construct& construct) {
           return construct.kind() == directive::Kind::Declare &&
                  std::ranges::any_of(construct.items, [&](const Item& item) {
                    return item.path == Path{&variable} && follows_allocation(item.kind());
                  });
         });
}

std::vector<const Symbol*> reallocated_by(const Stmt& stmt) {
  std::vector<const Symbol*> found;
  const auto add = [&](const Expr& expr) {
    if (expr.op == Op::Name && std::ranges::find(found, expr.symbol) == found.end()) found.push_back(expr.symbol);
  };
  if (stmt.kind == Kind::Allocate || stmt.kind == Kind::Deallocate) std::ranges::for_each(stmt.exprs, add);
  if (stmt.kind == Kind::Assign && stmt.exprs[0].op == Op::Name && stmt.exprs[0].symbol->is_allocatable &&
      stmt.exprs[1].rank == stmt.exprs[0].rank)
    add(stmt.exprs[0]);
  if (stmt.kind != Kind::Call) return found;
  const Expr& call = stmt.exprs[0];
  for (size_t index = 0; index < call.operands.size(); ++index) {
    const Symbol* dummy =
        call.op == Op::Call && index < call.symbol->dummies.size() ? call.symbol->dummies[index] : nullptr;
    if (call.text == "move_alloc" || (dummy != nullptr && dummy->is_allocatable && dummy->intent != Intent::In))
      add(call[index]);
  }
  return found;
}

/// The procedure's variables that end with it, and that it may put on a device with no end of its own.
std::vector<const Symbol*> entered_locals(const Program& program, const Unit& unit) {
  std::set<const Symbol*> entered;
  walk(unit.body, [&](const Stmt& stmt) {
    if (stmt.kind == Kind::Directive && stmt.construct->kind() == directive::Kind::EnterData)
      for (const Item& item : stmt.construct->items) entered.insert(item.designator[0].symbol);
    // By its text, since the specific procedures of the openacc module have other names.
    const std::string text =
        stmt.line > 0 && stmt.kind != Kind::If ? normalised(program.statement(stmt.line).text) : "";
    const size_t call = text.find("callacc_");
    const size_t open = text.find('(', call);
    if (open == std::string::npos) return;
    const std::string routine = text.substr(call, open - call);
    const auto first = text.begin() + static_cast<std::ptrdiff_t>(open) + 1;
    if (routine.find("copyin") != std::string::npos || routine.find("create") != std::string::npos)
      entered.insert(find_name(stmt.scope, {first, std::find_if_not(first, text.end(), is_name_letter)}));
  });
  std::vector<const Symbol*> locals;
  for (const auto& [name, symbol] : unit.scope->names) {
    const bool is_own = unit.scope->symbol != nullptr && symbol->owner == unit.scope &&
                        symbol->role == Role::Variable && !symbol->is_dummy && symbol != unit.scope->symbol->result &&
                        symbol->common_block == nullptr;
    if (!is_own || symbol->is_saved || symbol->is_pointer || symbol->is_equivalenced || symbol->type.is_polymorphic)
      continue;
    const bool is_static = !program.options().automatic || storage_bytes(*symbol) > kLargestOnStack;
    if (!is_static && (entered.contains(symbol) || is_followed(program, *symbol))) locals.push_back(symbol);
  }
  return locals;
}

/// The C statement that creates or deletes the variable's data, if `v` shows that it has any.
std::string transition(const Visit& visit, HostItem item, bool creates, const std::string& site) {
  const directive::Directive directive{.kind = creates ? directive::Kind::EnterData : directive::Kind::ExitData};
  item.action = creates ? "CREATE" : "DELETE";
  std::erase(item.flags, "IMPLICIT");
  if (!creates) item.flags.emplace_back("FINALIZE");
  return fmt::format("  if ({}) {}\n", item.base, executable({directive, visit.number}, {item}, site));
}

}  // namespace

std::vector<Enclosure> follow_allocations(const Program& program, const Unit& unit, const Stmt& stmt,
                                          Companion& companion) {
  std::vector<Enclosure> enclosures;
  for (const Symbol* variable : reallocated_by(stmt)) {
    if (!is_followed(program, *variable)) continue;
    const Visit visit = companion.new_visit();
    const std::string site = companion.add_site(stmt.line, &unit);
    HostValues values(stmt.scope);
    const HostItem item = whole_item(program, program.designate({variable}, stmt.scope, stmt.line), "", values);
    // The second half of the array keeps the values from before the statement. A pointer's old target lives on.
    const int half = values.count();
    const bool keeps_old = stmt.kind == Kind::Allocate;
    companion.define(
        visit,
        fmt::format(
            "  if (__builtin_memcmp(v, v + {0}, {0} * sizeof *v) == 0) return;\n  v += {0};\n{1}  v -= {0};\n{2}", half,
            keeps_old ? "" : transition(visit, item, false, site), transition(visit, item, true, site)));
    Enclosure& made = enclosures.emplace_back(visit.open(values, 2 * half), values.statements(visit.array));
    made.opening.push_back(fmt::format("{0}({1}:) = {0}(:{2})", visit.array, half + 1, half));
    made.closing.insert(made.closing.begin(), fmt::format("{}(:{}) = 0", visit.array, half));
    made.closing.insert(made.closing.end(), {visit.call(), "end block"});
  }
  return enclosures;
}

Lines forget_locals(const Program& program, const Unit& unit, Companion& companion) {
  Lines lines;
  for (const Symbol* variable : entered_locals(program, unit)) {
    const Visit visit = companion.new_visit();
    HostValues values(unit.scope);
    const HostData data = values.data(program.designate({variable}, unit.scope, unit.end_line));
    std::string bytes = data.element_bytes;
    for (const std::string& extent : data.extent) bytes += " * (long)" + extent;
    companion.define(visit, fmt::format("  if ({0}) acctune_forget({1}, (void*){0}, {2});\n", data.base,
                                        companion.add_site(unit.end_line, &unit), bytes));
    std::ranges::copy(visit.open(values, values.count()), std::back_inserter(lines));
    lines.insert(lines.end(), {visit.call(), "end block"});
  }
  return lines;
}

}  // namespace acctune::frontend::fortran
