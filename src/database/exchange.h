// The winners and trials of a database as JSON text, for version control and for other tools.
#pragma once

#include <string>
#include <string_view>

#include "database/database.h"

namespace acctune::database {

/// The same records always give the same text.
std::string export_json(const Database& database, std::span<const Key> keys);
inline std::string export_json(const Database& database) { return export_json(database, database.keys()); }

/// Adds the records as Database::merge would. Throws UserError, having added none, if the text is not what
/// export_json writes; `origin` names the text in that message.
void import_json(const Database& database, std::string_view text, std::string_view origin,
                 const WinnerFilter& admits = {});

}  // namespace acctune::database
