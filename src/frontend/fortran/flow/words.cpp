#include "frontend/fortran/flow/words.h"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/core.h>

#include "frontend/fortran/editor.h"

namespace acctune::frontend::fortran {
namespace {

bool is_in_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '$'; }

/// Calls `visit` with the index of each character outside strings, until it returns true.
size_t find_in_code(std::string_view text, const auto& visit) {
  char quote = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (quote == 0 && visit(index)) return index;
    if ((letter == '\'' || letter == '"') && (quote == 0 || quote == letter)) quote = quote == 0 ? letter : '\0';
  }
  return text.size();
}

std::string bare(std::string_view text) {
  std::string code;
  find_in_code(text, [&](size_t index) {
    code += text[index];
    return false;
  });
  return normalised(code);
}

}  // namespace

std::string bare_text(const Program& program, int line) { return line > 0 ? bare(program.statement(line).text) : ""; }

std::string action_text(const Program& program, int line) {
  const std::string& text = program.statement(line).text;
  return bare(std::string_view(text).substr(action_offset(text)));
}

std::set<const Symbol*> symbols_in(std::string_view text, const Scope* scope, bool only_assigned) {
  std::set<const Symbol*> symbols;
  int depth = 0;
  while (!text.empty()) {
    const auto length = static_cast<size_t>(std::ranges::find_if_not(text, is_in_name) - text.begin());
    const bool counts = !only_assigned || text.substr(length).starts_with('=');
    // Outside parentheses a keyword may have run into the name, as in `callsolve` or `do10i`.
    for (size_t skipped = 0; counts && skipped < (depth == 0 ? length : std::min<size_t>(length, 1)); ++skipped) {
      if (const Symbol* symbol = find_name(scope, std::string(text.substr(skipped, length - skipped))))
        symbols.insert(symbol);
    }
    if (length == 0) depth += static_cast<int>(text[0] == '(') - static_cast<int>(text[0] == ')');
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return symbols;
}

std::set<const Symbol*> symbols_in(const Program& program, int line, const Scope* scope) {
  return symbols_in(bare_text(program, line), scope);
}

size_t after_parentheses(std::string_view text) {
  int depth = 0;
  const size_t closing = find_in_code(text, [&](size_t index) {
    depth += static_cast<int>(text[index] == '(');
    return text[index] == ')' && --depth == 0;
  });
  return std::min(closing + 1, text.size());
}

std::string spelling_of(const Expr& expr, const Scope* scope) {
  if (expr.type.category != Category::Integer || expr.rank != 0) return {};
  if (expr.op == Op::Constant) return fmt::format(fmt::runtime(expr.integer < 0 ? "({})" : "{}"), expr.integer);
  if (expr.op == Op::Name) return find_name(scope, expr.symbol->name) == expr.symbol ? expr.symbol->name : "";
  if (expr.op == Op::Convert || expr.op == Op::Parentheses) return spelling_of(expr[0], scope);
  const std::map<Op, char> signs = {{Op::Add, '+'}, {Op::Subtract, '-'}, {Op::Multiply, '*'}, {Op::Divide, '/'}};
  if (!signs.contains(expr.op)) return {};
  const auto operand = [&](const Expr& part) {
    const std::string text = spelling_of(part, scope);
    return std::ranges::all_of(text, is_in_name) ? text : '(' + text + ')';
  };
  const std::string left = operand(expr[0]);
  const std::string right = operand(expr[1]);
  return left.empty() || right.empty() ? "" : left + signs.at(expr.op) + right;
}

}  // namespace acctune::frontend::fortran
