#include "runtime/selection.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>

#include "runtime/device/devices.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/ending.h"
#include "runtime/environment.h"
#include "runtime/launch/planner.h"

namespace acctune::runtime {
namespace {

constexpr int kMaxGpus = 64;

/// Only GPUs come in numbers, so one number serves.
struct Selection {
  acc_device_t type = acc_device_none;  ///< None until something is chosen.
  int gpu = -1;
};

thread_local Selection own_selection;
std::atomic<Selection> main_selection;
/// The multicore device, then the GPUs. Contexts are never destroyed, since static objects may use them to the end.
std::array<std::atomic<Context*>, 1 + kMaxGpus> contexts;

Selection selection() { return own_selection.type != acc_device_none ? own_selection : main_selection.load(); }

std::atomic<Context*>& slot_of(const DeviceChoice& choice) {
  return contexts.at(choice.type == acc_device_nvidia ? 1 + choice.number : 0);
}

acc_device_t best_device_type() {
  const Monitor::Aside aside(&RunTimes::device_start);
  try {
    describe_device(DeviceKind::Nvidia, 0);
    return acc_device_nvidia;
  } catch (const UserError& error) {
    if (std::filesystem::exists("/dev/nvidiactl") && std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) {
      warn_once({}, "regions run on the CPU, since " + error.diagnostic().message,
                "Set ACC_DEVICE_TYPE=multicore if that is what you want.");
    }
    return acc_device_multicore;
  }
}

acc_device_t default_type() {
  static const acc_device_t type = [] {
    const acc_device_t named = device_type_named(environment("ACC_DEVICE_TYPE", "default"));
    return named == acc_device_default || named == acc_device_not_host ? best_device_type() : named;
  }();
  return type;
}

int default_number() {
  static const int number = environment_number({"ACC_DEVICE_NUM"}).value_or(0);
  return number;
}

int number_for(acc_device_t type) {
  if (type == acc_device_nvidia && selection().gpu >= 0) return selection().gpu;
  return type == acc_device_nvidia || type == default_type() ? default_number() : 0;
}

Context* start(const DeviceChoice& choice) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (Context* started = started_context(choice)) return started;
  const Monitor::Aside aside(&RunTimes::device_start);
  const DeviceKind kind = kind_of(choice.type);
  auto rehearsal = kind == DeviceKind::Nvidia
                       ? std::make_unique<Rehearsal>(describe_device(kind, choice.number), code_options())
                       : nullptr;
  auto* context = new Context(open_device(kind, choice.number));
  if (rehearsal) context->planner.adopt(std::move(rehearsal));
  const DeviceInfo& info = context->device->info();
  if (trace_level(Topic::Regions) > 0) {
    trace(fmt::format("Start {} device {}: {}", to_string(info.kind), info.number, info.key.name));
  }
  // Otherwise the first large transfer would be charged with it.
  if (monitor().is_on()) context->device->prepare_transfers();
  // Programs often start their clocks at their first region.
  read_database();
  monitor().device_started(info);
  finish_at_exit();
  slot_of(choice) = context;
  return context;
}

}  // namespace

acc_device_t device_type_named(std::string_view name) {
  const std::string word = folded(name);
  if (word == "nvidia") return acc_device_nvidia;
  if (word == "multicore") return acc_device_multicore;
  if (word == "host") return acc_device_host;
  if (word == "not_host") return acc_device_not_host;
  if (word == "radeon") return acc_device_radeon;
  if (word == "default" || word == "*" || word.empty()) return acc_device_default;
  throw UserError(fmt::format("'{}' is not a device type", name),
                  "ACC_DEVICE_TYPE and the device_type clause take nvidia, multicore or host.");
}

acc_device_t resolve_type(acc_device_t type) {
  if (type == acc_device_default) return default_type();
  if (type != acc_device_current && type != acc_device_not_host) return type;
  const acc_device_t chosen = selection().type != acc_device_none ? selection().type : default_type();
  if (type == acc_device_current || chosen != acc_device_host) return chosen;
  return default_type() != acc_device_host ? default_type() : best_device_type();
}

DeviceKind kind_of(acc_device_t type) { return type == acc_device_nvidia ? DeviceKind::Nvidia : DeviceKind::Multicore; }

int count_devices(acc_device_t type) {
  const acc_device_t resolved = resolve_type(type);
  if (resolved == acc_device_nvidia) return std::min(device_count(DeviceKind::Nvidia), kMaxGpus);
  return resolved == acc_device_host || resolved == acc_device_multicore ? 1 : 0;
}

DeviceChoice current_device() {
  const acc_device_t type = resolve_type(acc_device_current);
  return {type, type == acc_device_host ? 0 : number_for(type)};
}

DeviceChoice resolve_device(acc_device_t type, std::optional<int> number) {
  DeviceChoice choice{resolve_type(type == acc_device_none ? acc_device_current : type)};
  if (choice.type == acc_device_host) return choice;
  if (choice.type != acc_device_nvidia && choice.type != acc_device_multicore) {
    throw UserError(fmt::format("there is no device of the type {}",
                                type == acc_device_radeon ? "radeon" : std::to_string(static_cast<int>(type))),
                    "The types are nvidia, multicore and host.");
  }
  choice.number = number.value_or(number_for(choice.type));
  if (choice.number < 0) choice.number = choice.type == acc_device_nvidia ? default_number() : 0;
  require_device(kind_of(choice.type), choice.number);
  return choice;
}

void choose_device(const DeviceChoice& choice) {
  own_selection = {choice.type, choice.type == acc_device_nvidia ? choice.number : selection().gpu};
  if (::gettid() == ::getpid()) main_selection = own_selection;
}

Context* started_context(const DeviceChoice& choice) {
  const bool can_exist = choice.type == acc_device_nvidia ? choice.number < kMaxGpus : choice.number == 0;
  return choice.type != acc_device_host && can_exist ? slot_of(choice).load() : nullptr;
}

Context* context_of(const DeviceChoice& choice) {
  if (choice.type == acc_device_host) return nullptr;
  Context* context = started_context(choice);
  return context != nullptr ? context : start(resolve_device(choice.type, choice.number));
}

void for_each_started_context(const std::function<void(Context&)>& visit) {
  for (Context* context : contexts) {
    if (context != nullptr) visit(*context);
  }
}

}  // namespace acctune::runtime
