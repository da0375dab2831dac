#include "analysis/host_flow/placement.h"

#include <algorithm>
#include <array>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ir/host_flow.h"
#include "support/error.h"
#include "support/hash.h"

namespace acctune::analysis {
namespace {

constexpr std::array<std::pair<std::string_view, bool Placement::*>, 4> kMoves = {
    {{"offload", &Placement::offloads},
     {"scalars", &Placement::keeps_scalars},
     {"queue", &Placement::queues},
     {"graph", &Placement::replays}}};
constexpr std::string_view kScopes = "scopes=";

}  // namespace

std::string to_string(const Placement& placement) {
  if (placement.scopes.empty()) return {};
  std::string text = fmt::format("{}{}", kScopes, fmt::join(placement.scopes, ","));
  for (const auto& [word, move] : kMoves)
    if (placement.*move) text += fmt::format(" {}", word);
  return text;
}

Placement parse_placement(std::string_view text) {
  Placement placement;
  std::string spaced(text.substr(text.starts_with(kScopes) ? kScopes.size() : 0));
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream words(spaced);
  for (size_t scope = 0; words >> scope;) placement.scopes.push_back(scope);
  for (const auto& [word, move] : kMoves) placement.*move = text.find(word) != std::string_view::npos;
  if (to_string(placement) != text) throw UserError(fmt::format("\"{}\" is no placement plan", text));
  return placement;
}

std::string placement_key(std::vector<std::string> hashes) {
  std::ranges::sort(hashes);
  const auto is_second = [](const std::string& hash) { return hash.starts_with(ir::host::kSecondHashPrefix); };
  return fmt::format("{}{}{}", kPlacementKeyPrefix,
                     std::ranges::any_of(hashes, is_second) ? ir::host::kSecondHashPrefix : "",
                     content_hash(fmt::format("{}", fmt::join(hashes, " "))));
}

bool is_first_version(std::string_view key) {
  return !key.substr(kPlacementKeyPrefix.size()).starts_with(ir::host::kSecondHashPrefix);
}

}  // namespace acctune::analysis
