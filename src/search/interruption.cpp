#include "search/interruption.h"

#include <atomic>
#include <csignal>

namespace acctune::search {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

void throw_if_interrupted() {
  if (interrupted) throw Interrupted();
}

}  // namespace acctune::search
