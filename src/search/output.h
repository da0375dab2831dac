// Decides whether a tuned program printed what the untuned one does.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "search/settings.h"

namespace acctune::search {

struct OutputComparison {
  std::optional<std::string> difference;  ///< The first one, in words.
  size_t compared = 0;                    ///< Words and numbers.
  size_t masked = 0;                      ///< Lines of which some or all was left out.
  size_t first_masked_line = 0;           ///< 0 if it is the number of lines that varies.
};

/// Text and integers must be equal. Real numbers may be off by `tolerance`, or by one in the last printed digit.
/// What varies among `untuned`, of which there must be at least one, is masked. So is a number that differs and is
/// labelled as a time or a speed, since a coarse timer can read the same in all of them.
OutputComparison compare_output(std::span<const std::string> untuned, std::string_view tuned, Tolerance tolerance);

}  // namespace acctune::search
