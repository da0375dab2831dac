#include "frontend/fortran/flow/host_flow.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "frontend/common/runtime_calls.h"
#include "frontend/fortran/flow/effects.h"
#include "frontend/fortran/flow/structure.h"
#include "frontend/fortran/flow/words.h"

namespace acctune::frontend::fortran {
namespace {

bool binds_procedures(std::string_view text) {
  return (text.starts_with("procedure") && !text.starts_with("procedure(")) || text.starts_with("final") ||
         (text.starts_with("procedure(") && contains(text, "=>"));
}

/// Whether the statement lets memory be reached, or a procedure be entered, in a way that no step shows.
bool hides_effects(const Program& program, int line) {
  const directive::FortranStatement& statement = program.statement(line);
  const std::string text = bare_text(program, line);
  if (statement.kind == directive::LineKind::Foreign)
    return program.source().layout.has_openmp && contains(text, "$omp");
  if (statement.kind != directive::LineKind::Code) return false;
  const std::string attributes = contains(text, "::") ? text.substr(0, text.find("::")) : "";
  const bool assigns = contains(text, "=");
  bool points_somewhere = false;
  for (size_t arrow = 0; contains(attributes, "pointer") && (arrow = text.find("=>", arrow + 1)) != std::string::npos;)
    points_somewhere = points_somewhere || !text.substr(arrow).starts_with("=>null(");
  return (points_somewhere && !text.starts_with("procedure")) || contains(attributes, "volatile") ||
         contains(attributes, "asynchronous") || contains(attributes, "codimension") ||
         contains(text, "asynchronous=") ||
         (!assigns && (text.starts_with("entry") || text.starts_with("volatile") || text.starts_with("asynchronous") ||
                       text.starts_with("assign")));
}

/// Whether the names in its statements are the dummy arguments that its callers are told of.
bool has_own_dummies(const Unit& unit) {
  return unit.scope->symbol == nullptr || std::ranges::all_of(unit.scope->symbol->dummies, [&](const Symbol* dummy) {
           return dummy == nullptr || find_name(unit.scope, dummy->name) == dummy;
         });
}

/// The variables that a module's declare directives name are present from the start.
host::Function summarise_start(Memory& memory) {
  host::Function start{.name = "the declare directives of modules"};
  Effects effects(memory, start);
  start.body.kind = host::Kind::Block;
  for (const Construct& construct : memory.program.constructs()) {
    if (construct.unit == nullptr)
      start.body.children.push_back(
          effects.step(construct.scope, construct.line, [&] { effects.directive(construct, nullptr); }));
  }
  return start;
}

std::string all_inputs() {
  std::string text;
  for (size_t index = 0; index < kMostInputs; ++index) text += fmt::format(", v[{}]", index);
  return text;
}

std::string companion_for(const FlowContext& context) {
  const host::Summary& summary = context.memory.summary;
  const std::string switches =
      context.switches() + (context.memory.program.options().underscoring ? "_block_" : "_block");
  return fmt::format(
             "\n#include <acctune/hook_macros.h>\n/* The common block of that name. */\n"
             "unsigned char {}[{}] __attribute__((__aligned__(64))) = {{0}};\n",
             switches, summary.hook_count + 1) +
         flow_definitions(summary, switches, "ACCTUNE_THIS_MODULE") +
         fmt::format(
             "void {}(const long* list) {{\n  long v[{}] = {{0}};\n"
             "  __builtin_memcpy(v, list + 2, list[1] * sizeof(long));\n"
             "  acctune_hook(&acctune_this_flow, (int)list[0]{});\n}}\n",
             context.entry(), kMostInputs, all_inputs());
}

void declare_hooks(const FlowContext& context) {
  const Program& program = context.memory.program;
  for (const Unit* unit : context.hooked) {
    context.editor.insert_after(
        end_of_declarations(program, *unit),
        {fmt::format("integer(1) {}({})", context.switches(), context.memory.summary.hook_count + 1),
         fmt::format("common /{0}_block/ {0}", context.switches()), "interface",
         fmt::format("subroutine {}(list) bind(c)", context.entry()), "use, intrinsic :: iso_c_binding, only: c_long",
         "integer(c_long), intent(in) :: list(*)", "end subroutine", "end interface"});
  }
}

}  // namespace

std::optional<HostFlow> summarise_host_flow(DeviceCode& device, const std::map<const Construct*, Launches>& launches,
                                            ir::Module& module, Editor& editor, Companion& companion) {
  const Program& program = device.program;
  if (!std::ranges::all_of(program.tree().units, has_own_dummies)) return std::nullopt;
  Memory memory(program);
  host::Summary& summary = memory.summary;
  for (int line = 1; std::cmp_less_equal(line, program.source().statements.size()); ++line) {
    if (hides_effects(program, line)) return std::nullopt;
    // A symbol that nothing defines makes every procedure of the program one that may be called unseen.
    if (const std::string text = bare_text(program, line);
        binds_procedures(text) && (!contains(text, "=") || contains(text, "=>")))
      summary.called_back = {"?"};
  }
  FlowContext context{memory, device, launches, module, editor, companion};
  context.find_ways_to_directives();
  for (const Unit& unit : program.tree().units) summary.functions.push_back(summarise_unit(context, unit));
  summary.functions.push_back(summarise_start(memory));
  for (host::Function& function : summary.functions)
    function.is_called_back = memory.called_back.contains(function.symbol);
  // Another source may be the only one to use them.
  for (const Symbol& symbol : program.tree().symbols) {
    if (symbol.role == Role::Variable && symbol.line > 0 && symbol.owner->kind == Scope::Kind::Module &&
        symbol.common_block == nullptr && !symbol.is_faulty)
      memory.variable(symbol);
  }
  summary.files = module.files;

  declare_hooks(context);
  return HostFlow{std::move(context.after), companion_for(context)};
}

}  // namespace acctune::frontend::fortran
