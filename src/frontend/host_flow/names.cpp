#include "frontend/host_flow/names.h"

#include <clang/Basic/CharInfo.h>

namespace acctune::frontend {
namespace {

void add_words(StringRef text, std::set<StringRef>& words) {
  const auto is_letter = [](char letter) { return isAsciiIdentifierContinue(letter); };
  while (!(text = text.drop_until(is_letter)).empty()) {
    words.insert(text.take_while(is_letter));
    text = text.drop_while(is_letter);
  }
}

std::set<StringRef> words_of(const host::Summary& summary) {
  std::set<StringRef> words;
  for (const host::Function& function : summary.functions) {
    host::for_each_step(function.body, [&](const host::Step& step) {
      for (const host::Access& access : step.accesses) add_words(access.index, words);
      for (const host::Flow& stored : step.flows) add_words(stored.text, words);
      for (const host::Limit& limit : step.limits) add_words(limit.text, words);
      for (const host::Item& item : step.items) add_words(item.name, words);
      for (const host::Call& call : step.calls)
        for (const std::string& text : call.texts) add_words(text, words);
    });
  }
  return words;
}

std::string scope_of(const Decl* declaration) {
  std::string scope;
  for (const DeclContext* around = declaration->getDeclContext(); around != nullptr; around = around->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(around);
    if (named != nullptr && named->getIdentifier() != nullptr && !around->isTransparentContext() &&
        !around->isInlineNamespace())
      scope.insert(0, named->getNameAsString() + "::");
  }
  return scope;
}

bool is_local(const Decl* declaration) {
  return declaration->getParentFunctionOrMethod(/*LexicalParent=*/true) != nullptr;
}

/// Whether it is the declaration from which on its name is known to most code.
bool introduces_name(const NamedDecl* declaration) {
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable != nullptr ? variable->hasLocalStorage() : !isa<EnumConstantDecl, TypedefNameDecl>(declaration))
    return false;
  for (const Decl* earlier = declaration->getPreviousDecl(); earlier != nullptr; earlier = earlier->getPreviousDecl())
    if (!is_local(earlier)) return false;
  return true;
}

}  // namespace

void add_names(FlowBuilder& flow, std::span<const FunctionDecl* const> functions,
               std::span<const NamedDecl* const> declarations) {
  const Program& program = flow.program;
  const auto token_at = [&](SourceLocation location) {
    return static_cast<int>(program.piece_at(location).value_or(0));
  };
  for (size_t index = 0; index < functions.size(); ++index) {
    flow.summary.functions[index].first_token = token_at(functions[index]->getBody()->getBeginLoc());
    flow.summary.functions[index].scope = scope_of(functions[index]);
  }
  const std::set<StringRef> words = words_of(flow.summary);
  for (const NamedDecl* named : declarations) {
    if (named->getIdentifier() == nullptr || !words.contains(named->getName()) || !introduces_name(named)) continue;
    flow.summary.names.push_back({named->getNameAsString(), program.position(named->getLocation()), is_local(named),
                                  token_at(named->getLocation()), scope_of(named)});
  }
  for (const Macro& macro : program.transcript().macros) {
    if (words.contains(macro.name))
      flow.summary.names.push_back(
          {macro.name, program.position(macro.location), false, static_cast<int>(macro.piece)});
  }
}

}  // namespace acctune::frontend
