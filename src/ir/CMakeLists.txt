acctune_component(ir USES support LIBRARIES nlohmann_json::nlohmann_json)
