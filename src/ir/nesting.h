#pragma once

#include <cstddef>
#include <string_view>

namespace acctune::ir {

/// The readers of stored modules and summaries recurse for each array. A statement inside another takes four arrays.
constexpr size_t kMostNestedArrays = 20'000;

/// Whether the arrays of the CBOR text nest deeper than that. Throws std::out_of_range for what may nest in other ways:
/// maps, tags and open lengths, none of which we write.
bool nests_too_deeply(std::string_view cbor);

}  // namespace acctune::ir
