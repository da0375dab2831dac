# For suites that drive the built program.
add_library(acctune_test_workspace INTERFACE)
target_link_libraries(acctune_test_workspace INTERFACE acctune_support)
target_compile_definitions(acctune_test_workspace INTERFACE ACCTUNE_PROGRAM="${PROJECT_BINARY_DIR}/bin/acctune"
                                                            ACCTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
