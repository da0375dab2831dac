acctune_tests(runtime LIBRARIES acctune_runtime stand_in)

add_subdirectory(regions)
