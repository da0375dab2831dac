#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace acctune::runtime {

class SharedLibrary {
 public:
  /// Throws a UserError with the loader's reason and `advice`.
  explicit SharedLibrary(const std::string& name, const std::string& advice = {});

  /// Null if there is no such symbol here or in what this library needs.
  void* find(const char* symbol) const;
  /// Throws UserError instead.
  void* get(const char* symbol) const;

  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(get(symbol));
  }

 private:
  struct Close {
    void operator()(void* handle) const;
  };

  std::string name_;
  std::unique_ptr<void, Close> handle_;
};

/// Makes dlclose leave the library that holds `address` in memory. Nothing happens if that is the program itself.
void keep_loaded(const void* address);

/// The first of `names` on LD_LIBRARY_PATH, under CUDA_HOME, under /usr/local/cuda or in the system's folder,
/// without loading it. Empty if there is none.
std::filesystem::path find_cuda_library(std::span<const std::string_view> names);

/// The first of `names` in the first folder that has one. `folders` is a list like PATH.
std::filesystem::path find_in_folders(std::string_view folders, std::span<const std::string_view> names);

}  // namespace acctune::runtime
