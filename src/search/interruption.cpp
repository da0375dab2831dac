#include "search/interruption.h"

#include <csignal>

namespace acctune::search {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> caught = 0;

}  // namespace

void catch_interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int signal) {
    caught = signal;
    interrupted = true;
  };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  struct sigaction before{};
  ::sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);  // nohup ignores it.
}

const std::atomic<bool>& interruption_flag() { return interrupted; }

void throw_if_interrupted() {
  if (interrupted) throw Interrupted();
}

void die_if_interrupted() {
  if (interrupted) std::raise(caught);
}

}  // namespace acctune::search
