#include "runtime/placement/range_set.h"

#include <algorithm>

namespace acctune::runtime {

void RangeSet::add(HostRange range) {
  if (range.bytes == 0) return;
  remove(range);
  auto piece = ends_.emplace(range.begin, range.end()).first;
  if (const auto next = std::next(piece); next != ends_.end() && next->first == piece->second) {
    piece->second = next->second;
    ends_.erase(next);
  }
  if (piece != ends_.begin() && std::prev(piece)->second == piece->first) {
    std::prev(piece)->second = piece->second;
    ends_.erase(piece);
  }
}

void RangeSet::remove(HostRange range) {
  for (const HostRange& part : within(range)) {
    const auto [begin, end] = *std::prev(ends_.upper_bound(part.begin));
    ends_.erase(begin);
    if (begin < part.begin) ends_.emplace(begin, part.begin);
    if (part.end() < end) ends_.emplace(part.end(), end);
  }
}

std::vector<HostRange> RangeSet::within(HostRange range) const {
  std::vector<HostRange> parts;
  auto piece = ends_.upper_bound(range.begin);
  if (piece != ends_.begin()) --piece;
  for (; piece != ends_.end() && piece->first < range.end(); ++piece) {
    const HostAddress begin = std::max(piece->first, range.begin);
    const HostAddress end = std::min(piece->second, range.end());
    if (begin < end) parts.push_back({begin, end - begin});
  }
  return parts;
}

bool RangeSet::covers(HostRange range) const {
  const auto after = ends_.upper_bound(range.begin);
  return range.bytes == 0 || (after != ends_.begin() && std::prev(after)->second >= range.end());
}

}  // namespace acctune::runtime
