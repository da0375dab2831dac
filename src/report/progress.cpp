#include "report/progress.h"

#include <sys/ioctl.h>

#include <algorithm>

#include <fmt/core.h>

#include "report/figures.h"
#include "support/terminal.h"

namespace acctune::report {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";

void print(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

/// A line that wraps cannot be redrawn.
size_t usable_columns(std::FILE* stream) {
  winsize window{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col - 1 : 79;
}

}  // namespace

Progress::Progress(std::FILE* stream) : stream_(stream), is_terminal_(is_terminal(stream)) {}

Progress::~Progress() { keep_last_state(); }

void Progress::keep_last_state() {
  if (!line_.empty()) print(stream_, fmt::format("{}{}\n", is_terminal_ ? kEraseLine : "", line_));
  line_.clear();
}

void Progress::say(std::string_view line) {
  keep_last_state();
  print(stream_, printable(line) + '\n');
}

void Progress::update(const SearchProgress& state) {
  if (state.region != region_) keep_last_state();
  region_ = state.region;
  const double seconds_left = std::max(std::chrono::duration<double>(state.time_left).count(), 0.0);
  line_ = fmt::format("{}: {} trials, best {} ({}), {:.0f} s left", printable(state.region), state.trials,
                      format_time(state.best), format_speed_up(state.before, state.best), seconds_left);
  if (is_terminal_) print(stream_, fmt::format("{}{}", kEraseLine, line_.substr(0, usable_columns(stream_))));
}

}  // namespace acctune::report
