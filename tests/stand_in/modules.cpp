// The driver's modules and launches.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstring>

#include "machine.h"
#include "settings.h"
#include "support/files.h"
#include "support/units.h"

using namespace stand_in;

namespace {

struct Module;

struct Function {
  const Module* module = nullptr;
  const Kernel* kernel = nullptr;
  std::string name;
  bool is_approximate = false;  ///< It was compiled with fast math, which here saves half the ticks.
};

struct Module {
  /// This host thread's copy of the module's __shared__ variables.
  Memory shared_memory() const {
    reinterpret_cast<void* (*)()>(::dlsym(library, "stand_in_touch_shared_memory"))();
    void* data = nullptr;
    ::dlinfo(library, RTLD_DI_TLS_DATA, static_cast<void*>(&data));
    return {static_cast<std::byte*>(data), shared_bytes};
  }

  const Gpu* gpu = nullptr;
  void* library = nullptr;
  Memory image;
  size_t shared_bytes = 0;
  std::deque<Function> functions;
};

void find_segments(Module& module, const Elf64_Ehdr& header) {
  link_map* loaded = nullptr;
  ::dlinfo(module.library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(reinterpret_cast<const char*>(&header) + header.e_phoff);
  for (const Elf64_Phdr& segment : std::span(segments, header.e_phnum)) {
    if (segment.p_type == PT_TLS) module.shared_bytes = segment.p_memsz;
    if (segment.p_type == PT_LOAD) {
      module.image = {reinterpret_cast<std::byte*>(loaded->l_addr), segment.p_vaddr + segment.p_memsz};
    }
  }
}

/// A launch's own copy of its parameters.
class Parameters {
 public:
  Parameters(const Kernel& kernel, void** values) {
    for (size_t index = 0; kernel.parameter_sizes[index] != 0; ++index) {
      offsets_.push_back(bytes_.size());
      bytes_.resize(acctune::round_up<size_t>(bytes_.size() + kernel.parameter_sizes[index], 16));
      std::memcpy(&bytes_[offsets_.back()], values[index], kernel.parameter_sizes[index]);
    }
  }

  Memory bytes() { return bytes_; }

  std::vector<void*> pointers() {
    std::vector<void*> pointers;
    pointers.reserve(offsets_.size());
    for (const size_t offset : offsets_) pointers.push_back(&bytes_[offset]);
    return pointers;
  }

 private:
  std::vector<std::byte> bytes_;
  std::vector<size_t> offsets_;
};

GridOutcome run(const Function& function, unsigned blocks, unsigned threads, Parameters& parameters) {
  const auto injects = [&](const char* fault) { return selects(fault, function.kernel->text, threads); };
  while (injects("STAND_IN_HANG")) ::pause();
  if (injects("STAND_IN_CRASH")) return {GridFault{kIllegalAddress, "STAND_IN_CRASH selects it"}};
  if (injects("STAND_IN_SKIP")) return {};

  const auto find_global = [&](const void* address) {
    const Allocation* found = machine().find(reinterpret_cast<Address>(address), 1);
    return found != nullptr && (found->gpu == nullptr || found->gpu == function.module->gpu) ? found->memory : Memory();
  };
  std::vector<void*> pointers = parameters.pointers();
  return run_grid({.kernel = function.kernel,
                   .parameters = pointers.data(),
                   .blocks = blocks,
                   .threads = threads,
                   .shared = function.module->shared_memory(),
                   .constant = {std::as_writable_bytes(std::span(&place, 1)), function.module->image,
                                parameters.bytes(), std::as_writable_bytes(std::span(pointers))},
                   .find_global = find_global});
}

}  // namespace

Result cuModuleLoadData(Handle* handle, const void* image) {
  return with_gpu([&](const Gpu& gpu) {
    if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return kInvalidImage;
    const auto& header = *static_cast<const Elf64_Ehdr*>(image);
    const acctune::TemporaryFolder folder("stand-in");
    const std::filesystem::path file = folder.path() / "kernels.so";
    acctune::write_file(file, {static_cast<const char*>(image), header.e_shoff + header.e_shnum * header.e_shentsize});
    void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return kInvalidImage;
    auto* module = new Module{.gpu = &gpu, .library = library};
    find_segments(*module, header);
    ++machine().counts["modules"];
    *handle = module;
    return kSuccess;
  });
}

Result cuModuleUnload(Handle handle) {
  const std::scoped_lock lock(machine().mutex);
  current_gpu()->finish();
  const std::unique_ptr<Module> module(static_cast<Module*>(handle));
  ::dlclose(module->library);
  return kSuccess;
}

Result cuModuleGetFunction(Handle* function, Handle handle, const char* name) {
  return with_gpu([&](Gpu&) {
    Module& module = *static_cast<Module*>(handle);
    const auto* kernel =
        static_cast<const Kernel*>(::dlsym(module.library, (name + std::string(kKernelSuffix)).c_str()));
    if (kernel == nullptr) return kNotFound;
    *function = &module.functions.emplace_back(
        Function{&module, kernel, name, ::dlsym(module.library, "stand_in_fast_math") != nullptr});
    return kSuccess;
  });
}

Result cuFuncGetAttribute(int* value, int which, Handle handle) {
  constexpr int kLocalBytes = 3;
  const Kernel& kernel = *static_cast<const Function*>(handle)->kernel;
  *value = which == kLocalBytes && selects("STAND_IN_SPILL", kernel.text, kernel.max_threads) ? 4096 : 0;
  return kSuccess;
}

Result cuLaunchKernel(Handle handle, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                      unsigned threads_y, unsigned threads_z, unsigned dynamic_shared_bytes, Handle stream_handle,
                      void** values, void** extra) {
  return with_stream(stream_handle, [&](Stream& stream) {
    const Function& function = *static_cast<const Function*>(handle);
    Gpu& gpu = stream.gpu;
    if (function.module->gpu != &gpu) return kInvalidHandle;
    if (blocks == 0 || threads == 0 || threads > std::min(function.kernel->max_threads, 1024U) ||
        blocks_y * blocks_z * threads_y * threads_z != 1 || dynamic_shared_bytes != 0 || extra != nullptr) {
      return kInvalidValue;
    }
    ++machine().counts["launches"];
    stream.enqueue([&function, &gpu, blocks, threads, parameters = Parameters(*function.kernel, values)]() mutable {
      const GridOutcome outcome = run(function, blocks, threads, parameters);
      gpu.ticks += outcome.accesses / (function.is_approximate ? 2 : 1);
      gpu.millijoules += threads;
      if (!outcome.fault) return;
      gpu.fault = outcome.fault->code;
      machine().fault_message = "stand-in: " + function.name + ": " + outcome.fault->message;
    });
    return kSuccess;
  });
}
