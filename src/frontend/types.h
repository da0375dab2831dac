// Clang's types and variables in the IR's terms.
#pragma once

#include "frontend/clang.h"
#include "ir/clauses.h"

namespace acctune::frontend {

/// Nothing for arrays and records, and for scalars that no device has, such as long double.
std::optional<ir::Type> scalar_type(const ASTContext& context, QualType type);

inline bool is_aggregate(QualType type) { return type->isArrayType() || type->isRecordType(); }

/// What an array holds or a pointer points to; null for any other type.
QualType element_of(const ASTContext& context, QualType type);

/// Whether nothing may write an object of the type.
bool is_read_only(const ASTContext& context, QualType type);

bool is_std_vector(QualType type);
bool is_closure(QualType type);
/// What an array, a std::array or a std::vector holds; null for any other type.
QualType container_element(const ASTContext& context, QualType type);
/// For a parameter that is declared as an array with a length, and so is a pointer: that array type. Otherwise null.
QualType declared_array(const Expr* mention);
/// Whether the record is just its members: no union, bit-field or virtual table.
bool has_plain_members(const RecordDecl* record);
std::string type_name(const ASTContext& context, QualType type);

/// Which element of a parameter pack the variable is, if it is one.
std::optional<int> index_in_pack(const ValueDecl* variable);

std::int64_t offset_of(const FieldDecl* field);
std::int64_t offset_of(const CXXRecordDecl* derived, const CXXRecordDecl* base);

struct Part {
  std::int64_t offset = 0;
  QualType type;
  const FieldDecl* field = nullptr;  ///< Null for a base.
};

/// The bases and members of a record.
std::vector<Part> parts_of(const RecordDecl* record);

/// A variable, `this`, or a chain of members from one of them: s, this->rows, grid->size.x.
struct DataPath {
  const ValueDecl* root = nullptr;  ///< Null for `this`.
  std::vector<const FieldDecl*> members;

  static DataPath of(const ValueDecl* variable) { return {cast<ValueDecl>(variable->getCanonicalDecl()), {}}; }
  /// Null unless it is a whole variable.
  const VarDecl* variable() const { return members.empty() ? dyn_cast_or_null<VarDecl>(root) : nullptr; }
  auto operator<=>(const DataPath&) const = default;
};

std::optional<DataPath> path_of(const Expr* expr);

/// The path as source text.
std::string to_string(const DataPath& path);

/// Calls `visit` for `root` and everything in it, parents first.
void for_each_node(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit);

bool mentions(const Stmt* stmt, const DataPath& path);

}  // namespace acctune::frontend
