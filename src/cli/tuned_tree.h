// The user's files as they would be with the patch applied, for any compiler to build.
#pragma once

#include "cli/build.h"
#include "cli/mirror.h"
#include "cli/words.h"
#include "report/write_back.h"

namespace acctune::cli {

/// Each copy lies among the neighbours of its original, and each folder for headers keeps its place in the search. So a
/// compiler finds the headers that it found before, the tuned ones in place of theirs, with no flag that it may lack.
class TunedTree {
 public:
  explicit TunedTree(const std::filesystem::path& folder) : mirror_(folder) {}

  /// Writes the files over those of the last call, and says how to build the program from them.
  Sources write(const report::Rewrite& rewrite, const Sources& original);

  /// A compiler's arguments, with the counterparts of the files that were written and of the folders for headers.
  Words redirect(const Words& arguments);

 private:
  std::string redirect_folder(const std::filesystem::path& folder);
  bool holds_written_file(const std::filesystem::path& folder) const;
  Words flags_from_environment();
  void follow_includes();

  Mirror mirror_;
  std::set<std::filesystem::path> written_;  ///< Canonical.
  std::set<std::filesystem::path> header_folders_;
  std::set<std::filesystem::path> sources_;
  bool has_followed_includes_ = false;
};

}  // namespace acctune::cli
