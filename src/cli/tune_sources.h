// The user's sources during a tuning run: built as they are, rewritten, and built again.
#pragma once

#include <optional>

#include "cli/build.h"
#include "cli/tuned_tree.h"
#include "report/write_back.h"
#include "support/files.h"

namespace acctune::cli {

class TunedSources {
 public:
  /// `sources` has no files if the program was built elsewhere.
  explicit TunedSources(Sources sources) : sources_(std::move(sources)) {}

  bool can_build() const { return !sources_.files.empty(); }
  std::filesystem::path build_original() const;

  /// Takes the files that the program's IR names. Returns why they cannot be rewritten, if they cannot.
  std::optional<std::string> meet(std::vector<ir::SourceFile> files);
  /// The same again, for those it has. Files that cannot be rewritten are all given up.
  std::optional<std::string> check();

  report::Rewrite rewrite(std::span<const ir::DirectiveEdits> edits,
                          std::span<const ir::StatementEdit> placement) const;
  const Sources& original() const { return sources_; }
  /// Writes the copies, and says how to build the program from them.
  Sources write_rewritten(const report::Rewrite& rewritten) { return tree_.write(rewritten, sources_); }
  /// Further arguments for a compiler, so that they too lead to the copies that were written.
  Words redirect(const Words& arguments) { return tree_.redirect(arguments); }
  std::filesystem::path build_rewritten(std::span<const ir::DirectiveEdits> edits,
                                        std::span<const ir::StatementEdit> placement);

 private:
  std::filesystem::path build(const Sources& sources, const std::string& folder, bool quiet) const;

  Sources sources_;
  std::vector<ir::SourceFile> files_;
  TemporaryFolder scratch_{"acctune-build"};
  TunedTree tree_{scratch_.path() / "sources"};
  int builds_ = 0;
};

}  // namespace acctune::cli
