#include "database/winners.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "database/schema.h"
#include "support/error.h"

namespace acctune::database {
namespace {

/// A tuner holds the lock for milliseconds. A program would sooner run untuned than wait long.
constexpr std::chrono::seconds kPatience{5};

Match match_of(const Key& record, const Key& wanted) {
  if (record.device != wanted.device) return Match::SameArchitecture;
  return record.shape == wanted.shape ? Match::ExactShape : Match::NearestShape;
}

}  // namespace

std::string_view to_string(Match match) {
  switch (match) {
    case Match::ExactShape: return "exact shape";
    case Match::NearestShape: return "nearest shape";
    case Match::SameArchitecture: break;
  }
  return "same architecture";
}

Winners::Winners(const std::filesystem::path& file) {
  const Connection connection(file, Connection::IfMissing::Fail, kPatience);
  if (!has_schema(connection)) {
    if (!std::filesystem::is_regular_file(file)) return;
    throw UserError("the tuning database " + file.string() + " is empty", "A copy of it may have failed.");
  }
  connection.query("SELECT region, device, architecture, shape, schedule FROM winners JOIN problems USING (problem)",
                   {}, [&](Row& row) {
                     const Found record{.key = read_key(row), .schedule = row.text()};
                     by_region_.emplace(record.key.region, record);
                   });
}

std::vector<Found> Winners::lookup(const Key& key) const {
  std::vector<Found> suitable;
  for (auto [entry, end] = by_region_.equal_range(key.region); entry != end; ++entry) {
    const Key& record = entry->second.key;
    if (record.device.architecture != key.device.architecture || std::isinf(distance(record.shape, key.shape)))
      continue;
    suitable.push_back({match_of(record, key), record, entry->second.schedule});
  }
  std::ranges::sort(suitable, {}, [&](const Found& found) {
    return std::tuple(found.match, distance(found.key.shape, key.shape), found.key);
  });
  return suitable;
}

}  // namespace acctune::database
