acctune_component(report USES directive ir support LIBRARIES nlohmann_json::nlohmann_json)
