#include "frontend/host_flow/flow_builder.h"

#include <clang/AST/Attr.h>

#include <clang/AST/Mangle.h>
#include <clang/Lex/Lexer.h>

namespace acctune::frontend {
namespace {

/// To a type as wide as an address, any integer is the same subscript.
bool keeps_its_value(const ASTContext& context, const Expr* converted) {
  const Expr* written = converted->IgnoreImplicit();
  const QualType from = written->getType();
  const QualType to = converted->getType();
  if (!to->isIntegralOrEnumerationType() || ASTContext::hasSameUnqualifiedType(from, to)) return true;
  if (!from->isIntegralOrEnumerationType()) return false;
  if (Expr::EvalResult before, after;
      written->EvaluateAsInt(before, context) && converted->EvaluateAsInt(after, context))
    return llvm::APSInt::isSameValue(before.Val.getInt(), after.Val.getInt());
  const unsigned width = context.getIntWidth(to);
  if (width >= context.getTypeSize(context.VoidPtrTy)) return true;
  if (from->isSignedIntegerOrEnumerationType() == to->isSignedIntegerOrEnumerationType())
    return width >= context.getIntWidth(from);
  return to->isSignedIntegerOrEnumerationType() && width > context.getIntWidth(from);
}

}  // namespace

FlowBuilder::FlowBuilder(const Program& source)
    : FlowTerms(ir::Language::C), program(source), names_(std::make_unique<ASTNameGenerator>(source.context())) {}

FlowBuilder::~FlowBuilder() = default;

int FlowBuilder::variable(const VarDecl* declaration) {
  declaration = declaration->getCanonicalDecl();
  if (const auto found = variables_.find(declaration); found != variables_.end()) return found->second;
  const int made = variables_[declaration] = temporary(declaration->getNameAsString());
  declarations_[made] = declaration;
  summary.variables[made].position = program.position(declaration->getLocation());
  summary.variables[made].bytes = size_of(declaration->getMostRecentDecl()->getType());
  summary.variables[made].is_pointer = declaration->getType()->isPointerType();
  if (declaration->hasLocalStorage()) return made;
  host::Variable& global = summary.variables[made];
  global.storage = declaration->isExternallyVisible() ? host::Storage::External : host::Storage::Internal;
  if (declaration->isExternallyVisible()) global.symbol = symbol(declaration);
  global.is_defined = declaration->hasDefinition() != VarDecl::DeclarationOnly && !is_system(declaration) &&
                      !declaration->hasAttr<AliasAttr>();
  return made;
}

int FlowBuilder::temporary(std::string name) {
  summary.variables.push_back({.name = std::move(name)});
  declarations_.push_back(nullptr);
  return static_cast<int>(summary.variables.size()) - 1;
}

std::string FlowBuilder::symbol(const NamedDecl* declaration) {
  const auto [entry, is_new] = symbols_.try_emplace(declaration->getCanonicalDecl());
  if (is_new) {
    entry->second =
        declaration->isExternallyVisible() ? names_->getName(declaration) : fmt::format(".{}", symbols_.size());
  }
  return entry->second;
}

std::int64_t FlowBuilder::size_of(QualType type) const {
  const bool has_size = !type->isIncompleteType() && !type->isFunctionType() && !type->isDependentType() &&
                        !type->isPlaceholderType() && type->isConstantSizeType();
  return has_size ? program.context().getTypeSizeInChars(type).getQuantity() : 0;
}

std::string FlowBuilder::text_of(const Expr* expr) const {
  constexpr size_t kLongest = 100;
  const StringRef text = Lexer::getSourceText(CharSourceRange::getTokenRange(expr->getSourceRange()), program.sources(),
                                              program.context().getLangOpts());
  const bool fits_a_directive = text.size() <= kLongest && text.find_first_of("\r\n") == StringRef::npos;
  return fits_a_directive && keeps_its_value(program.context(), expr) ? text.str() : std::string();
}

bool FlowBuilder::is_system(const Decl* declaration) const {
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
    if (const FunctionDecl* definition = function->getDefinition()) {
      declaration = definition;
    } else if (function->getBuiltinID() != 0) {
      return true;
    } else {
      declaration = function->getFirstDecl();
    }
  }
  const SourceLocation location = declaration->getLocation();
  return location.isInvalid() || program.sources().isInSystemHeader(program.sources().getExpansionLoc(location));
}

}  // namespace acctune::frontend
