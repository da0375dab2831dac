#include "runtime/device/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <fmt/core.h>

#include "runtime/environment.h"
#include "support/error.h"

namespace acctune::runtime {

SharedLibrary::SharedLibrary(const std::string& name, const std::string& advice)
    : name_(name), handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!handle_) throw UserError(fmt::format("cannot load {}", ::dlerror()), advice);
}

void SharedLibrary::Close::operator()(void* handle) const { ::dlclose(handle); }

void* SharedLibrary::find(const char* symbol) const { return ::dlsym(handle_.get(), symbol); }

void* SharedLibrary::get(const char* symbol) const {
  void* address = find(symbol);
  if (address == nullptr) throw UserError(fmt::format("{} has no function {}", name_, symbol));
  return address;
}

void keep_loaded(const void* address) {
  Dl_info symbol{};
  link_map* library = nullptr;
  if (::dladdr1(address, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0 && *library->l_name != '\0')
    ::dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

std::filesystem::path find_in_folders(std::string_view folders, std::span<const std::string_view> names) {
  while (!folders.empty()) {
    const std::string_view folder = folders.substr(0, folders.find(':'));
    folders.remove_prefix(std::min(folder.size() + 1, folders.size()));
    for (const std::string_view name : names) {
      std::filesystem::path path = std::filesystem::path(folder) / name;
      std::error_code unreadable;
      if (!folder.empty() && std::filesystem::is_regular_file(path, unreadable)) return path;
    }
  }
  return {};
}

std::filesystem::path find_cuda_library(std::span<const std::string_view> names) {
  return find_in_folders(fmt::format("{0}:{1}/lib64:{1}/lib:/usr/local/cuda/lib64:/usr/lib/x86_64-linux-gnu",
                                     environment("LD_LIBRARY_PATH"), environment("CUDA_HOME", "/usr/local/cuda")),
                         names);
}

}  // namespace acctune::runtime
