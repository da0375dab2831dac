#include "report/write_back.h"

#include <algorithm>
#include <list>
#include <map>

#include <fmt/core.h>

#include "report/fortran_statement_text.h"
#include "report/paths.h"
#include "report/replacements.h"
#include "report/statement_text.h"
#include "support/files.h"
#include "support/hash.h"

namespace acctune::report {
namespace {

namespace fs = std::filesystem;

std::string read_unchanged(const ir::SourceFile& file) {
  std::string bytes = read_file(file.absolute_path);
  if (content_hash(bytes) != file.hash) {
    throw UserError(fmt::format("{} has changed since it was compiled", file.absolute_path),
                    "build and tune the program again");
  }
  return bytes;
}

/// Gathers the replacements of all edits, file by file.
class Rewriter {
 public:
  explicit Rewriter(std::span<const ir::SourceFile> files) {
    std::map<fs::path, size_t> known;
    for (const ir::SourceFile& file : files) {
      const auto [entry, is_new] = known.emplace(fs::weakly_canonical(file.absolute_path), rewrite_.files.size());
      if (is_new) rewrite_.files.push_back({.source = file, .before = read_unchanged(file)});
      // Files compiled in different folders may share a spelling, and then a position does not tell them apart.
      auto& index = by_spelling_.emplace(file.path, entry->second).first->second;
      if (index != entry->second) index.reset();
    }
    for (const RewrittenFile& file : rewrite_.files) drafts_.push_back({.text = SourceText(file.before, file.source)});
  }

  void apply(const ir::DirectiveEdits& edits) {
    try {
      const auto text_at = [&](const Position& position) -> const SourceText& { return draft(position).text; };
      const std::vector<Replacement> replacements = replacements_for(edits, text_at);
      for (const Replacement& replacement : replacements) check_agreement(replacement);
      for (const Replacement& replacement : replacements) {
        draft(replacement.position).replacements.emplace(replacement.begin, replacement);
      }
    } catch (const UserError& obstacle) {
      rewrite_.notes.push_back({Severity::Note, obstacle.diagnostic().position,
                                obstacle.diagnostic().message + "; its region is tuned through the database only"});
    }
  }

  /// After all other edits.
  void place(std::span<const ir::StatementEdit> edits) {
    std::vector<Draft> unplaced = drafts_;
    try {
      for (const ir::StatementEdit& edit : edits) {
        draft(edit.begin).statements.push_back(edit);
        if (!edit.clause.empty() || !edit.narrowed.empty()) add_clause(edit);
      }
      for (size_t index = 0; index < drafts_.size(); ++index)
        insertions_in(rewrite_.files[index].before, drafts_[index]);  // It may refuse.
    } catch (const UserError& obstacle) {
      drafts_ = std::move(unplaced);
      rewrite_.notes.push_back({Severity::Note, obstacle.diagnostic().position,
                                obstacle.diagnostic().message + "; data is placed through the database only"});
    }
  }

  Rewrite finish() && {
    for (size_t index = 0; index < drafts_.size(); ++index) {
      RewrittenFile& file = rewrite_.files[index];
      size_t done = 0;
      std::multimap<size_t, Replacement> changes;
      for (Insertion& insertion : insertions_in(file.before, drafts_[index]))
        changes.emplace(
            insertion.offset,
            Replacement{{}, insertion.offset, insertion.offset + insertion.replaced, std::move(insertion.text)});
      changes.merge(drafts_[index].replacements);
      for (const auto& [begin, replacement] : changes) {
        file.after.append(file.before, done, begin - done).append(replacement.text);
        done = replacement.end;
      }
      file.after.append(file.before, done);
    }
    return std::move(rewrite_);
  }

 private:
  struct Draft {
    SourceText text;
    std::map<size_t, Replacement> replacements;
    std::vector<ir::StatementEdit> statements;
  };

  static std::vector<Insertion> insertions_in(std::string_view bytes, const Draft& file) {
    return file.text.fortran_layout() ? fortran_insertions_for(file.text, file.statements)
                                      : insertions_for(bytes, file.statements);
  }

  void add_clause(const ir::StatementEdit& edit) {
    Draft& file = draft(edit.begin);
    const std::optional<Pragma> pragma = file.text.pragma_at(edit.begin.line);
    if (!pragma && edit.clause.empty()) return;
    if (!pragma) throw UserError(edit.begin, "this directive comes from a macro or _Pragma");
    const std::string written = pragma->with_body(pragma->body);
    Replacement& replacement =
        file.replacements.try_emplace(pragma->begin, edit.begin, pragma->begin, pragma->end(), written).first->second;
    replacement.text = with_clause(SourceText(replacement.text, file.text.fortran_layout()), edit);
  }

  Draft& draft(const Position& position) {
    const auto found = by_spelling_.find(position.file.path());
    if (found == by_spelling_.end()) throw UserError(position, "this is none of the program's source files");
    if (!found->second) throw UserError(position, "several source files were compiled under this name");
    return drafts_[*found->second];
  }

  void check_agreement(const Replacement& replacement) {
    const auto& accepted = draft(replacement.position).replacements;
    const auto earlier = accepted.find(replacement.begin);
    if (earlier != accepted.end() && earlier->second.text != replacement.text) {
      throw UserError(replacement.position, "another kernel needs different clauses on this directive");
    }
  }

  Rewrite rewrite_;
  std::vector<Draft> drafts_;
  std::map<std::string, std::optional<size_t>> by_spelling_;
};

std::vector<fs::path> originals_of(const Rewrite& rewrite) {
  std::vector<fs::path> originals;
  originals.reserve(rewrite.files.size());
  for (const RewrittenFile& file : rewrite.files) originals.emplace_back(file.source.absolute_path);
  return originals;
}

}  // namespace

Rewrite rewrite_sources(std::span<const ir::SourceFile> files, std::span<const ir::DirectiveEdits> edits,
                        std::span<const ir::StatementEdit> placement) {
  Rewriter rewriter(files);
  for (const ir::DirectiveEdits& edit : edits) rewriter.apply(edit);
  rewriter.place(placement);
  return std::move(rewriter).finish();
}

std::vector<fs::path> places_of_copies(const Rewrite& rewrite, const fs::path& folder) {
  const std::vector<fs::path> originals = originals_of(rewrite);
  std::vector<fs::path> copies = names_of_copies(originals);
  for (fs::path& copy : copies) {
    copy = folder / copy;
    std::error_code absent;
    if (std::ranges::any_of(originals, [&](const fs::path& file) { return fs::equivalent(file, copy, absent); })) {
      throw UserError(fmt::format("the tuned copy would overwrite the source {}", copy.string()),
                      "choose another folder with --out");
    }
  }
  return copies;
}

std::vector<fs::path> write_copies(const Rewrite& rewrite, const fs::path& folder) {
  std::vector<fs::path> copies = places_of_copies(rewrite, folder);
  for (size_t index = 0; index < copies.size(); ++index) {
    std::error_code reported_by_write;
    fs::create_directories(copies[index].parent_path(), reported_by_write);
    write_file(copies[index], rewrite.files[index].after);
  }
  return copies;
}

void write_in_place(const Rewrite& rewrite) {
  for (const RewrittenFile& file : rewrite.files) read_unchanged(file.source);
  remove_abandoned_drafts(originals_of(rewrite));
  // A placement that spans files is right only as a whole.
  std::list<FileDraft> drafts;
  for (const RewrittenFile& file : rewrite.files) {
    if (file.after != file.before) drafts.emplace_back(file.source.absolute_path, file.after);
  }
  for (FileDraft& draft : drafts) draft.commit();
}

}  // namespace acctune::report
