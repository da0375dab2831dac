add_library(codegen_harness INTERFACE)
target_sources(codegen_harness INTERFACE property/machine.cpp property/programs.cpp property/schedules.cpp)
target_link_libraries(codegen_harness INTERFACE acctune_frontend acctune_search GTest::gmock fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(codegen_harness INTERFACE ACCTUNE_RESOURCES="${PROJECT_BINARY_DIR}/lib/acctune/clang"
                                                  ACCTUNE_INCLUDE="${PROJECT_SOURCE_DIR}/include")

acctune_tests(codegen LIBRARIES codegen_harness stand_in)
add_subdirectory(gpu)
