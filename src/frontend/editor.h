// Edits a translation unit by its tokens, wherever they came from, and writes it out as one file.
//
// An edit inside a macro's expansion replaces that use of the macro by its tokens. A header that is edited is pasted in
// place of its #include. Everything else keeps its text and its line.
#pragma once

#include "frontend/program.h"

namespace acctune::frontend {

class Editor {
 public:
  explicit Editor(const Program& program) : program_(program) {}

  /// Edits are made from the outside in: later text goes nearer to the piece.
  void insert_before(size_t piece, const std::string& text) { edits_[piece].before += text; }
  void insert_after(size_t piece, const std::string& text) { edits_[piece].after.insert(0, text); }
  void replace(size_t piece, std::string text) { edits_[piece].replacement = std::move(text); }

  bool is_pragma(size_t piece) const { return program_.transcript().pieces[piece].is_pragma(); }

  std::string render() const;

 private:
  struct Edit {
    std::string before;
    std::optional<std::string> replacement;
    std::string after;
  };
  class Renderer;

  const Program& program_;
  std::map<size_t, Edit> edits_;
};

}  // namespace acctune::frontend
