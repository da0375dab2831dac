function(acctune_add_folders)
  foreach(list_file IN LISTS ARGN)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Makes the library acctune_NAME from the sources in and below the current folder.
# A component's include path holds only its own folder and those it USES, so any other #include fails to compile.
function(acctune_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(acctune_${name} STATIC ${sources})

  set(view ${PROJECT_BINARY_DIR}/components/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(acctune_${name} PUBLIC ${view})

  list(TRANSFORM arg_USES PREPEND acctune_)
  target_link_libraries(acctune_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()
