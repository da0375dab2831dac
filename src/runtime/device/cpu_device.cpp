#include "runtime/device/cpu_device.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <mutex>
#include <optional>

#include <fmt/core.h>

#include "runtime/device/pieces.h"
#include "runtime/device/shared_library.h"
#include "runtime/device/thread_team.h"
#include "runtime/environment.h"
#include "support/files.h"

namespace acctune::runtime {
namespace {

using Clock = std::chrono::steady_clock;

SharedLibrary load_bytes(const std::string& binary) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "kernels.so";
  write_file(file, binary);
  return SharedLibrary(file, "Set TMPDIR to a folder that may hold executable files.");
}

class CpuProgram final : public Program {
 public:
  explicit CpuProgram(const std::string& binary) : library_(load_bytes(binary)) {
    // OpenMP's threads outlive the kernel that started them, so their library must not be unloaded with it.
    Dl_info openmp{};
    const void* function = library_.find("omp_get_max_threads");
    if (function != nullptr && ::dladdr(function, &openmp) != 0) {
      ::dlopen(openmp.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    }
  }

  Function function(const std::string& entry) override { return {library_.get(entry.c_str())}; }
  KernelResources resources(Function) override { return {}; }

 private:
  SharedLibrary library_;
};

struct CpuEvent final : Event {
  bool has_passed() override { return true; }
  void synchronise() override {}
  Microseconds since(Event& start) override { return time - static_cast<CpuEvent&>(start).time; }

  Clock::time_point time;
};

class CpuStream final : public Stream {
 public:
  explicit CpuStream(std::function<ThreadTeam&()> team) : team_(std::move(team)) {}

  void upload(DeviceAddress to, const void* from, Bytes bytes) override { visit(one_run(to, bytes), reading(from)); }
  void download(void* to, DeviceAddress from, Bytes bytes) override { visit(one_run(from, bytes), writing(to)); }
  void gather(const DeviceRuns& to, const PieceFunction& fill) override { visit(to, fill); }
  void scatter(const DeviceRuns& from, const PieceFunction& consume) override { visit(from, consume); }
  void copy(DeviceAddress to, DeviceAddress from, Bytes bytes) override { upload(to, pointer_to(from), bytes); }

  void fill(DeviceAddress to, std::uint8_t value, Bytes bytes) override {
    visit(one_run(to, bytes),
          [value](size_t, std::span<std::byte> piece) { std::memset(piece.data(), value, piece.size()); });
  }

  void launch(Function function, std::int64_t gangs, int, void** parameters) override {
    reinterpret_cast<void (*)(void**, long)>(function.handle)(parameters, gangs);
  }

  void record(Event& event) override { static_cast<CpuEvent&>(event).time = Clock::now(); }
  void wait(Event&) override {}
  bool is_idle() override { return true; }
  void synchronise() override {}
  void* native() override { return nullptr; }
  void adopt(void*) override {}

 private:
  void visit(const DeviceRuns& runs, const PieceFunction& function) {
    Pieces pieces(runs, kLargeTransfer / 2);
    const auto work = [&](int) {
      while (const auto piece = pieces.next()) {
        const auto& [first, width, pitch, count] = piece->runs;
        for (size_t run = 0; run < count; ++run) {
          function(piece->offset + run * width, {pointer_to(first + run * pitch), width});
        }
      }
    };
    if (total_bytes(runs) >= kLargeTransfer) {
      team_().run(work);
    } else {
      work(0);
    }
  }

  std::function<ThreadTeam&()> team_;
};

class CpuDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  bool works_in_background() const override { return false; }

  DeviceAddress allocate(Bytes bytes, MemoryKind kind) override { return map(0, bytes, kind); }

  DeviceAddress allocate_at(DeviceAddress address, Bytes bytes) override {
    return map(address, Bytes(round_up(bytes.count(), kFixedAddressGranule.count())), MemoryKind::Device);
  }

  void release(DeviceAddress address, MemoryKind kind) noexcept override {
    const std::scoped_lock lock(mutex_);
    const Bytes size = sizes_.extract(address).mapped();
    ::munmap(pointer_to(address), size.count());
    if (kind == MemoryKind::Device) used_ -= size;
  }

  Bytes free_memory() override {
    const std::scoped_lock lock(mutex_);
    return info_.memory - used_;
  }

  bool holds(const void* address) override {
    const std::scoped_lock lock(mutex_);
    const auto after = sizes_.upper_bound(address_of(address));
    if (after == sizes_.begin()) return false;
    const auto& [begin, size] = *std::prev(after);
    return address_of(address) - begin < size.count();
  }

  bool is_pinned(const void*) override { return false; }
  void* native() override { return nullptr; }

  std::unique_ptr<Stream> make_stream() override {
    return std::make_unique<CpuStream>([this]() -> ThreadTeam& {
      prepare_transfers();
      return *team_;
    });
  }

  std::unique_ptr<Event> make_event(EventUse) override { return std::make_unique<CpuEvent>(); }
  std::unique_ptr<Program> load(const std::string& binary) override { return std::make_unique<CpuProgram>(binary); }

  void allow_recursion() override {}

  void prepare_transfers() override {
    const std::scoped_lock lock(mutex_);
    if (!team_) team_.emplace(std::min(info_.target.processors, kMaxCopyingThreads));
  }

 private:
  static constexpr int kMaxCopyingThreads = 8;

  DeviceAddress map(DeviceAddress address, Bytes bytes, MemoryKind kind) {
    const std::scoped_lock lock(mutex_);
    const Bytes size = std::max(bytes, Bytes(1));
    if (size > info_.memory - used_) return 0;
    void* memory = ::mmap(pointer_to(address), size.count(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | (address != 0 ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    if (memory == MAP_FAILED && errno == EEXIST) {
      throw UserError(fmt::format("cannot allocate at the address {:#x}: it is in use", address));
    }
    if (memory == MAP_FAILED) return 0;
    ::madvise(memory, size.count(), MADV_HUGEPAGE);
    sizes_[address_of(memory)] = size;
    if (kind == MemoryKind::Device) used_ += size;
    return address_of(memory);
  }

  DeviceInfo info_ = describe_cpu();
  std::mutex mutex_;
  std::map<DeviceAddress, Bytes> sizes_;
  Bytes used_;
  std::optional<ThreadTeam> team_;
};

}  // namespace

std::string cpu_property(std::string_view name) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with(name) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

DeviceInfo describe_cpu() {
  const int requested = std::atoi(environment("OMP_NUM_THREADS").c_str());  // NOLINT(bugprone-unchecked-string-*)
  const int threads = requested > 0 ? requested : usable_processors();
  const long cache = std::max({::sysconf(_SC_LEVEL3_CACHE_SIZE), ::sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20});
  return {.kind = DeviceKind::Multicore,
          .key = {fmt::format("{}, {} thread{}", cpu_property("model name"), threads, threads == 1 ? "" : "s"), "cpu"},
          .target = {.kind = codegen::TargetKind::Cpu,
                     .architecture = 0,
                     .processors = threads,
                     .last_level_cache = Bytes(cache)},
          .memory = Bytes(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE),
          .vendor = cpu_property("vendor_id"),
          .driver = "OpenMP",
          .reaches_host_memory = true};
}

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

}  // namespace acctune::runtime
