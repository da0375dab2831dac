// Works out, at a hook, which bytes its step is about to use.
#pragma once

#include <optional>
#include <span>

#include "ir/host_flow.h"
#include "runtime/data/host_range.h"

namespace acctune::runtime {

class Addresses {
 public:
  /// `values` are those of the step's inputs.
  Addresses(const ir::host::Summary& unit, const ir::host::Step& step, std::span<const long> values)
      : unit_(unit), step_(step), values_(values) {}

  /// A range that holds all the bytes of a computable access. Nothing if its arithmetic might overflow.
  std::optional<HostRange> range_of(const ir::host::Access& access) const;
  /// The pointer or the array that the access subscripts.
  std::optional<HostAddress> base_of(const ir::host::Access& access) const;

 private:
  /// Both ends are included. It is empty if a loop is.
  struct Interval {
    std::int64_t lowest = 0;
    std::int64_t highest = -1;

    bool is_empty() const { return highest < lowest; }
  };

  std::optional<Interval> evaluate(ir::host::TermId id) const;
  static std::optional<Interval> combine(const ir::host::Term& term, Interval left, Interval right);

  const ir::host::Summary& unit_;
  const ir::host::Step& step_;
  std::span<const long> values_;
};

}  // namespace acctune::runtime
