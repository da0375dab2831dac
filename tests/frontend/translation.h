// Translates a source that a test spells out.
#pragma once

#include <gmock/gmock.h>

#include "common/workspace.h"
#include "frontend/frontend.h"
#include "ir/print.h"

namespace acctune::test {

inline frontend::Translation translate(std::string_view source, ir::Language language = ir::Language::C) {
  const bool is_c = language == ir::Language::C;
  const Workspace workspace;
  const std::string name = is_c ? "main.c" : "main.cpp";
  workspace.write(name, source);
  const std::filesystem::path prefix = std::filesystem::path(ACCTUNE_PROGRAM).parent_path().parent_path();
  return frontend::translate(workspace.path(name), {.language = language,
                                                    .host_compiler = is_c ? "gcc" : "g++",
                                                    .resource_folder = prefix / "lib/acctune/clang",
                                                    .include_folder = in_repository("include")});
}

inline std::string ir_of(std::string_view source, ir::Language language = ir::Language::C) {
  return ir::to_string(translate(source, language).module);
}

/// "line: message" for each.
inline std::vector<std::string> summaries(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> texts;
  texts.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics)
    texts.push_back(fmt::format("{}: {}", diagnostic.position.line, diagnostic.message));
  return texts;
}

/// "line: message", or a word that there was no error.
inline std::string error_of(std::string_view source, ir::Language language = ir::Language::C) {
  try {
    translate(source, language);
  } catch (const UserError& error) {
    return summaries({error.diagnostic()})[0];
  }
  return "no error";
}

}  // namespace acctune::test
