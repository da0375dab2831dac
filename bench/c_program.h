#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "cli/build.h"
#include "support/files.h"
#include "support/process.h"

namespace acctune {

/// Builds `text` in `folder` as `acctune cc` would, and gives the path of what it built.
inline std::filesystem::path build_c_program(const TemporaryFolder& folder, std::string_view text,
                                             std::vector<std::string> flags = {}) {
  write_file(folder.path() / "source.c", text);
  cli::build_program({{folder.path() / "source.c"}, std::move(flags)}, folder.path() / "built");
  return folder.path() / "built";
}

/// Calls `measure` with what the program prints in each iteration. A run before them fills the kernel cache.
inline void for_each_run(benchmark::State& state, const Command& program,
                         const std::function<void(const std::string&)>& measure) {
  run(program);
  while (state.KeepRunning()) {
    const Outcome outcome = run(program);
    if (!outcome.succeeded()) {
      state.SkipWithError(outcome.errors.c_str());
      return;
    }
    measure(outcome.output);
  }
}

}  // namespace acctune
