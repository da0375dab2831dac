# The tests build programs with plain gcc, which load our instrumented runtime. So the sanitizer is a shared library,
# and the tests preload it.
set(ACCTUNE_SANITIZE "" CACHE STRING "Clang's -fsanitize list: address,undefined or thread")
if(ACCTUNE_SANITIZE)
  add_compile_options(-fsanitize=${ACCTUNE_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # -frtlib-add-rpath looks in a folder that Debian does not use.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir OUTPUT_VARIABLE clang_resources
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  add_link_options(-fsanitize=${ACCTUNE_SANITIZE} -shared-libsan -Wl,-rpath,${clang_resources}/lib/linux)

  # GNU ld warns of the sanitizer's use of tmpnam in every program, so the test presets give gcc this linker.
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/linker/ld
       CONTENT "#!/bin/sh\nexec ld.lld-22 --color-diagnostics=never \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
