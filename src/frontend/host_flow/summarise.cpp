#include "frontend/host_flow/summarise.h"

#include <clang/AST/Attr.h>

#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include "frontend/common/runtime_calls.h"
#include "frontend/host_flow/directives.h"
#include "frontend/host_flow/effects.h"
#include "frontend/host_flow/names.h"
#include "frontend/host_flow/structure.h"
#include "frontend/host_flow/variants.h"

namespace acctune::frontend {
namespace {

class Definitions : public DynamicRecursiveASTVisitor {
 public:
  explicit Definitions(const FlowBuilder& flow) : flow_(flow) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(Decl* declaration) override {
    const bool is_skipped = declaration != nullptr &&
                            !isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(declaration) &&
                            flow_.is_system(declaration);
    return is_skipped || DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }
  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (function->doesThisDeclarationHaveABody() && function->getBody() != nullptr && !function->isDependentContext() &&
        seen_.insert(function).second)
      functions.push_back(function);
    return true;
  }
  bool VisitVarDecl(VarDecl* variable) override {
    if (variable->isFileVarDecl() && variable->hasInit() && !variable->isTemplated() && seen_.insert(variable).second)
      globals.push_back(variable);
    return true;
  }
  bool VisitNamedDecl(NamedDecl* declaration) override {
    named.push_back(declaration);
    return true;
  }

  std::vector<const NamedDecl*> named;
  std::vector<const FunctionDecl*> functions;
  std::vector<const VarDecl*> globals;

 private:
  const FlowBuilder& flow_;
  std::set<const Decl*> seen_;
};

bool is_called_unasked(const FlowBuilder& flow, const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (function->hasAttr<ConstructorAttr>() || function->hasAttr<DestructorAttr>() || function->isWeak()) return true;
  if (method != nullptr && (method->isVirtual() || method->isLambdaStaticInvoker())) return true;
  const bool has_agreed_name =
      function->isOverloadedOperator() || isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(function) ||
      llvm::is_contained({"swap", "begin", "end", "allocate", "deallocate"}, function->getNameAsString());
  const bool is_convertible_lambda =
      method != nullptr && method->getParent()->isLambda() && method->getParent()->capture_size() == 0;
  return (flow.calls_system_templates && has_agreed_name) || is_convertible_lambda;
}

void mark_callbacks(FlowBuilder& flow, std::span<const FunctionDecl* const> functions) {
  std::set<std::string> taken;
  for (const FunctionDecl* function : flow.called_back)
    if (function != nullptr && !flow.is_system(function)) taken.insert(flow.symbol(function));
  for (size_t index = 0; index < functions.size(); ++index) {
    host::Function& summarised = flow.summary.functions[index];
    summarised.is_called_back = taken.contains(summarised.symbol) || is_called_unasked(flow, functions[index]);
  }
  std::ranges::copy_if(taken, std::back_inserter(flow.summary.called_back),
                       [](const std::string& symbol) { return !symbol.starts_with('.'); });
}

/// Globals that a declare directive names are present from the start.
void add_declared_globals(Unit& unit, host::Function& start) {
  Effects effects(unit.flow, unit.device, nullptr, start);
  effects.step = effects.cleanup = &start.body;
  for (const Construct& construct : unit.flow.program.constructs())
    if (construct.function == nullptr) summarise_directive(effects, construct, nullptr);
}

std::string prologue_of(const Unit& unit, const std::filesystem::path& include_folder) {
  const host::Summary& summary = unit.flow.summary;
  const bool has_module = !unit.flow.program.transcript().pragmas.empty();
  std::string text = fmt::format("#include \"{}\"\nstatic unsigned char acctune_switches[{}];\n",
                                 (std::filesystem::absolute(include_folder) / "acctune/hook_macros.h").string(),
                                 summary.hook_count + 1);
  text += flow_definitions(summary, "acctune_switches", has_module ? "&acctune_this_module" : kNull);
  if (unit.hooks.has_called_ones()) text += "ACCTUNE_DEFINE_CALLED_HOOK\n";
  if (unit.host_loops.empty()) return text;
  text += "static struct acctune_site acctune_host_loops[] = {\n";
  for (const auto& [position, function] : unit.host_loops) {
    text += fmt::format("    {{&acctune_this_module, -1, {}, {}, {}, ACCTUNE_NULL}},\n",
                        string_literal(position.file.path()), position.line, string_literal(function));
  }
  return text + "};\n";
}

}  // namespace

HostFlow summarise_host_flow(DeviceFunctions& device, ir::Module& module, const Launches& launches,
                             const std::filesystem::path& include_folder) {
  HostFlow made;
  FlowBuilder flow(device.program());
  Unit unit{flow, device, module, launches, made.hooks};
  Definitions definitions(flow);
  definitions.TraverseAST(device.program().context());
  unit.classify(definitions.functions);
  for (const FunctionDecl* function : definitions.functions) {
    const size_t known = unit.host_loops.size();
    flow.summary.functions.push_back(summarise_function(unit, function));
    if (unit.host_loops.size() > known) made.with_host_loops.push_back(function);
  }
  host::Function start = summarise_start(unit, definitions.globals);
  add_declared_globals(unit, start);
  mark_callbacks(flow, definitions.functions);
  add_variants(flow, definitions.functions);
  add_names(flow, definitions.functions, definitions.named);
  flow.summary.functions.push_back(std::move(start));
  flow.summary.files = module.files;
  flow.summary.hook_count = made.hooks.count();
  made.prologue = prologue_of(unit, include_folder);
  return made;
}

}  // namespace acctune::frontend
