// Closures and std::vectors hold host addresses, so copies of their bytes would be useless on a device. A region gets
// their parts as parameters instead, and builds an object of its own from those wherever it needs one.
#pragma once

#include "frontend/device/region_inputs.h"

namespace acctune::frontend {

class HostObject {
 public:
  explicit HostObject(RegionInputs& inputs) : inputs_(inputs) {}

  /// `host` is the host's expression for the object's address, and `clause` the data clause that names it, or null.
  Place rebuild(const std::string& name, const std::string& host, QualType type, const Item* clause = nullptr);

  /// For a record that is copied as it is: makes the vectors and pointers in it that device code follows lead to the
  /// device's data.
  void attach_members(const std::string& name, const std::string& host, QualType type);

 private:
  void fill(const ir::Expr& object, const std::string& name, const std::string& host, QualType type,
            const Item* clause = nullptr);
  void fill_closure(const ir::Expr& object, const std::string& host, const CXXRecordDecl* closure);
  /// The device's address for what a closure refers to.
  ir::Expr referent(const std::string& name, const std::string& host, QualType type, bool is_changed);

  RegionInputs& inputs_;
};

/// Whether calling it may change its captures.
bool is_mutable_closure(QualType type);

/// The host's expression for the bytes of a std::vector's elements, given that for its address.
std::string vector_bytes_text(const std::string& vector);

}  // namespace acctune::frontend
