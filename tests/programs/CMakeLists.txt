acctune_tests(programs LIBRARIES acctune_database acctune_report acctune_test_workspace)
# Not by linking stand_in, which would hide a real GPU from every test here.
target_compile_definitions(programs_tests PRIVATE ACCTUNE_STAND_IN_FOLDER="${PROJECT_BINARY_DIR}/tests/stand_in/lib")
add_dependencies(programs_tests acctune_program stand_in_cuda stand_in_nvrtc)
if(TARGET acctune_fortran_program)
  add_dependencies(programs_tests acctune_fortran_program)
endif()
