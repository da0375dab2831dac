#include "database/key.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "support/error.h"

namespace acctune::database {

std::string shape_text(const ir::Shape& shape) {
  std::string text;
  for (const std::int64_t trips : shape) {
    if (!text.empty()) text += 'x';
    text += trips == ir::kUnknownTrips ? "?" : std::to_string(trips);
  }
  return text.empty() ? "-" : text;
}

ir::Shape parse_shape(std::string_view text) {
  ir::Shape shape;
  for (size_t begin = 0; text != "-" && begin <= text.size();) {
    const size_t end = std::min(text.find('x', begin), text.size());
    std::from_chars(text.data() + begin, text.data() + end, shape.emplace_back(ir::kUnknownTrips));
    begin = end + 1;
  }
  if (shape_text(shape) != text || std::ranges::any_of(shape, [](auto trips) { return trips < ir::kUnknownTrips; })) {
    throw UserError(fmt::format("'{}' is not a problem shape such as 512x512", text));
  }
  return shape;
}

double distance(const ir::Shape& left, const ir::Shape& right) {
  if (left.size() != right.size()) return std::numeric_limits<double>::infinity();
  // The offset keeps unknown, empty and one-trip loops finite and apart.
  const auto doublings = [](std::int64_t trips) { return std::log2(static_cast<double>(trips) + 2); };
  double sum = 0;
  for (size_t loop = 0; loop < left.size(); ++loop) sum += std::abs(doublings(left[loop]) - doublings(right[loop]));
  return sum;
}

}  // namespace acctune::database
