find_package(SQLite3 REQUIRED)
acctune_component(database USES ir support LIBRARIES SQLite::SQLite3 nlohmann_json::nlohmann_json)
