find_package(CLI11 REQUIRED)

acctune_component(cli USES frontend search runtime codegen database report ir support LIBRARIES CLI11::CLI11
                  nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp doctor.cpp setup_facts.cpp tune.cpp PROPERTIES COMPILE_DEFINITIONS
                            ACCTUNE_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 would take longer than all the parsing that it will ever do.
set_source_files_properties(command_line.cpp tuning_commands.cpp PROPERTIES COMPILE_OPTIONS -O0
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(acctune_program main.cpp)
set_target_properties(acctune_program PROPERTIES OUTPUT_NAME acctune)
target_link_libraries(acctune_program PRIVATE acctune_cli)
add_dependencies(acctune_program acctune_library)

file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(driver cc c++ fc)
  file(CREATE_LINK acctune ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-${driver} SYMBOLIC)
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-${driver} DESTINATION bin)
endforeach()
foreach(tool ar ranlib)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/acctune-gcc-tool.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-gcc-${tool}
                 @ONLY)
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/acctune-gcc-${tool} DESTINATION bin)
endforeach()

# The man page and the completion scripts are the program's own output, so they cannot fall behind it.
function(acctune_ship_output file)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(TARGET acctune_program POST_BUILD COMMAND acctune_program ${ARGN} > ${PROJECT_BINARY_DIR}/${file})
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${folder})
endfunction()
acctune_ship_output(share/man/man1/acctune.1 man-page)
acctune_ship_output(share/bash-completion/completions/acctune completion bash)
acctune_ship_output(share/zsh/vendor-completions/_acctune completion zsh)
acctune_ship_output(share/fish/vendor_completions.d/acctune.fish completion fish)
