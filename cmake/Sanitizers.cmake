# The tests build programs with plain gcc, which load our instrumented runtime. So the sanitizer is a shared library,
# and the tests preload it.
set(ACCTUNE_SANITIZE "" CACHE STRING "Clang's -fsanitize list: address,undefined or thread")
if(ACCTUNE_SANITIZE)
  add_compile_options(-fsanitize=${ACCTUNE_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ACCTUNE_SANITIZE} -shared-libsan -frtlib-add-rpath)
endif()
