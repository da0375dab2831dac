#include "runtime/jit/nvrtc.h"

#include <array>
#include <memory>

#include <fmt/core.h>

#include "runtime/device/shared_library.h"

namespace acctune::runtime::nvrtc {
namespace {

constexpr std::array<std::string_view, 3> kNames{"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"};

SharedLibrary open_library() {
  if (!location().empty()) return SharedLibrary(location());
  for (const std::string_view name : kNames) {
    try {
      return SharedLibrary(std::string(name));
    } catch (const UserError&) {
      continue;
    }
  }
  throw UserError("cannot find NVRTC (libnvrtc.so), which compiles kernels for the GPU",
                  "Install the CUDA toolkit, or only NVRTC with `pip install nvidia-cuda-nvrtc`, and then set "
                  "CUDA_HOME to the folder above its lib or lib64.");
}

struct Library {
  Library() {
#define ACCTUNE_BIND(name, ...) library.bind(name, #name);
    ACCTUNE_NVRTC_FUNCTIONS(ACCTUNE_BIND)
#undef ACCTUNE_BIND
    library.bind(error_string, "nvrtcGetErrorString");
  }

  void check(Result result) const {
    if (result != kSuccess) throw UserError(fmt::format("NVRTC failed: {}", error_string(result)));
  }

  SharedLibrary library = open_library();
  const char* (*error_string)(Result) = nullptr;
#define ACCTUNE_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  ACCTUNE_NVRTC_FUNCTIONS(ACCTUNE_DECLARE)                                 // NOLINT(readability-identifier-naming)
#undef ACCTUNE_DECLARE
};

const Library& library() {
  static const auto& loaded = *new Library;
  return loaded;
}

std::string fetch(Handle program, Result (*get_size)(Handle, size_t*), Result (*get)(Handle, char*)) {
  size_t size = 0;
  library().check(get_size(program, &size));
  std::string bytes(size, '\0');
  library().check(get(program, bytes.data()));
  return bytes;
}

}  // namespace

const std::filesystem::path& location() {
  static const auto& path = *new std::filesystem::path(find_cuda_library(kNames));
  return path;
}

Compiled compile(const std::string& source, const std::vector<std::string>& options) {
  const Library& api = library();
  Handle program = nullptr;
  api.check(api.nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, nullptr, nullptr));
  const std::unique_ptr<Handle, Result (*)(Handle*)> owner(&program, api.nvrtcDestroyProgram);

  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  const Result result = api.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());

  std::string log = fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  std::erase(log, '\0');
  if (result == kCompilationFailed) throw CompileError("NVRTC refused the kernel:\n" + log);
  if (result != kSuccess) {
    throw UserError(fmt::format("NVRTC {} failed with {}: {}", nvrtc_version(), api.error_string(result), log),
                    "If it does not know the GPU's architecture, point CUDA_HOME at a release that does.");
  }
  return {fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN), log};
}

}  // namespace acctune::runtime::nvrtc

std::string acctune::runtime::nvrtc_version() {
  int major = 0;
  int minor = 0;
  nvrtc::library().check(nvrtc::library().nvrtcVersion(&major, &minor));
  const std::string place = nvrtc::location().empty() ? "on the loader's path" : nvrtc::location().string();
  return fmt::format("{}.{} ({})", major, minor, place);
}
