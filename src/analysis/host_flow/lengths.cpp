#include "analysis/host_flow/lengths.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/host_flow/existence.h"

namespace acctune::analysis {
namespace {

constexpr size_t kMostFactors = 3;
constexpr size_t kMostLimits = 8;
/// What ghost cells on both sides may add to a limit.
constexpr std::int64_t kWidestHalo = 4;

struct Factor {
  Polynomial value;
  std::string text;
};

std::string as_operand(const std::string& text) {
  const bool binds_tightly = text.find_first_of("+?<&|^%/") == std::string::npos &&
                             std::ranges::count(text, '-') == std::ranges::count(text, '>');
  return binds_tightly && text.find(">>") == std::string::npos ? text : '(' + text + ')';
}

std::vector<Factor> limits_of(const HostAnalysis& analysis, SteadyValues& values, const Array& array) {
  std::vector<Factor> limits;
  for (const ArrayUse& use : array.uses) {
    if (use.place.step->kind != host::Kind::Compute) continue;
    for (const host::Limit& limit : use.place.step->children.front().limits) {
      const std::optional<Polynomial> value = values.value(use.place, limit.value);
      const auto text = value ? values.spell(use.place, limit.text, {&limit.value, 1}) : std::nullopt;
      if (text && limits.size() < kMostLimits && std::ranges::count(limits, *text, &Factor::text) == 0 &&
          Existence(analysis, values, !use.is_conditional).can_read(use.place, limit.value))
        limits.push_back({*value, *text});
    }
  }
  return limits;
}

/// Products of `count` factors. Those with no factor twice come first, since N and M may well be equal.
std::optional<std::string> find_product(std::span<const Factor> factors, size_t count, bool repeats,
                                        const Polynomial& so_far, const Polynomial& wanted) {
  for (size_t index = 0; index < factors.size(); ++index) {
    const Polynomial product = so_far * factors[index].value;
    std::string text = as_operand(factors[index].text);
    if (count == 1 && product == wanted) return text;
    if (count == 1) continue;
    if (const auto rest =
            find_product(factors.subspan(repeats ? index : index + 1), count - 1, repeats, product, wanted))
      return text + " * " + *rest;
  }
  return std::nullopt;
}

std::optional<std::string> find_length(std::span<const Factor> factors, const Polynomial& stride,
                                       const Polynomial& bytes) {
  for (const Factor& factor : factors) {
    if (factor.value * stride == bytes)
      return factor.text.find('?') == std::string::npos ? factor.text : as_operand(factor.text);
  }
  for (size_t count = 2; count <= kMostFactors; ++count) {
    for (const bool repeats : {false, true})
      if (auto text = find_product(factors, count, repeats, stride, bytes)) return text;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> spell_length(const HostAnalysis& analysis, SteadyValues& values, const Array& array,
                                        std::int64_t stride) {
  std::optional<Polynomial> bytes;
  for (const ObjectId object : array.objects) {
    const host::Variable* variable = analysis.pointers[object].variable;
    const std::optional<Polynomial> own = variable != nullptr ? Polynomial(variable->bytes) : values.size_of(object);
    if (!own || own->is_zero() || (bytes && own != bytes)) return std::nullopt;
    bytes = own;
  }
  const std::vector<Factor> limits = limits_of(analysis, values, array);
  for (std::int64_t halo = 0; halo <= kWidestHalo; ++halo) {
    std::vector<Factor> factors = limits;
    for (Factor& factor : factors)
      if (halo > 0) factor = {factor.value + halo, fmt::format("{} + {}", as_operand(factor.text), halo)};
    if (auto text = find_length(factors, Polynomial(stride), *bytes)) return text;
  }
  return std::nullopt;
}

}  // namespace acctune::analysis
