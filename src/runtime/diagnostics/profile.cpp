#include "runtime/diagnostics/profile.h"

#include <fmt/core.h>

namespace acctune::runtime {
namespace {

std::string times_text(std::int64_t count) { return fmt::format("{} time{}", count, count == 1 ? "" : "s"); }
std::string line_label(int line) { return line > 0 ? fmt::format("{}: ", line) : ""; }

std::string range_text(const auto& spread) {
  return spread.least == spread.most ? fmt::format("[{}]", spread.least)
                                     : fmt::format("[{}-{}]", spread.least, spread.most);
}

std::string time_line(const auto& time) {
  return fmt::format("            time(us): total={:.1f} max={:.1f} min={:.1f} avg={:.1f}\n", time.total, time.most,
                     time.least, time.total / time.count);
}

}  // namespace

template <class Value>
void Profile::Spread<Value>::add(Value value) {
  least = count == 0 ? value : std::min(least, value);
  most = std::max(most, value);
  total += value;
  ++count;
}

Profile::Site& Profile::site_of(const Caller& caller) {
  const acctune_site* site = caller.site;
  if (site == nullptr) return sites_[{"Library routines", 0, "", caller.what}];
  return sites_[{site->file, site->line, site->function != nullptr ? site->function : "", caller.what}];
}

void Profile::reached(const Caller& caller) { ++site_of(caller).reached; }

void Profile::launched(const Caller& caller, const codegen::Kernel& kernel, std::int64_t gangs, int threads,
                       Microseconds time) {
  Launches& launches = site_of(caller).kernels[{kernel.position.line, kernel.name}];
  launches.gangs.add(gangs);
  launches.threads.add(threads);
  launches.time.add(time.count());
}

void Profile::transferred(const Caller& caller, Direction direction, Bytes bytes, Microseconds time) {
  Transfers& transfers = site_of(caller).transfers.at(static_cast<size_t>(direction));
  transfers.bytes += bytes;
  transfers.time.add(time.count());
}

std::string Profile::render(const Site& site, int line) {
  std::string text;
  for (const auto& [key, launches] : site.kernels) {
    text += fmt::format("        {}kernel {} launched {}\n            grid: {}  block: {}\n{}", line_label(key.first),
                        key.second, times_text(launches.time.count), range_text(launches.gangs),
                        range_text(launches.threads), time_line(launches.time));
  }
  for (const Direction direction : {Direction::ToDevice, Direction::ToHost}) {
    const Transfers& transfers = site.transfers.at(static_cast<size_t>(direction));
    if (transfers.time.count == 0) continue;
    text += fmt::format("        {}data {} transfers: {} ({} bytes)\n{}", line_label(line),
                        direction == Direction::ToDevice ? "copyin" : "copyout", transfers.time.count,
                        transfers.bytes.count(), time_line(transfers.time));
  }
  return text;
}

std::string Profile::render(const std::string& devices, const RunTimes& times) const {
  std::string text = fmt::format("\nOpenACC profile on {}\n", devices);
  const SiteKey* previous = nullptr;
  for (const auto& [key, site] : sites_) {
    const auto& [file, line, function, what] = key;
    const bool is_new_file = previous == nullptr || std::get<0>(*previous) != file;
    if (is_new_file) text += file + '\n';
    if (!function.empty() && (is_new_file || std::get<2>(*previous) != function))
      text += fmt::format("  {}\n", function);
    text +=
        fmt::format("    {}{} reached {}\n{}", line_label(line), what, times_text(site.reached), render(site, line));
    previous = &key;
  }
  return text + fmt::format(
                    "From the first operation to the last: {:.3f} ms, without\n"
                    "  device start: {:.3f} ms\n"
                    "  JIT: {:.3f} ms\n",
                    times.active.count() / 1e3, times.device_start.count() / 1e3, times.jit.count() / 1e3);
}

}  // namespace acctune::runtime
