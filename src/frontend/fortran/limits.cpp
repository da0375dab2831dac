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

/// 1 if the statement opens a block, -1 if it closes one. A `do` that ends at a label counts as neither.
int depth_change(std::string_view text) {
  if (const size_t colon = text.find_first_of(":(="); colon != std::string_view::npos && text[colon] == ':')
    text.remove_prefix(colon + 1);
  const auto begins = [&](std::string_view word) { return text.starts_with(word); };
  const size_t mark = text.find_first_of("(=");
  if (mark == std::string_view::npos) {
    if (text == "do" || text == "block") return 1;
    return std::ranges::any_of(std::array{"endif", "enddo", "endselect", "endassociate", "endblock"}, begins) ? -1 : 0;
  }
  const bool is_counted_loop = begins("do") && std::isdigit(text[2]) == 0 && text[mark] == '=' &&
                               text.find(',', mark) < text.find_first_of("(['\"", mark);
  const bool has_header = std::ranges::any_of(std::array{"dowhile(", "selectcase(", "associate("}, begins);
  return is_counted_loop || has_header || (begins("if(") && text.ends_with(")then")) ? 1 : 0;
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

std::optional<UserError> find_too_deep(const directive::FortranSource& source) {
  int blocks = 0;
  for (const directive::FortranStatement& statement : source.statements) {
    const std::string text = normalised(statement.text);
    if (is_too_deep(text)) return too_deep(statement.position(), kMostChainedInFortran);
    if (statement.kind == directive::LineKind::Code) blocks = std::max(blocks + depth_change(text), 0);
    if (blocks > kMostNestedNodes) return too_deep(statement.position(), kMostNestedNodes);
  }
  return std::nullopt;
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
