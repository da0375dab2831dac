#include "runtime/diagnostics/faults.h"

#include <strings.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include <fmt/format.h>

#include "runtime/environment.h"
#include "runtime/queue/queues.h"
#include "runtime/queue_name.h"

namespace acctune::runtime {
namespace {

constexpr std::string_view kCheckAdvice = "Run with ACCTUNE_CHECK=1 to find a bad access and its line.";
constexpr std::string_view kUncheckedAdvice =
    "ACCTUNE_CHECK does not see a host address in deviceptr, or a pointer in a record that is null or whose data is\n"
    "  not on the device. For the last, add a clause such as copy(s.p[0:LENGTH]), or copy(s%p) in Fortran.";

std::string describe_schedule(const Plan& plan) {
  return fmt::format("{} schedule \"{}\"", plan.is_tuned() ? "tuned" : "default", to_string(plan.schedule));
}

UserError crash_error(const Plan& plan, std::string_view cause) {
  std::string advice = fmt::format("It ran with the {}.\n  ", describe_schedule(plan));
  if (!environment_switch(kCheckVariables)) advice += fmt::format("{}\n  ", kCheckAdvice);
  advice += kUncheckedAdvice;
  return {plan.kernel->position, fmt::format("the kernel {} failed on the device: {}", plan.kernel->name, cause),
          advice};
}

std::string describe_access(const codegen::Fault& fault, const codegen::FaultSite& site, const std::string& name,
                            const codegen::Argument& argument) {
  const codegen::Extent& extent = argument.extent;
  if (argument.holds_rows) {
    return fmt::format("an access through '{}' at {:#x} is outside its rows, which are at {:#x}..{:#x} on the device",
                       name, fault.address, extent.begin, extent.end);
  }
  const auto index_at = [&](DeviceAddress address) {
    const auto offset = static_cast<std::int64_t>(address - argument.get<DeviceAddress>());
    const std::int64_t size = std::max(site.element_size, 1);
    return (offset < 0 ? offset - size + 1 : offset) / size;
  };
  return fmt::format("'{0}' is accessed at index {1}, outside {0}[{2}:{3}], which is what the device has of it", name,
                     index_at(fault.address), index_at(extent.begin), index_at(extent.end) - index_at(extent.begin));
}

/// The dimensions of the whole array, outermost first; none if no item has them.
std::vector<acctune_dimension> bounds_of(const std::string& name, std::span<const Item> items) {
  for (const Item& item : items) {
    if ((item.flags & ACCTUNE_HAS_BOUNDS) == 0 || ::strncasecmp(item.name, name.c_str(), name.size()) != 0) continue;
    const std::string_view rest = item.name + name.size();
    if (rest.empty() || (rest.find_first_of("( ") == 0 && rest.find('%') == std::string_view::npos)) {
      return {item.dimensions + item.rank, item.dimensions + 2 * item.rank};
    }
  }
  return {};
}

/// Those of the element that lies `offset` bytes from a Fortran array's first.
std::string subscripts_of(std::int64_t offset, std::span<const acctune_dimension> bounds) {
  std::vector<std::int64_t> subscripts;
  for (const acctune_dimension& dimension : bounds) {
    const std::int64_t stride = std::max<std::int64_t>(dimension.stride, 1);
    const std::int64_t steps = (offset < 0 ? offset - stride + 1 : offset) / stride;
    subscripts.insert(subscripts.begin(), dimension.lower + steps);
    offset -= steps * stride;
  }
  return fmt::to_string(fmt::join(subscripts, ", "));
}

std::string describe_fortran_access(const codegen::Fault& fault, const std::string& name,
                                    const codegen::Argument& argument, std::span<const acctune_dimension> bounds) {
  const auto subscripts_at = [&](DeviceAddress address) {
    return subscripts_of(static_cast<std::int64_t>(address - argument.get<DeviceAddress>()), bounds);
  };
  // An address does not tell which subscript was too large, so the last one takes the excess.
  return fmt::format(
      fmt::runtime(bounds.size() == 1
                       ? "'{0}' is accessed at index {1}, outside {0}({2}:{3}), {4}"
                       : "'{0}' is accessed where {0}({1}) would lie, outside {0}({2}) to {0}({3}), {4}"),
      name, subscripts_at(fault.address), subscripts_at(argument.extent.begin), subscripts_at(argument.extent.end - 1),
      "which is what the device has of it");
}

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE};
std::array<struct sigaction, NSIG> earlier_actions;
// The multicore device runs one kernel at a time.
std::atomic<const Plan*> running_plan = nullptr;

void report_crash(int signal, siginfo_t* info, void* context) {
  const Plan* plan = running_plan;
  if (plan == nullptr) {
    const struct sigaction& earlier = earlier_actions.at(signal);
    if ((earlier.sa_flags & SA_SIGINFO) != 0) {
      earlier.sa_sigaction(signal, info, context);
    } else {
      ::sigaction(signal, &earlier, nullptr);
      ::raise(signal);
    }
    return;
  }
  static std::atomic_flag is_reported;
  while (is_reported.test_and_set()) ::pause();
  // Allocating here could hang on a heap that the kernel has damaged. The alarm ends the program then.
  ::alarm(5);
  const char* cause = signal == SIGFPE ? "integer division by zero, or its overflow" : "an access to invalid memory";
  std::fprintf(stderr, "%s\n", crash_error(*plan, fmt::format("{} ({})", cause, ::strsignal(signal))).what());
  std::fflush(nullptr);
  ::_exit(1);
}

void install_crash_handler() {
  // A kernel's private arrays may have used up the stack.
  constexpr size_t kStackBytes = 256U << 10U;
  if (stack_t present{}; ::sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0) {
    static std::array<char, kStackBytes> memory;
    const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
    ::sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = report_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kCrashSignals) ::sigaction(signal, &action, &earlier_actions.at(signal));
}

}  // namespace

std::string describe_part(const Region& region, size_t parameter, std::span<const Item> items,
                          codegen::ByteRange part) {
  const std::string& name = region.outline.parameters[parameter].name;
  if (const std::vector<acctune_dimension> bounds = bounds_of(name, items); !bounds.empty())
    return fmt::format("{0}({1}) to {0}({2})", name, subscripts_of(part.begin, bounds),
                       subscripts_of(part.end - 1, bounds));
  const ir::Region& code = region.outline.kernels.front().region;
  const ir::Type element =
      parameter < code.parameters.size() ? code.code[code.parameters[parameter].variable].element : ir::Type::Void;
  const bool has_size = element != ir::Type::Void;
  const acctune_dimension flat{.lower = has_size && region.language == ir::Language::Fortran ? 1 : 0,
                               .stride = has_size ? ir::size_of(element) : 1};
  return fmt::format("its {} {} to {}", has_size ? "elements" : "bytes", subscripts_of(part.begin, {&flat, 1}),
                     subscripts_of(part.end - 1, {&flat, 1}));
}

void fail_with(const codegen::Fault& fault, const Plan& plan, const Region& region, codegen::Arguments arguments,
               std::span<const Item> items) {
  const codegen::FaultSite& site = plan.variant->code.fault_sites.at(fault.site - 1);
  const std::string where =
      fmt::format("In the kernel {} from {}:{}, with the {}.", plan.kernel->name, plan.kernel->position.file.path(),
                  plan.kernel->position.line, describe_schedule(plan));
  if (!site.message.empty()) throw UserError(site.position, site.message, where);
  const std::string& name = region.outline.parameters[site.parameter].name;
  const bool is_fortran = region.language == ir::Language::Fortran;
  if (arguments[site.parameter].get<DeviceAddress>() == 0) {
    const char* state = is_fortran ? "not allocated, not associated, absent or empty" : "a null pointer";
    throw UserError(site.position, fmt::format("'{}' is accessed, but it is {}", name, state), where);
  }
  if (is_fortran) {
    std::vector<acctune_dimension> bounds = bounds_of(name, items);
    if (bounds.empty()) bounds.push_back({.lower = 1, .stride = site.element_size});
    throw UserError(site.position, describe_fortran_access(fault, name, arguments[site.parameter], bounds), where);
  }
  throw UserError(site.position, describe_access(fault, site, name, arguments[site.parameter]), where);
}

void fail_with(const DeviceFault& fault, Context& context, const Caller& caller) {
  const std::string& cause = fault.diagnostic().message;
  const Plan* suspect = nullptr;
  size_t count = 0;
  std::string list;
  for (auto& [number, queue] : context.queues) {
    for (const auto& plan : queue.suspects()) {
      suspect = plan.get();
      ++count;
      list +=
          fmt::format("\n    {} from {}:{} on {}, with the {}", plan->kernel->name, plan->kernel->position.file.path(),
                      plan->kernel->position.line, queue_name(number), describe_schedule(*plan));
    }
  }
  if (count == 1) throw crash_error(*suspect, cause);
  throw UserError(caller.position(), "a kernel failed on the device: " + cause,
                  count == 0 ? "No region was running, so the kernel is one of a library or of the program's own CUDA."
                             : fmt::format("It is one of these, which had not been waited for:{}\n  Run with "
                                           "ACCTUNE_CHECK=1, which waits for each kernel and checks its accesses.",
                                           list));
}

CrashReporter::CrashReporter(const Device& device, const Plan& plan) : is_active_(!device.works_in_background()) {
  if (!is_active_) return;
  static std::once_flag installed;
  std::call_once(installed, install_crash_handler);
  running_plan = &plan;
}

CrashReporter::~CrashReporter() {
  if (is_active_) running_plan = nullptr;
}

}  // namespace acctune::runtime
