#include "directive/directive.h"

#include <algorithm>

#include "directive/vocabulary.h"

namespace acctune::directive {
namespace {

bool names(const Clause& device_type, std::string_view device) {
  return std::ranges::any_of(device_type.arguments, [&](const Argument& type) { return type.value.text == device; });
}

/// A device's own clause hides the general ones that it repeats or contradicts.
bool overrides(Kind directive, ClauseKind own, ClauseKind general) {
  using enum ClauseKind;
  const auto is_level = [](ClauseKind kind) { return kind == Gang || kind == Worker || kind == Vector || kind == Seq; };
  const auto is_promise = [](ClauseKind kind) { return kind == Seq || kind == Independent || kind == Auto; };
  const bool one_level_only = directive == Kind::Routine || own == Seq || general == Seq;
  return own == general || (is_promise(own) && is_promise(general)) ||
         (one_level_only && is_level(own) && is_level(general));
}

}  // namespace

const Text* Clause::argument(Label label) const {
  const auto found = std::ranges::find(arguments, label, &Argument::label);
  return found == arguments.end() ? nullptr : &found->value;
}

const Clause* Directive::find(ClauseKind wanted) const {
  const auto found = std::ranges::find(clauses, wanted, &Clause::kind);
  return found == clauses.end() ? nullptr : &*found;
}

bool is_compute(Kind kind) {
  return kind == Kind::Parallel || kind == Kind::Serial || kind == Kind::Kernels ||
         (is_loop(kind) && kind != Kind::Loop);
}

bool is_loop(Kind kind) {
  return kind == Kind::Loop || kind == Kind::ParallelLoop || kind == Kind::SerialLoop || kind == Kind::KernelsLoop;
}

bool has_statement(Kind kind) {
  return is_compute(kind) || kind == Kind::Loop || kind == Kind::Data || kind == Kind::HostData || kind == Kind::Atomic;
}

bool is_for_host(Kind kind) { return kind != Kind::Loop && kind != Kind::Atomic && kind != Kind::Cache; }

Directive for_device(const Directive& directive, std::string_view device_type) {
  if (!has_device_groups(directive.kind)) return directive;
  const bool is_named = std::ranges::any_of(directive.clauses, [&](const Clause& clause) {
    return clause.kind == ClauseKind::DeviceType && names(clause, device_type);
  });
  const std::string_view group = is_named ? device_type : "*";

  Directive resolved = directive;
  std::erase_if(resolved.clauses, [](const Clause& clause) {
    return clause.kind == ClauseKind::DeviceType || !clause.device_types.empty();
  });
  std::vector<Clause> own;
  for (const Clause& clause : directive.clauses) {
    if (std::ranges::find(clause.device_types, group) == clause.device_types.end()) continue;
    std::erase_if(resolved.clauses,
                  [&](const Clause& general) { return overrides(directive.kind, clause.kind, general.kind); });
    own.emplace_back(clause).device_types.clear();
  }
  resolved.clauses.insert(resolved.clauses.end(), own.begin(), own.end());
  return resolved;
}

}  // namespace acctune::directive
