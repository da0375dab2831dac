// Whether two accesses that one thread makes in one iteration meet.
#pragma once

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {

/// Where an address leads.
struct Place {
  analysis::Root root;
  size_t family = 0;  ///< Places of one family lie a constant apart.
  std::int64_t offset = 0;
  size_t grid = 0;  ///< Places of one grid, unless it is 0, differ only by constants in the subscripts of one array.
  std::vector<std::uint32_t> point;  ///< Those constants, as unsigned arithmetic may wrap them.
  ir::Type type = ir::Type::Void;

  bool operator==(const Place&) const = default;
};

class Places {
 public:
  explicit Places(const Lowering& lowering);

  /// `address` must be the very expression that was analysed. Of any other, nothing is known.
  Place of(const ir::Expr& address, ir::Type type) const;
  bool may_overlap(const Place& first, const Place& second) const;

 private:
  bool reads_integers_of_other_stores(std::span<const analysis::Access> accesses) const;

  bool no_overlap_;
  std::map<const ir::Node*, Place> places_;
};

}  // namespace acctune::codegen
