#include "frontend/device/functions.h"

#include <clang/AST/Mangle.h>

#include "frontend/device/lowering.h"

namespace acctune::frontend {
namespace {

ir::Type result_type(const Lowering& lowering, const FunctionDecl* function) {
  const QualType type = function->getReturnType();
  return type->isRecordType() ? ir::Type::Void : lowering.type_of(type, function->getLocation());
}

ir::Function lower_once(DeviceFunctions& functions, const FunctionDecl* definition, Addressed& addressed) {
  const Program& program = functions.program();
  Builder builder(addressed);
  Lowering lowering(functions, builder, definition, nullptr);
  ir::Function function{.name = definition->getNameAsString(),
                        .is_internal = !definition->isExternallyVisible(),
                        .position = program.position(definition->getLocation()),
                        .result = result_type(lowering, definition)};
  builder.position = function.position;
  const auto parameter = [&](ir::Variable variable) {
    ir::Expr added = builder.add(std::move(variable));
    function.parameters.push_back(added->variable);
    return added;
  };

  if (definition->getReturnType()->isRecordType()) lowering.result = parameter({"result", ir::Type::Pointer});
  if (has_object(definition)) lowering.bind_object(parameter({"this", ir::Type::Pointer}));
  for (const ParmVarDecl* declaration : definition->parameters()) {
    const QualType type = declaration->getType();
    const DataPath path = DataPath::of(declaration);
    const ir::Expr passed = parameter(lowering.describe(path, type, declaration->getLocation()));
    const bool by_address = type->isReferenceType() || type->isRecordType();
    lowering.bind(path,
                  by_address ? lowering.object_at(passed, type.getNonReferenceType()) : builder.adopt(passed, path));
    lowering.fix_extents(type);
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition)) lowering.initialise_members(constructor);
  lowering.statement(definition->getBody());
  function.code = std::move(builder).finish();
  return function;
}

}  // namespace

DeviceFunctions::DeviceFunctions(const Program& program)
    : program_(program), mangler_(program.context().createMangleContext()) {}

DeviceFunctions::~DeviceFunctions() = default;

const VariableUses& DeviceFunctions::uses(const FunctionDecl* function) {
  return uses_.try_emplace(function, program_, function).first->second;
}

std::string DeviceFunctions::symbol_of(const NamedDecl* declaration) const {
  if (!mangler_->shouldMangleDeclName(declaration)) return declaration->getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  const auto* constructor = dyn_cast<CXXConstructorDecl>(declaration);
  mangler_->mangleName(constructor != nullptr ? GlobalDecl(constructor, Ctor_Complete) : GlobalDecl(declaration),
                       stream);
  return symbol;
}

std::string DeviceFunctions::require(const FunctionDecl* function) {
  std::string symbol = symbol_of(function);
  const FunctionDecl* definition = nullptr;
  if (!function->hasBody(definition) || !lowered_.insert(definition).second) return symbol;
  if (definition->isVariadic())
    program_.fail(definition->getLocation(), "a function with a variable argument list cannot run on a device");

  Addressed addressed;
  ir::Function lowered;
  size_t known = 0;
  do {
    known = addressed.size();
    lowered = lower_once(*this, definition, addressed);
  } while (addressed.size() > known);
  lowered.symbol = symbol;
  functions.push_back(std::move(lowered));
  return symbol;
}

std::string DeviceFunctions::require(const VarDecl* variable, const FunctionDecl* user) {
  variable = variable->getCanonicalDecl();
  auto found = std::ranges::find(globals, variable, &Global::variable);
  if (found == globals.end()) found = globals.insert(found, {variable, symbol_of(variable)});
  found->is_written = found->is_written || uses(user).may_change(user->getBody(), DataPath::of(variable));
  return found->symbol;
}

const Global* DeviceFunctions::global(const VarDecl* variable) const {
  const auto found = std::ranges::find(globals, variable, &Global::variable);
  return found != globals.end() ? &*found : nullptr;
}

}  // namespace acctune::frontend
