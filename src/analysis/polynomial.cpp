#include "analysis/polynomial.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace acctune::analysis {

Polynomial::Polynomial(std::int64_t constant, Monomial monomial) {
  if (constant != 0) terms_.emplace(std::move(monomial), constant);
}

std::optional<std::int64_t> Polynomial::as_constant() const {
  if (degree() > 0) return std::nullopt;
  return terms_.empty() ? 0 : terms_.begin()->second;
}

size_t Polynomial::degree() const {
  size_t most = 0;
  for (const auto& [monomial, coefficient] : terms_) most = std::max(most, monomial.size());
  return most;
}

std::vector<AtomId> Polynomial::atoms() const {
  std::set<AtomId> found;
  for (const auto& [monomial, coefficient] : terms_) found.insert(monomial.begin(), monomial.end());
  return {found.begin(), found.end()};
}

Polynomial Polynomial::coefficient_of(AtomId atom) const {
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial rest = monomial;
    const auto found = std::ranges::find(rest, atom);
    if (found == rest.end()) continue;
    rest.erase(found);
    result.add_term(rest, coefficient);
  }
  return result;
}

Polynomial& Polynomial::operator+=(const Polynomial& other) {
  for (const auto& [monomial, coefficient] : other.terms_) add_term(monomial, coefficient);
  return *this;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  Polynomial product;
  for (const auto& [first, first_coefficient] : left.terms_) {
    for (const auto& [second, second_coefficient] : right.terms_) {
      Monomial merged;
      std::ranges::merge(first, second, std::back_inserter(merged));
      product.add_term(merged, static_cast<std::uint64_t>(first_coefficient) * second_coefficient);
    }
  }
  return product;
}

void Polynomial::add_term(const Monomial& monomial, std::uint64_t coefficient) {
  std::int64_t& sum = terms_[monomial];
  sum = static_cast<std::int64_t>(sum + coefficient);
  if (sum == 0) terms_.erase(monomial);
}

}  // namespace acctune::analysis
