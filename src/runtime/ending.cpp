#include "runtime/ending.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "runtime/diagnostics/faults.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/selection.h"

namespace acctune::runtime {
namespace {

std::atomic<pid_t> failed_thread = 0;
std::atomic<bool> is_exiting = false;

std::string describe_current_exception(const Caller& caller) {
  try {
    throw;
  } catch (const UserError& error) {
    Diagnostic diagnostic = error.diagnostic();
    if (diagnostic.position.line == 0) diagnostic.position = caller.position();
    if (diagnostic.position.line == 0) diagnostic.message = fmt::format("in {}: {}", caller.what, diagnostic.message);
    return render(diagnostic);
  } catch (const std::exception& error) {
    return fmt::format("{}: {}", to_string(caller), error.what());
  }
}

void drain(Context& context, const Caller& caller) {
  const std::scoped_lock lock(context.mutex);
  try {
    // Writes that still wait for the program's wait are dropped: their variables may be gone.
    for (auto& [number, queue] : context.queues) {
      queue.launcher().submit();
      if (queue.is_busy()) queue.wait_unlocked();
    }
  } catch (const DeviceFault& fault) {
    fail_with(fault, context, caller);
  }
  context.planner.remember_run();
}

void finish() {
  if (failed_thread != 0) return;
  is_exiting = true;
  const Caller caller{"exit"};
  guarded(caller, [&] {
    for_each_started_context([&](Context& context) { drain(context, caller); });
    monitor().finish();
  });
}

}  // namespace

void exit_with_error(const Caller& caller) {
  pid_t first = 0;
  const bool is_first = failed_thread.compare_exchange_strong(first, ::gettid());
  // Another thread is ending the program. It gets a moment to do so, but may be waiting for this one.
  if (!is_first && first != ::gettid()) ::sleep(2);
  std::fflush(stdout);
  if (is_first) std::fprintf(stderr, "%s\n", describe_current_exception(caller).c_str());
  if (is_first && !is_exiting) std::exit(1);
  std::fflush(nullptr);
  ::_exit(1);
}

void finish_at_exit() {
  // A forked child inherits the handler but not the device.
  static const pid_t owner = ::getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (::getpid() == owner) finish();
  });
}

}  // namespace acctune::runtime
