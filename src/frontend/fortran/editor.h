// Changes to a source, statement by statement.
#pragma once

#include "frontend/fortran/program.h"

namespace acctune::frontend::fortran {

using Lines = std::vector<std::string>;

class Editor {
 public:
  explicit Editor(const Program& program) : program_(program) {}

  /// Each comes after what was put in that place earlier. What goes before a statement takes over its label.
  void insert_before(int line, const Lines& lines);
  void insert_after(int line, const Lines& lines);
  /// What opens and closes a whole procedure's body: outside all other edits there, and outside the statement's label.
  void insert_prologue(int line, const Lines& lines);
  void insert_epilogue(int line, const Lines& lines);
  void replace(int line, std::string text);
  /// Before the statement that a one-line `if` holds, or else before the statement itself.
  void insert_before_action(const Stmt& action, const Lines& lines);
  /// Call it after editing a loop's body. If the loop ends at a label, and there are edits there, it gets an `end do`.
  void close_loop(const Stmt& loop);

  /// The statement as it is now.
  std::string text(int line) const;
  bool has_edits() const { return !edits_.empty(); }
  /// The source without its directives, with line markers.
  std::string render() const;

 private:
  struct Edit {
    Lines prologue;
    Lines before;
    std::optional<std::string> text;
    Lines action;  ///< What a one-line `if` held, once that has become a construct.
    Lines after;
    Lines epilogue;
  };

  const Program& program_;
  std::map<int, Edit> edits_;
};

/// Where the statement that a one-line `if` holds begins in its text; 0 if the text is no such `if`.
size_t action_offset(const std::string& text);

}  // namespace acctune::frontend::fortran
