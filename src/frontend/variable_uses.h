// What a function does with its variables: where it assigns them, and whether a value is ever read.
#pragma once

#include <clang/AST/ParentMap.h>

#include <memory>

#include "frontend/program.h"

namespace clang {
class CFG;
class CFGBlock;
}  // namespace clang

namespace acctune::frontend {

class VariableUses {
 public:
  VariableUses(const Program& program, const FunctionDecl* function);
  ~VariableUses();

  /// Whether `scope` assigns or steps the scalar by name.
  bool assigns(const Stmt* scope, const DataPath& path) const;
  /// Whether it assigns the scalar or lets its address go where it could be assigned.
  bool may_change(const Stmt* scope, const DataPath& path) const;
  /// The same, for one mention.
  bool changes(const Expr* mention) const;
  /// Whether it may write into the array or record, or into what the pointer points to.
  bool may_write_through(const Stmt* scope, const DataPath& path) const;
  /// Whether it changes the scalar, but only in the heads of `for` loops.
  bool only_counts_with(const Stmt* scope, const DataPath& path) const;
  /// Whether the scalar can be reached other than by its name in this function.
  bool has_aliases(const DataPath& path) const;
  /// Whether it has aliases or may have a copy on the device.
  bool escapes(const DataPath& path) const;
  /// Whether the scalar is a local that has a value from its declaration on, and never another.
  bool keeps_its_first_value(const DataPath& path) const;
  /// Whether the pointer itself, as against its target, may have a copy on the device.
  bool may_be_attached(const DataPath& path) const;

  /// Whether some path from the construct's end reads the scalar by name before assigning it.
  /// With `on_host`, reads in compute constructs do not count.
  bool is_read_after(const Construct& construct, const DataPath& path, bool on_host = false) const;
  /// Whether the construct's statement may read the value that the scalar has before it.
  bool is_read_on_entry(const Construct& construct, const DataPath& path) const;

 private:
  enum class Use : std::uint8_t {
    None,
    Read,
    Lend,  ///< A function gets it by constant reference.
    Overwrite,
    Update,
    Observe,  ///< Its address is kept, but not for a change that its name would not show.
    Escape,
  };

  std::vector<const Expr*> mentions(const Stmt* scope, const DataPath& path) const;
  bool has_use(const Stmt* scope, const DataPath& path, std::initializer_list<Use> uses) const;
  Use classify(const Expr* mention) const;
  static Use classify_in(const Stmt* parent, const Expr* child);
  bool is_written_through(const Expr* mention) const;
  Use first_use(const CFGBlock& block, const DataPath& path) const;
  const CFGBlock* block_of(const Construct& construct) const;
  bool reaches_read(const CFGBlock* start, const CFGBlock* stop, const DataPath& path, bool on_host = false) const;

  const Program& program_;
  const FunctionDecl* function_;
  ParentMap parents_;
  std::map<const Expr*, const Item*> clause_entries_;
  std::map<DataPath, std::vector<const Expr*>> all_mentions_;  ///< In the whole function.
  mutable std::unique_ptr<CFG> graph_;                         ///< Built when it is first needed.
};

}  // namespace acctune::frontend
