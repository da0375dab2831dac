# The build tree has the layout of an installation, so the program finds its parts the same way in both.
function(acctune_ship_folder source destination)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "COMPONENT" "")
  if(NOT arg_COMPONENT)
    set(arg_COMPONENT product)
  endif()
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${source}/ DESTINATION ${destination} COMPONENT ${arg_COMPONENT})
endfunction()

# Installs targets with the shared libraries that they need, apart from the C and C++ runtimes. Those libraries go to
# lib/acctune, where users' programs do not pick them up by accident.
function(acctune_ship_targets component)
  set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/acctune")
  foreach(target IN LISTS ARGN)
    # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies.
    target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
  endforeach()
  install(TARGETS ${ARGN} RUNTIME_DEPENDENCY_SET ${component}_libraries
          RUNTIME DESTINATION bin COMPONENT ${component} LIBRARY DESTINATION lib COMPONENT ${component})
  install(RUNTIME_DEPENDENCY_SET ${component}_libraries DESTINATION lib/acctune COMPONENT ${component}
          PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|gomp|stdc\\+\\+|acctune)\\.so")
endfunction()

# Lets find_package and pkg-config find the runtime.
function(acctune_ship_descriptions)
  include(CMakePackageConfigHelpers)
  configure_file(cmake/acctuneConfig.cmake lib/cmake/acctune/acctuneConfig.cmake COPYONLY)
  write_basic_package_version_file(lib/cmake/acctune/acctuneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  configure_file(cmake/acctune.pc.in lib/pkgconfig/acctune.pc @ONLY)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
endfunction()

# Makes the two archives, which unpack into one folder: the product, and its benchmarks. The .deb holds the product.
macro(acctune_package)
  acctune_ship_folder(include include)
  acctune_ship_folder(configs share/acctune/configs)
  acctune_ship_folder(kernels share/acctune/kernels)
  acctune_ship_folder(docs share/doc/acctune)
  install(FILES LICENSE README.md DESTINATION share/doc/acctune OPTIONAL)
  foreach(library libfmt9 libgmp10 libisl23 libllvm22 libsqlite3-0 libxxhash0 libzstd1 zlib1g)
    install(FILES /usr/share/doc/${library}/copyright DESTINATION share/doc/acctune/licences RENAME ${library} OPTIONAL)
  endforeach()
  acctune_ship_targets(product acctune_program acctune_library)
  acctune_ship_descriptions()

  set(CPACK_GENERATOR TXZ DEB)
  set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageSettings.cmake)
  set(CPACK_PACKAGE_FILE_NAME acctune-${PROJECT_VERSION})
  set(CPACK_ARCHIVE_PRODUCT_FILE_NAME acctune-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_ARCHIVE_BENCHMARKS_FILE_NAME ${CPACK_ARCHIVE_PRODUCT_FILE_NAME}-benchmarks)
  set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_THREADS 0)
  include(CPack)
endmacro()
