// The words of OpenACC 3.3, and which of them go together.
#pragma once

#include <span>
#include <string_view>

#include "directive/directive.h"

namespace acctune::directive {

/// What stands in a clause's parentheses.
enum class Form : std::uint8_t {
  Nothing,
  Expression,
  OptionalExpression,
  Expressions,
  Variables,
  Names,
  Gang,
  Wait,
  Reduction,
};

struct DirectiveWord {
  std::string_view name;
  Kind kind;
};

struct ClauseWord {
  std::string_view name;
  ClauseKind kind;
  Form form;
  bool is_obsolete = false;
};

struct OperatorWord {
  std::string_view name;
  Operator reduction;
};

/// A name comes before any that it begins with.
std::span<const DirectiveWord> directive_words();
/// A kind's standard name comes before its others.
std::span<const ClauseWord> clause_words();
std::span<const OperatorWord> operator_words(Dialect dialect);

bool allows(Kind directive, ClauseKind clause);
bool may_follow_device_type(ClauseKind clause);
/// On this directive, device_type begins a group of clauses.
bool has_device_groups(Kind directive);

}  // namespace acctune::directive
