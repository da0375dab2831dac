// How what a region names outside itself reaches it: the data attributes of section 2.6.2 of the specification.
#pragma once

#include "frontend/common/constructs.h"
#include "frontend/common/region_parameters.h"
#include "frontend/fortran/device/object.h"
#include "frontend/fortran/uses.h"
#include "frontend/fortran/values.h"

namespace acctune::frontend::fortran {

class Lowering;

/// Whether a region is compiled for arrays without gaps, or for any strides.
enum class Strides : std::uint8_t { Contiguous, Any };

class RegionInputs : public RegionParameters {
 public:
  RegionInputs(Lowering& lowering, const Construct& construct, HostValues& values, Strides strides);

  const Construct& construct() const { return construct_; }
  /// Whether the host has the variable, and not a block or a procedure that the region holds.
  bool is_outside(const Symbol& variable) const;
  /// Whether a component is a parameter of its own, and not read from its record on the device.
  bool is_passed_alone(const Path& path) const;
  /// The first mention makes the parameters.
  Object variable(const Path& path);
  Object model_of(const Path& path);
  /// The product of arguments of a clause on `directive`.
  ir::Expr size(const Construct& directive, const Factors& factors);
  /// Whether the value follows from parameters alone.
  bool is_known(const ir::Expr& value) const;
  ir::Expr module_size(const ModuleSize& size);
  /// The device's copy of the data of a firstprivate item.
  Object private_copy(const Item& item);
  /// Keeps the original statements, if they run, from changing the item for good.
  void protect(const Item& item);

  /// An assignment to a whole allocatable array would give it the other side's shape, which a device cannot do.
  void require_same_shape(const Path& path, const Object& target, const Object& source);

  /// Each is a C condition under which the region cannot run, with the reason.
  std::vector<std::pair<std::string, std::string>> obstacles;
  /// The C conditions under which its arrays have no gaps, as it assumes.
  std::vector<std::string> assumptions;

 private:
  bool is_in_host_data(const Path& path) const;
  bool has_device_address(const Path& path) const;
  Designator designate(const Path& path);
  /// `text` is a C expression.
  ir::Expr number(const std::string& name, const std::string& text);
  /// The C expression for an integer that the host knows; else empty.
  std::string on_host(const ir::Expr& value) const;
  Object array_at(const Path& path, ir::Passing passing, int item, bool must_be_present = false);

  /// The entry of the nearest visible data clause that names the path or a record that it lies in, or null.
  const Item* data_clause(const Path& path) const;
  bool is_first_private(const Path& path) const;
  bool is_reduced(const Path& path) const;
  bool is_live_after(const Path& path) const;
  std::string_view default_clause() const;
  int own_item(const Item* clause, const Path& path) const;

  Object in_memory(const Path& path);
  Object scalar(const Path& path);
  Object first_private(const Path& path);
  Object shared_scalar(const Path& path);
  std::string scalar_address(const Path& path);

  Lowering& lowering_;
  const Program& program_;
  const Uses& uses_;
  const Construct& construct_;
  HostValues& values_;
  Strides strides_;
  std::map<Path, Object> objects_;
  std::map<const Symbol*, Symbol> host_data_pointers_;  ///< What the names are in the rewritten source.
};

}  // namespace acctune::frontend::fortran
