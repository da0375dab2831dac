#include "frontend/editor.h"

#include <clang/Lex/Lexer.h>

#include <filesystem>

#include "frontend/items.h"
#include "support/text.h"

namespace acctune::frontend {

class Editor::Renderer {
 public:
  explicit Renderer(const Editor& editor) : program_(editor.program_), edits_(editor.edits_) {
    for (auto edit = edits_.begin(); edit != edits_.end();) edit = edits_.upper_bound(splice_around(edit->first));
    find_pasted_files();
    for (const Inclusion& inclusion : program_.transcript().inclusions) splice_inclusion(inclusion);
    for (const Piece& piece : pieces_)
      if (piece.is_pragma() && StringRef(piece.pragma).trim().starts_with("once"))
        splice(piece.token.getLocation(), end_of_line(piece.token.getLocation()), "");
  }

  std::string text_of(FileID file) {
    const StringRef source = sources_.getBufferData(file);
    const SourceLocation start = sources_.getLocForStartOfFile(file);
    std::string text = line_directive(start);
    size_t done = byte_order_mark_length(source);
    for (const auto& [begin, change] : splices_[file]) {
      text += source.slice(done, begin);
      text += change.pasted.isValid() ? text_of(change.pasted) + '\n' : change.text;
      if (change.pasted.isValid() || StringRef(change.text).contains('\n') ||
          source.slice(begin, change.end).contains('\n'))
        text += '\n' + line_directive(start.getLocWithOffset(static_cast<int>(change.end)));
      done = change.end;
    }
    return text + source.substr(done).str();
  }

 private:
  struct Splice {
    size_t end = 0;
    std::string text;
    FileID pasted;
  };

  std::string line_directive(SourceLocation location) const {
    const PresumedLoc place = sources_.getPresumedLoc(location);
    return fmt::format("#line {} {}\n", place.getLine(), string_literal(host_path(sources_, place.getFilename())));
  }

  void splice(SourceLocation begin, SourceLocation end, std::string text, FileID pasted = {}) {
    const auto [file, offset] = sources_.getDecomposedLoc(begin);
    splices_[file].emplace(offset, Splice{sources_.getFileOffset(end), std::move(text), pasted});
  }

  SourceLocation end_of_line(SourceLocation location) const {
    return location.getLocWithOffset(static_cast<int>(std::strcspn(sources_.getCharacterData(location), "\r\n")));
  }
  SourceLocation end_of_token(SourceLocation location) const {
    return location.getLocWithOffset(
        static_cast<int>(Lexer::MeasureTokenLength(location, sources_, program_.context().getLangOpts())));
  }

  /// Where the piece, or the use of a macro that made it, begins and ends in its file.
  SourceLocation begin_of(size_t piece) const { return sources_.getExpansionLoc(pieces_[piece].token.getLocation()); }
  SourceLocation end_of(size_t index) const {
    const Piece& piece = pieces_[index];
    if (piece.end.isValid() && piece.end.isFileID()) return piece.end;
    return end_of_token(
        sources_.getExpansionRange(piece.end.isValid() ? piece.end : piece.token.getLocation()).getEnd());
  }

  std::string edited(size_t index) const {
    const Piece& piece = pieces_[index];
    const auto found = edits_.find(index);
    const Edit edit = found != edits_.end() ? found->second : Edit{};
    if (edit.replacement) return edit.before + *edit.replacement + edit.after;
    return edit.before + (piece.is_pragma() ? "\n#pragma " + piece.pragma + '\n' : program_.spelling(piece)) +
           edit.after;
  }

  /// Makes the edits of the piece and of the others from the same use of a macro. Returns the last of those.
  size_t splice_around(size_t piece) {
    size_t first = piece;
    size_t last = piece;
    while (first > 0 && begin_of(first - 1) == begin_of(piece)) --first;
    while (last + 1 < pieces_.size() && begin_of(last + 1) == begin_of(piece)) ++last;
    SourceLocation end = end_of(last);
    bool is_inside = false;
    for (size_t index = first; index <= last; ++index) {
      end = std::max(end, end_of(index));
      if (const auto found = edits_.find(index); found != edits_.end()) {
        const Edit& edit = found->second;
        is_inside = is_inside || edit.replacement || (index > first && !edit.before.empty()) ||
                    (index < last && !edit.after.empty());
      }
    }
    if (is_inside) {
      std::string text;
      for (size_t index = first; index <= last; ++index) text += (index > first ? " " : "") + edited(index);
      splice(begin_of(first), end, text);
      return last;
    }
    if (edits_.contains(first) && !edits_.at(first).before.empty())
      splice(begin_of(first), begin_of(first), edits_.at(first).before);
    if (edits_.contains(last) && !edits_.at(last).after.empty()) splice(end, end, edits_.at(last).after);
    return last;
  }

  /// A header that includes a pasted one is pasted too, or the host compiler would read the original through it.
  void find_pasted_files() {
    for (const auto& [file, changes] : splices_) pasted_.insert(sources_.getFileEntryForID(file));
    for (size_t known = 0; known != pasted_.size();) {
      known = pasted_.size();
      for (const Inclusion& inclusion : program_.transcript().inclusions) {
        if (!pasted_.contains(&inclusion.file.getFileEntry())) continue;
        const FileEntry* includer = sources_.getFileEntryForID(sources_.getFileID(inclusion.hash));
        if (includer == nullptr)
          throw UserError(fmt::format("'{}' holds or includes OpenACC directives, so it cannot come from -include",
                                      inclusion.file.getName().str()),
                          "include it in the source");
        pasted_.insert(includer);
      }
    }
  }

  void splice_inclusion(const Inclusion& inclusion) {
    const CharSourceRange name = sources_.getExpansionRange(inclusion.name);
    const SourceLocation end = name.isTokenRange() ? end_of_token(name.getEnd()) : name.getEnd();
    if (pasted_.contains(&inclusion.file.getFileEntry())) {
      splice(inclusion.hash, end, "", inclusion.entered);
    } else if (inclusion.is_beside_includer) {
      // The rewritten file lies elsewhere.
      splice(name.getBegin(), end, '"' + std::filesystem::absolute(inclusion.file.getName().str()).string() + '"');
    }
  }

  const Program& program_;
  const std::map<size_t, Edit>& edits_;
  const SourceManager& sources_ = program_.sources();
  const std::vector<Piece>& pieces_ = program_.transcript().pieces;
  std::map<FileID, std::multimap<size_t, Splice>> splices_;
  std::set<const FileEntry*> pasted_;
};

std::string Editor::render() const { return Renderer(*this).text_of(program_.sources().getMainFileID()); }

}  // namespace acctune::frontend
