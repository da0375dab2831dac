#include "frontend/host/instances.h"

#include <clang/AST/QualTypeNames.h>

namespace acctune::frontend {
namespace {

using Keys = std::vector<std::uint64_t>;

/// acctune_mix of instances.h.
std::uint64_t mix(const Keys& keys) {
  std::uint64_t mixed = 1;
  for (const std::uint64_t key : llvm::reverse(keys)) {
    mixed = (mixed + key) * 0x9E3779B97F4A7C15UL;
    mixed ^= mixed >> 29;
  }
  return mixed;
}

/// The key of an acctune_list, whose template has none.
std::uint64_t list_key(Keys keys) {
  keys.insert(keys.begin(), 0);
  return mix(keys);
}

std::string list_text(const std::vector<std::string>& texts) {
  return fmt::format("acctune_list<{}>", llvm::join(texts, ", "));
}

std::vector<TemplateArgument> flattened(ArrayRef<TemplateArgument> arguments) {
  std::vector<TemplateArgument> flat;
  for (const TemplateArgument& argument : arguments)
    llvm::append_range(flat,
                       argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : ArrayRef(argument));
  return flat;
}

bool can_spell(QualType type);

bool can_spell(const DeclContext* scope) {
  for (; !scope->isFileContext(); scope = scope->getParent()) {
    const auto* tag = dyn_cast<TagDecl>(scope);
    if (scope->isFunctionOrMethod() || (tag != nullptr && !tag->hasNameForLinkage())) return false;
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(scope);
    const auto is_hidden = [](const TemplateArgument& argument) {
      return argument.getKind() == TemplateArgument::Type && !can_spell(argument.getAsType());
    };
    if (instance != nullptr && std::ranges::any_of(flattened(instance->getTemplateArgs().asArray()), is_hidden))
      return false;
  }
  return true;
}

/// Whether the type has a name at the end of the file.
bool can_spell(QualType type) {
  if (!type->getPointeeType().isNull()) return can_spell(type->getPointeeType());
  if (type->isArrayType()) return can_spell(QualType(type->getArrayElementTypeNoTypeQual(), 0));
  if (const auto* function = type->getAs<FunctionProtoType>())
    return can_spell(function->getReturnType()) &&
           std::ranges::all_of(function->param_types(), [](QualType parameter) { return can_spell(parameter); });
  return type->getAsTagDecl() == nullptr || can_spell(type->getAsTagDecl());
}

PrintingPolicy policy_of(const ASTContext& context) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.FullyQualifiedName = true;
  policy.UseEnumerators = false;
  return policy;
}

/// A type that stands for the parameter; empty if there is none.
std::string text_of(const NamedDecl* parameter, const TemplateArgument& argument) {
  const std::vector<TemplateArgument> arguments = flattened(argument);
  std::string text = parameter->getNameAsString();
  if (text.empty() || parameter->isImplicit() || isa<TemplateTemplateParmDecl>(parameter)) return {};
  if (isa<NonTypeTemplateParmDecl>(parameter)) {
    const auto all_are = [&](TemplateArgument::ArgKind kind) {
      return std::ranges::all_of(arguments, [&](const TemplateArgument& one) { return one.getKind() == kind; });
    };
    if (!all_are(TemplateArgument::Integral) && !all_are(TemplateArgument::Declaration)) return {};
    text = all_are(TemplateArgument::Integral) ? fmt::format("acctune_value<ACCTUNE_LONG({})>", text)
                                               : fmt::format("acctune_constant<decltype({0}), {0}>", text);
  }
  return parameter->isParameterPack() ? list_text({text + "..."}) : text;
}

}  // namespace

std::vector<Instances::Binding> Instances::bindings_in(const DeclContext* scope) const {
  std::vector<Binding> bindings;
  for (; !scope->isFileContext(); scope = scope->getParent()) {
    if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(scope))
      bindings.push_back(
          {record->getNameAsString(), TemplateArgument(QualType(program_.context().getCanonicalTagType(record)))});
    const auto* function = dyn_cast<FunctionDecl>(scope);
    if (function == nullptr) continue;
    if (function->getFriendObjectKind() != Decl::FOK_None && function->getLexicalParent()->isRecord())
      llvm::append_range(bindings, bindings_in(function->getLexicalParent()));
    const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    const FunctionTemplateDecl* described = pattern != nullptr ? pattern->getDescribedFunctionTemplate() : nullptr;
    if (described == nullptr || function->getTemplateSpecializationArgs() == nullptr) continue;
    const TemplateParameterList* parameters = described->getTemplateParameters();
    for (const auto& [parameter, argument] :
         llvm::zip(*parameters, function->getTemplateSpecializationArgs()->asArray()))
      bindings.push_back({text_of(parameter, argument), argument});
    // The template parameter behind `auto` has no name.
    if (std::ranges::none_of(*parameters, &Decl::isImplicit)) continue;
    for (const ParmVarDecl* parameter : function->parameters()) {
      const bool is_named =
          !parameter->getName().empty() && std::ranges::none_of(pattern->parameters(), &ParmVarDecl::isParameterPack);
      if (is_named)
        bindings.push_back(
            {fmt::format("decltype({})", parameter->getNameAsString()), TemplateArgument(parameter->getType())});
    }
  }
  return bindings;
}

Selector Instances::select(const std::vector<const FunctionDecl*>& functions) {
  is_needed_ = true;
  std::vector<std::vector<Binding>> bindings;
  bindings.reserve(functions.size());
  for (const FunctionDecl* function : functions) bindings.push_back(bindings_in(function));
  std::vector<std::string> texts;
  std::vector<Keys> parts(functions.size());
  for (size_t index = 0; index < bindings[0].size(); ++index) {
    const Binding& first = bindings[0][index];
    const auto is_spelt_alike = [&](const std::vector<Binding>& other) {
      return index < other.size() && other[index].text == first.text;
    };
    const auto differs = [&](const std::vector<Binding>& other) {
      return !other[index].argument.structurallyEquals(first.argument);
    };
    if (first.text.empty() || !std::ranges::all_of(bindings, is_spelt_alike) || std::ranges::none_of(bindings, differs))
      continue;
    texts.push_back(first.text);
    for (size_t instance = 0; instance < functions.size(); ++instance)
      parts[instance].push_back(key_of(bindings[instance][index].argument));
  }
  Selector selector{fmt::format("acctune_key<{}>::get()", list_text(texts))};
  for (const Keys& keys : parts) selector.keys.push_back(list_key(keys));
  return selector;
}

std::uint64_t Instances::key_of(const TemplateArgument& argument) {
  switch (argument.getKind()) {
    case TemplateArgument::Type: return key_of(argument.getAsType().getCanonicalType());
    case TemplateArgument::Integral: return argument.getAsIntegral().extOrTrunc(64).getZExtValue();
    case TemplateArgument::Declaration: {
      const ASTContext& context = program_.context();
      std::string name;
      llvm::raw_string_ostream stream(name);
      argument.getAsDecl()->getNameForDiagnostic(stream, policy_of(context), /*Qualified=*/true);
      const QualType type = argument.getParamTypeForDecl();
      return give_key(fmt::format("acctune_constant<{}, {}{}>", type.getCanonicalType().getAsString(policy_of(context)),
                                  type->isReferenceType() ? "" : "&", name));
    }
    default: break;
  }
  Keys keys;
  for (const TemplateArgument& element : argument.pack_elements()) keys.push_back(key_of(element));
  return list_key(keys);
}

std::uint64_t Instances::key_of(QualType type) {
  const ASTContext& context = program_.context();
  if (can_spell(type)) return give_key(TypeName::getFullyQualifiedName(type, context, policy_of(context)));
  if (type.isConstQualified()) return mix({1, key_of(type.getUnqualifiedType())});
  if (type->isPointerType()) return mix({2, key_of(type->getPointeeType())});
  if (type->isReferenceType()) return mix({type->isLValueReferenceType() ? 3U : 4U, key_of(type->getPointeeType())});
  const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsTagDecl());
  if (instance == nullptr) return type->getAsTagDecl() != nullptr ? key_of_local(type->getAsTagDecl()) : 0;

  const std::vector<TemplateArgument> arguments = flattened(instance->getTemplateArgs().asArray());
  if (std::ranges::any_of(
          arguments, [](const TemplateArgument& argument) { return argument.getKind() != TemplateArgument::Type; }))
    return 0;
  std::string name;
  llvm::raw_string_ostream stream(name);
  instance->getSpecializedTemplate()->printQualifiedName(stream, policy_of(context));
  Keys keys{can_spell(instance->getDeclContext()) ? give_key(fmt::format("acctune_template<{}>", name)) : 0};
  for (const TemplateArgument& argument : arguments) keys.push_back(key_of(argument));
  return mix(keys);
}

/// A lambda or a local class gets its key where it is defined, from that place and the templates around it.
std::uint64_t Instances::key_of_local(const TagDecl* type) {
  const auto lambda = std::ranges::find_if(program_.lambdas(),
                                           [&](const LambdaExpr* other) { return other->getLambdaClass() == type; });
  const bool is_lambda = lambda != program_.lambdas().end();
  const std::optional<size_t> first = program_.piece_at(is_lambda ? (*lambda)->getBeginLoc() : type->getBeginLoc());
  std::optional<size_t> last = program_.piece_at(is_lambda ? (*lambda)->getEndLoc() : type->getEndLoc());
  if (!first || !last || (!is_lambda && (type->getName().empty() || !type->getDeclContext()->isFunctionOrMethod())))
    return 0;

  std::vector<std::string> texts{fmt::format("acctune_value<{}>", *first)};
  Keys keys{*first};
  for (const Binding& binding : bindings_in(type->getDeclContext())) {
    if (binding.text.empty()) continue;
    texts.push_back(binding.text);
    keys.push_back(key_of(binding.argument));
  }
  if (!marked_.insert(type->getLocation()).second) return list_key(keys);
  if (is_lambda) {
    editor_.insert_before(*first, fmt::format("acctune_keyed<{}>(", list_text(texts)));
    editor_.insert_after(*last, ")");
  } else {
    editor_.insert_after(program_.next_semicolon(*last + 1), fmt::format(" (void)&acctune_give_key<{}, {}>::run;",
                                                                         type->getNameAsString(), list_text(texts)));
  }
  return list_key(keys);
}

std::uint64_t Instances::give_key(const std::string& type) {
  const auto [entry, is_new] = given_.try_emplace(type, given_.size() + 1);
  // An explicit instantiation may name private types.
  if (is_new)
    registrations_ +=
        fmt::format("namespace {{ template struct acctune_give_key<{}, acctune_value<{}>>; }}\n", type, entry->second);
  return entry->second;
}

}  // namespace acctune::frontend
