#include "database/records.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "support/error.h"

namespace acctune::database {
namespace {

constexpr std::array<std::string_view, 6> kVerdicts = {"verified", "not-compiled", "crashed",
                                                       "hung",     "wrong",        "spilled"};

}  // namespace

std::string_view to_string(Verdict verdict) { return kVerdicts.at(static_cast<size_t>(verdict)); }

Verdict parse_verdict(std::string_view text) {
  const auto* found = std::ranges::find(kVerdicts, text);
  if (found == kVerdicts.end()) throw UserError(fmt::format("'{}' is not the verdict of a trial", text));
  return static_cast<Verdict>(found - kVerdicts.begin());
}

}  // namespace acctune::database
