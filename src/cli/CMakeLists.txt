find_package(CLI11 REQUIRED)

acctune_component(cli USES frontend search runtime codegen database report ir support LIBRARIES CLI11::CLI11)
set_source_files_properties(command_line.cpp doctor.cpp tune.cpp PROPERTIES COMPILE_DEFINITIONS
                            ACCTUNE_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 would take longer than all the parsing that it will ever do.
set_source_files_properties(command_line.cpp tuning_commands.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(acctune_program main.cpp)
set_target_properties(acctune_program PROPERTIES OUTPUT_NAME acctune)
target_link_libraries(acctune_program PRIVATE acctune_cli)
add_dependencies(acctune_program acctune_library)

file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(driver cc c++)
  file(CREATE_LINK acctune ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-${driver} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-${driver} DESTINATION bin)
endforeach()
