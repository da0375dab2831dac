#include "ir/nesting.h"

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace acctune::ir {
namespace {

/// RFC 8949, section 3.1.
enum class Major : std::uint8_t { Unsigned, Negative, Bytes, Text, Array, Map, Tag, Simple };

struct Head {
  Major major = Major::Unsigned;
  std::uint64_t argument = 0;
};

std::string_view take(std::string_view& rest, std::uint64_t count) {
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(taken.size());
  return taken;
}

Head take_head(std::string_view& rest) {
  constexpr unsigned kOneByteFollows = 24;
  constexpr unsigned kEightBytesFollow = 27;
  const auto first = static_cast<unsigned char>(take(rest, 1)[0]);
  const auto major = static_cast<Major>(first >> 5U);
  const unsigned small = first & 31U;
  if (major == Major::Map || major == Major::Tag || small > kEightBytesFollow)
    throw std::out_of_range("a value is of an unknown kind");
  if (small < kOneByteFollows) return {major, small};
  std::uint64_t argument = 0;
  for (const char byte : take(rest, 1U << (small - kOneByteFollows)))
    argument = argument << 8U | static_cast<unsigned char>(byte);
  return {major, argument};
}

}  // namespace

// The library's event parser cannot do this: it recurses through strings of open length, and reports none of them.
bool nests_too_deeply(std::string_view cbor) {
  std::vector<std::uint64_t> values_left;  // For each open array.
  while (!cbor.empty()) {
    while (!values_left.empty() && values_left.back() == 0) values_left.pop_back();
    if (!values_left.empty()) --values_left.back();
    const auto [major, argument] = take_head(cbor);
    if (major == Major::Bytes || major == Major::Text) take(cbor, argument);
    if (major == Major::Array) values_left.push_back(argument);
    if (values_left.size() > kMostNestedArrays) return true;
  }
  return false;
}

}  // namespace acctune::ir
