#include "frontend/fortran/limits.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "frontend/common/limits.h"
#include "frontend/fortran/program.h"
#include "frontend/fortran/walk.h"

namespace acctune::frontend::fortran {
namespace {

/// Loosest first.
enum Precedence : std::uint8_t { Logical, Additive, Multiplicative, None };

Precedence precedence_at(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest[0] == '*' || rest[0] == '/') return Multiplicative;
  if (rest[0] == '+' || rest[0] == '-') {
    const bool is_in_exponent = at >= 2 && (text[at - 1] == 'e' || text[at - 1] == 'd') &&
                                (std::isdigit(text[at - 2]) != 0 || text[at - 2] == '.');
    return is_in_exponent ? None : Additive;
  }
  const auto begins = [&](std::string_view name) { return rest.starts_with(name); };
  return std::ranges::any_of(std::array{".and.", ".or.", ".eqv.", ".neqv."}, begins) ? Logical : None;
}

/// A chain of operators of one precedence is a tree as deep as it is long. `text` is normalised.
bool is_too_deep(std::string_view text) {
  using Chains = std::array<int, None>;
  std::vector<Chains> open(1);  // One for each parenthesis.
  int depth = 0;
  const auto end_chains = [&](int loosest) {
    for (int& length : std::span(open.back()).subspan(loosest)) depth -= std::exchange(length, 0);
  };
  for (size_t at = 0; at < text.size() && depth <= kMostChainedInFortran; ++at) {
    const char letter = text[at];
    if (letter == '\'' || letter == '"') {
      at = std::min(text.find(letter, at + 1), text.size());
    } else if (letter == '(') {
      open.emplace_back();
    } else if (letter == ',' || letter == ')') {
      end_chains(Logical);
      if (letter == ')' && open.size() > 1) open.pop_back();
    } else if (const Precedence precedence = precedence_at(text, at); precedence != None) {
      end_chains(precedence + 1);
      ++open.back()[precedence];
      ++depth;
    }
  }
  return depth > kMostChainedInFortran;
}

void check_loops(const directive::FortranSource& source, const Block& block, int outer_loops) {
  for (const Stmt& stmt : block) {
    const int loops = outer_loops + std::max(static_cast<int>(counters_of(stmt).size()), is_loop(stmt) ? 1 : 0);
    if (loops > kMostNestedLoops) throw too_many_loops(source.statements.at(stmt.line - 1).position());
    check_loops(source, stmt.body, loops);
    for (const Branch& branch : stmt.branches) check_loops(source, branch.body, loops);
  }
}

}  // namespace

const directive::FortranStatement* find_too_deep(const directive::FortranSource& source) {
  const auto found = std::ranges::find_if(source.statements, [](const directive::FortranStatement& statement) {
    return statement.text.size() > kMostChainedInFortran && is_too_deep(normalised(statement.text));
  });
  return found != source.statements.end() ? &*found : nullptr;
}

void check_region_limit(const directive::FortranSource& source, const Directives& directives) {
  int regions = 0;
  for (const auto& [line, written] : directives) {
    if (directive::is_compute(written.kind) && !written.is_end && ++regions > kMostRegions)
      throw too_many_regions(source.statements.at(line - 1).position());
  }
}

void check_loop_limit(const directive::FortranSource& source, const Tree& tree) {
  for (const Unit& unit : tree.units) check_loops(source, unit.body, 0);
}

}  // namespace acctune::frontend::fortran
