#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace acctune::analysis {

/// An index into AccessMap::atoms.
using AtomId = int;

/// A product of atoms, sorted. The empty product is 1.
using Monomial = std::vector<AtomId>;

/// An integer as a sum of products of atoms. Coefficients wrap, as addresses do.
class Polynomial {
 public:
  Polynomial() = default;
  explicit Polynomial(std::int64_t constant, Monomial monomial = {});
  static Polynomial of(AtomId atom) { return Polynomial(1, {atom}); }

  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  std::optional<std::int64_t> as_constant() const;
  bool is_zero() const { return terms_.empty(); }
  size_t degree() const;
  /// Sorted and distinct.
  std::vector<AtomId> atoms() const;
  /// The terms that hold `atom`, each divided by it once.
  Polynomial coefficient_of(AtomId atom) const;

  Polynomial& operator+=(const Polynomial& other);
  friend Polynomial operator+(Polynomial left, const Polynomial& right) { return left += right; }
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) { return left + Polynomial(-1) * right; }
  friend Polynomial operator+(const Polynomial& left, std::int64_t right) { return left + Polynomial(right); }
  bool operator==(const Polynomial&) const = default;
  bool operator<(const Polynomial& other) const { return terms_ < other.terms_; }

 private:
  void add_term(const Monomial& monomial, std::uint64_t coefficient);

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace acctune::analysis
