#include "database/plans.h"

#include "database/schema.h"

namespace acctune::database {

std::vector<Winner> read_plans(const std::filesystem::path& file, std::string_view prefix) {
  const Connection connection(file, Connection::IfMissing::Fail, std::chrono::seconds(5));
  std::vector<Winner> plans;
  if (!has_schema(connection)) return plans;
  connection.query(
      "SELECT region, device, architecture, shape, place, schedule FROM winners JOIN problems USING (problem) "
      "WHERE region >= ?1 AND region < ?1 || '~' ORDER BY tuned_at DESC",
      {prefix}, [&](Row& row) { plans.push_back({read_key(row), row.text(), row.text()}); });
  return plans;
}

}  // namespace acctune::database
