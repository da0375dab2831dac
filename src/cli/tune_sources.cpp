#include "cli/tune_sources.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/compile_commands.h"
#include "support/hash.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& left, const fs::path& right) {
  std::error_code absent;
  return fs::equivalent(left, right, absent);
}

/// With Ninja, CMake preprocesses each Fortran source into such a file, whose line markers name the user's own.
bool is_cmake_intermediate(const fs::path& file) {
  return file.stem().string().ends_with("-pp") && std::ranges::count(file, "CMakeFiles") > 0;
}

}  // namespace

fs::path TunedSources::build(const Sources& sources, const std::string& folder, bool quiet) const {
  fs::create_directories(scratch_.path() / folder);
  fs::path program = scratch_.path() / folder / sources_.files.front().stem();
  sources.own_flags.empty() ? build_program(sources, program, quiet) : build_project(sources, program, quiet);
  return program;
}

fs::path TunedSources::build_original() const { return build(sources_, "original", false); }

std::optional<std::string> TunedSources::meet(std::vector<ir::SourceFile> files) {
  files_ = std::move(files);
  // A source with no directives has no IR, but belongs in a copy of the program.
  for (const Input& input : can_build() ? arguments_for(sources_).inputs : std::vector<Input>()) {
    const auto is_it = [&](const ir::SourceFile& file) { return is_same_file(file.absolute_path, input.path); };
    if (!input.language || std::ranges::any_of(files_, is_it)) continue;
    files_.push_back({input.path, fs::absolute(input.path).lexically_normal(), content_hash(read_file(input.path))});
  }
  return check();
}

std::optional<std::string> TunedSources::check() {
  try {
    rewrite({}, {});
    return std::nullopt;
  } catch (const UserError& error) {
    files_.clear();
    return error.diagnostic().message;
  }
}

report::Rewrite TunedSources::rewrite(std::span<const ir::DirectiveEdits> edits,
                                      std::span<const ir::StatementEdit> placement) const {
  if (files_.empty()) return {};
  report::Rewrite rewritten = report::rewrite_sources(files_, edits, placement);
  std::erase_if(rewritten.files, [](const report::RewrittenFile& file) {
    return file.after == file.before && is_cmake_intermediate(file.source.absolute_path);
  });
  return rewritten;
}

fs::path TunedSources::build_rewritten(std::span<const ir::DirectiveEdits> edits,
                                       std::span<const ir::StatementEdit> placement) {
  const Sources sources = write_rewritten(rewrite(edits, placement));
  return build(sources, fmt::format("rewritten-{}", ++builds_), true);
}

}  // namespace acctune::cli
