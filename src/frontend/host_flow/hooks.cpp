#include "frontend/host_flow/hooks.h"

namespace acctune::frontend {
namespace {

std::string hook_text(int hook, const std::vector<std::string>& inputs) {
  std::string text = fmt::format("ACCTUNE_HOOK({0}, (ACCTUNE_AT({0})", hook);
  for (const std::string& input : inputs) text += fmt::format(", ACCTUNE_INPUT({})", input);
  return text + "))";
}

}  // namespace

int Hooks::add(Role role, Span span, const std::vector<std::string>& inputs) {
  const auto [entry, is_new] = numbers_.try_emplace({role, span.first, span.last}, count_);
  if (!is_new) return entry->second;
  const bool is_called = span.is_slow && inputs.empty() && role != Role::Braces;
  has_called_ones_ = has_called_ones_ || is_called;
  const std::string text = is_called ? fmt::format("acctune_called_hook({})", count_) : hook_text(count_, inputs);
  Edit edit{span, "{ ", " }"};
  if (role == Role::Before) edit = {span, text + "; "};
  if (role == Role::InExpression) edit = {span, text + ", "};
  if (role == Role::After) edit = {span, "", ' ' + text + ';'};
  edits_.emplace(span.first, std::move(edit));
  return role == Role::Braces ? count_ : count_++;
}

int Hooks::add_offload(Span span, const std::vector<std::string>& inputs, const std::string& done,
                       const std::string& launch) {
  edits_.emplace(span.first,
                 Edit{span,
                      fmt::format("{{\n  int {0} = 0;\n  {3};\n  if (ACCTUNE_IS_ON({1})) {2}\n  if (!{0}) {{\n", done,
                                  count_, launch, hook_text(count_, inputs)),
                      " }}"});
  return count_++;
}

void Hooks::edit_up_to(Editor& editor, size_t piece) {
  for (auto next = edits_.begin(); next != edits_.end() && next->first <= piece; next = edits_.erase(next)) {
    const auto& [span, opening, closing] = next->second;
    if (!opening.empty()) editor.insert_before(span.first, editor.is_pragma(span.first) ? opening + '\n' : opening);
    if (!closing.empty()) editor.insert_after(span.last, closing);
  }
}

}  // namespace acctune::frontend
