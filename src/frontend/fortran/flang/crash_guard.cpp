#include "frontend/fortran/flang/crash_guard.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>

namespace acctune::frontend::fortran {
namespace {

constexpr std::array kSignals{SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

sigjmp_buf& way_out() {
  static sigjmp_buf place;
  return place;
}

class Handlers {
 public:
  Handlers() {
    // The crash may be that the stack is full.
    static std::array<char, 1 << 16> spare_stack;
    const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = [](int signal) { siglongjmp(way_out(), signal); };
    action.sa_flags = SA_ONSTACK;
    for (size_t index = 0; index < kSignals.size(); ++index) sigaction(kSignals[index], &action, &before_[index]);
  }
  Handlers(const Handlers&) = delete;
  Handlers& operator=(const Handlers&) = delete;
  ~Handlers() {
    for (size_t index = 0; index < kSignals.size(); ++index) sigaction(kSignals[index], &before_[index], nullptr);
  }

 private:
  std::array<struct sigaction, kSignals.size()> before_{};
};

}  // namespace

std::optional<std::string> run_guarded(const std::function<void()>& work) {
  const Handlers handlers;
  if (const int signal = sigsetjmp(way_out(), 1); signal != 0) return strsignal(signal);
  work();
  return std::nullopt;
}

}  // namespace acctune::frontend::fortran
