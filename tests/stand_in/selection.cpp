// Makes this process, and those that it starts, use the stand-in.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor]] void select_stand_in() {
  ::setenv("LD_LIBRARY_PATH", STAND_IN_FOLDER, 1);
  // The loader has read that variable already, but it answers a name with the library that is loaded.
  if (::dlopen(STAND_IN_FOLDER "/libcuda.so.1", RTLD_NOW) != nullptr) return;
  std::fprintf(stderr, "cannot load the stand-in: %s\n", ::dlerror());
  std::abort();
}

}  // namespace
