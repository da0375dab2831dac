#include "runtime/diagnostics/trace.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>

#include "runtime/environment.h"

namespace acctune::runtime {
namespace {

constexpr int kMaxLevel = 3;

struct Settings {
  Settings() {
    const auto debug = environment_number(kDebugVariables);
    const auto notify = environment_number(kNotifyVariables);
    if (debug.value_or(0) > 0) {
      level = std::min(*debug, kMaxLevel);
    } else if (notify.value_or(0) > 0) {
      level = 2;
      topics = *notify;
    }
  }

  std::atomic<int> level = 0;
  int topics = ~0;
};

Settings& settings() {
  static Settings instance;
  return instance;
}

}  // namespace

int trace_level() { return settings().level.load(std::memory_order_relaxed); }
void set_trace_level(int level) { settings().level = std::clamp(level, 0, kMaxLevel); }
int trace_level(Topic topic) { return (settings().topics & static_cast<int>(topic)) != 0 ? trace_level() : 0; }

void trace(std::string_view lines) {
  std::string text;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    text.append("ACC: ").append(line) += '\n';
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  }
  std::fputs(text.c_str(), stderr);
}

void warn_once(const Position& position, std::string message, std::string advice) {
  static auto& said = *new std::set<std::string>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!said.insert(to_string(position) + message).second) return;
  std::fputs((render({Severity::Warning, position, std::move(message), std::move(advice)}) + '\n').c_str(), stderr);
}

}  // namespace acctune::runtime
