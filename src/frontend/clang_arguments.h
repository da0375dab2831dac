// The command line that makes Clang see what the host compiler sees.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/frontend.h"

namespace acctune::frontend {

struct ClangArguments {
  std::vector<std::string> words;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
};

ClangArguments clang_arguments(const std::filesystem::path& source, const Options& options);

}  // namespace acctune::frontend
