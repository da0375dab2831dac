acctune_tests(fuzz LIBRARIES acctune_database acctune_directive acctune_ir)

# The fuzz preset instruments all code for libFuzzer.
if(ACCTUNE_SANITIZE MATCHES fuzzer-no-link)
  foreach(parser directive schedule module summary import)
    add_executable(fuzz_${parser} libfuzzer/entry.cpp parsers.cpp)
    target_compile_definitions(fuzz_${parser} PRIVATE FUZZED=${parser}_parser)
    target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(fuzz_${parser} PRIVATE acctune_database acctune_directive acctune_ir fmt::fmt)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer -static-libsan)  # No plain program loads these.
  endforeach()
endif()
