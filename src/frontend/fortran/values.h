// For each directive, the rewritten Fortran puts integers into an array: addresses, bounds and the values of clauses.
// The companion C file then reads them as v[0], v[1] and so on.
#pragma once

#include "frontend/common/host_launch.h"
#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

/// The type and bounds of an object on the host, as C expressions.
struct HostShape {
  std::string element_bytes;
  std::vector<std::string> lower;
  std::vector<std::string> extent;  ///< Empty for the last dimension of an assumed-size array.
};

/// With where it lies. `base` is 0 if it is absent, unallocated or disassociated.
struct HostData : HostShape {
  std::string base;
  std::vector<std::string> stride;
  std::string is_contiguous;  ///< Empty if it always is.
};

class HostValues {
 public:
  /// The companion leaves its results in the first two.
  static constexpr int kResults = 2;

  explicit HostValues(const Scope* scope) : scope_(scope) {}

  /// These take Fortran and give C. The text is evaluated only if each guard holds. '@' marks an intrinsic's name.
  std::string integer(const std::string& text, const std::vector<std::string>& guards = {});
  std::string truth(const std::string& condition, std::vector<std::string> guards = {});

  /// Whether the object is present, allocated and associated; empty if it always is.
  std::string is_there(const Designator& designator);
  HostShape shape(const Designator& designator);
  HostData data(const Designator& designator);
  /// The address of the record that the last part is a component of.
  std::string holder(const Designator& designator);

  int count() const { return kResults + static_cast<int>(slots_.size()); }
  /// The Fortran that fills the array, which must be zero.
  std::vector<std::string> statements(const std::string& array) const;

 private:
  struct Slot {
    std::string text;
    std::vector<std::string> guards;
    bool operator==(const Slot&) const = default;
  };
  /// A dimension of an explicit-shape array.
  struct Declared {
    const Symbol* array = nullptr;
    const Bounds* bounds = nullptr;
    std::string lower;
    std::string extent;
  };

  void add_dimension(const Designator& designator, HostShape& shape);

  const Scope* scope_;
  std::vector<Slot> slots_;
  std::vector<Declared> declared_;
};

/// What must hold before the object can be asked about.
std::vector<std::string> guards_of(std::span<const Part> designator);

}  // namespace acctune::frontend::fortran
