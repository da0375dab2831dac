// Where hooks go in the host source, and their text.
#pragma once

#include "frontend/editor.h"

namespace acctune::frontend {

class Hooks {
 public:
  /// The instances of a template meet the same places, and so share these.
  enum class Role : std::uint8_t { Braces, Before, After, InExpression };

  /// The first and the last piece of a statement or an expression.
  struct Span {
    size_t first = 0;
    size_t last = 0;
    bool is_slow = false;  ///< It takes so long that its hooks may be calls.
  };

  /// Each returns the hook's number. Statements must come from the outside in.
  int add(Role role, Span span, const std::vector<std::string>& inputs = {});
  /// A hook before a loop, and after it `launch`. The loop is skipped if that sets the variable `done`.
  int add_offload(Span span, const std::vector<std::string>& inputs, const std::string& done,
                  const std::string& launch);

  /// Makes those edits, of the ones that are left, which begin at the piece or before it.
  void edit_up_to(Editor& editor, size_t piece);
  int count() const { return count_; }
  bool has_called_ones() const { return has_called_ones_; }

 private:
  struct Edit {
    Span span;
    std::string opening;
    std::string closing;
  };

  std::map<std::tuple<Role, size_t, size_t>, int> numbers_;
  std::multimap<size_t, Edit> edits_;
  int count_ = 0;
  bool has_called_ones_ = false;
};

}  // namespace acctune::frontend
