// The part of the database that a running program reads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "database/key.h"

namespace acctune::database {

enum class Match : std::uint8_t { ExactShape, NearestShape, SameArchitecture };

/// "exact shape", "nearest shape" or "same architecture".
std::string_view to_string(Match match);

struct Found {
  Match match = Match::ExactShape;
  Key key;               ///< Of the record.
  std::string schedule;  ///< Untrusted: it must still pass ir::parse_schedule and the legality check.
};

/// Every winning schedule of a database, held in memory. Lookups are safe from many threads.
class Winners {
 public:
  Winners() = default;
  /// Reads the file once and changes no record, so it may lie in a read-only folder. Throws UserError if it is missing,
  /// is no tuning database, is damaged, or comes from a newer release.
  explicit Winners(const std::filesystem::path& file);

  /// The records that suit `key`, best first: this device's by nearness of shape, then likewise those of other
  /// devices with its architecture. Use the first that is legal, or else the default schedule.
  std::vector<Found> lookup(const Key& key) const;

  size_t size() const { return by_region_.size(); }

 private:
  std::multimap<std::string, Found> by_region_;
};

}  // namespace acctune::database
