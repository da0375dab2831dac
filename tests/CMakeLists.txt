find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(acctune_test_precompiled ${PROJECT_BINARY_DIR}/empty.cpp)
target_compile_options(acctune_test_precompiled PRIVATE -O0)
target_link_libraries(acctune_test_precompiled PRIVATE GTest::gtest_main GTest::gmock fmt::fmt)
target_precompile_headers(acctune_test_precompiled PRIVATE ${acctune_common_headers} <gmock/gmock.h> <gtest/gtest.h>)
set_target_properties(acctune_test_precompiled PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Makes the test program NAME_tests from the sources in the current folder.
function(acctune_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main GTest::gmock fmt::fmt ${arg_LIBRARIES})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  cmake_language(EVAL CODE
                 "cmake_language(DEFER CALL acctune_share_precompiled_headers ${name}_tests acctune_test_precompiled)")
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
acctune_add_folders(${suites})
