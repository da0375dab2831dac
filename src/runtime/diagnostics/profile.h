#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <tuple>

#include "runtime/caller.h"
#include "runtime/observer.h"

namespace acctune::runtime {

/// What ACCTUNE_TIME prints at exit. For one thread at a time.
class Profile {
 public:
  void reached(const Caller& caller);
  void launched(const Caller& caller, const codegen::Kernel& kernel, std::int64_t gangs, int threads,
                Microseconds time);
  void transferred(const Caller& caller, Direction direction, Bytes bytes, Microseconds time);

  std::string render(const std::string& devices, const RunTimes& times) const;

 private:
  template <class Value>
  struct Spread {
    void add(Value value);

    std::int64_t count = 0;
    Value total{};
    Value least{};
    Value most{};
  };
  struct Launches {
    Spread<std::int64_t> gangs;
    Spread<std::int64_t> threads;
    Spread<double> time;
  };
  struct Transfers {
    Bytes bytes;
    Spread<double> time;
  };
  struct Site {
    std::int64_t reached = 0;
    std::map<std::pair<int, std::string>, Launches> kernels;  ///< By line and name.
    std::array<Transfers, 2> transfers;                       ///< By Direction.
  };
  /// File, line, function and what it is.
  using SiteKey = std::tuple<std::string, int, std::string, std::string>;

  Site& site_of(const Caller& caller);
  static std::string render(const Site& site, int line);

  std::map<SiteKey, Site> sites_;
};

}  // namespace acctune::runtime
