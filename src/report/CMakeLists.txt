acctune_component(report USES directive ir support LIBRARIES nlohmann_json::nlohmann_json)

# The page's style and script are compiled in, so that the page needs nothing beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/style.css page/sorting.js)
file(READ page/style.css style)
file(READ page/sorting.js script)
file(CONFIGURE OUTPUT generated/report/page_assets.h @ONLY CONTENT [[
#pragma once

constexpr const char* kPageStyle = R"asset(@style@)asset";
constexpr const char* kPageScript = R"asset(@script@)asset";
]])
target_include_directories(acctune_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
