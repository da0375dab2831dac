find_package(Eigen3 REQUIRED NO_MODULE)

acctune_component(search USES runtime codegen database ir support
                  LIBRARIES Eigen3::Eigen nlohmann_json::nlohmann_json Threads::Threads)
