// How what a region names outside itself reaches it: the data attributes of section 2.6.2 of the specification.
#pragma once

#include "frontend/common/region_parameters.h"
#include "frontend/device/builder.h"
#include "frontend/device/functions.h"
#include "frontend/items.h"

namespace acctune::frontend {

class Lowering;

class RegionInputs : public RegionParameters {
 public:
  RegionInputs(Lowering& lowering, const Construct& construct);

  /// The first mention makes the parameter.
  Place variable(const DataPath& path, const Expr* mention);
  /// Whether a member is a parameter of its own, and not read from its record on the device.
  bool is_passed_alone(const DataPath& path, QualType type) const;
  ir::Expr vector_data(const DataPath& path, const Expr* mention);
  ir::Expr vector_size(const DataPath& path, const Expr* mention);
  /// The length of a variable-length array from outside; absent if no variable from outside has that length.
  ir::Expr extent(const Expr* size);
  /// The product of arguments of a clause on `directive`. Absent if the host cannot compute it.
  ir::Expr size(const Construct& directive, const std::vector<const directive::Text*>& factors);
  /// The device's copy of the data of a firstprivate item.
  ir::Expr private_copy(const Item& item);
  /// Keeps the original statements, if they run, from changing the item for good.
  void protect(const Item& item);

 private:
  friend class HostObject;

  /// Attaches the pointer at the host's `address`, if both it and its target are present.
  void attach(const std::string& name, const std::string& address);

  /// The entry of the nearest visible data clause that names the path, or null.
  const Item* data_clause(const DataPath& path) const;
  const Item* own_clause(const DataPath& path, directive::ClauseKind kind) const;
  int own_item(const Item* clause) const;
  bool has_clause(const DataPath& path) const;
  bool is_reduced(const DataPath& path) const;
  std::string_view default_clause() const;
  std::string host_text(const DataPath& path, const Expr* mention) const;
  /// An address, with what tells the runtime which mapping it belongs to.
  HostArgument looked_up(const std::string& address, const Item* clause);

  Place pointer(const ir::Variable& variable, const DataPath& path, const Expr* mention);
  Place in_memory(const ir::Variable& variable, const DataPath& path, const Expr* mention);
  Place scalar(const ir::Variable& variable, const DataPath& path, const Expr* mention);
  Place shared_scalar(const ir::Variable& variable, const DataPath& path, const Expr* mention);
  Place first_private(const ir::Variable& variable, const DataPath& path, const Expr* mention);
  ir::Expr elements(const std::string& name, const std::string& vector, QualType type, const Item* clause);

  Lowering& lowering_;
  Builder& builder_;
  DeviceFunctions& functions_;
  const Construct& construct_;
  const Program& program_ = functions_.program();
  const VariableUses& uses_ = functions_.uses(construct_.function);
  std::map<DataPath, Place> places_;
  std::map<const Expr*, std::pair<std::string, std::string>> extents_;  ///< A name and the host's expression.
  std::set<const Decl*> declared_inside_;
};

}  // namespace acctune::frontend
