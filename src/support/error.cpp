#include "support/error.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

namespace acctune {
namespace {

std::string_view label(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

std::string quoted_source(const Position& position) {
  if (position.line <= 0) return {};
  std::ifstream file(position.file.path());
  std::string line;
  for (int number = 0; number < position.line; ++number) {
    if (!std::getline(file, line)) return {};
  }
  if (line.ends_with('\r')) line.pop_back();
  std::string text = fmt::format("\n{:5} | {}", position.line, line);
  if (position.column > 0 && static_cast<size_t>(position.column) <= line.size()) {
    std::string margin = line.substr(0, position.column - 1);
    std::ranges::replace_if(margin, [](char letter) { return letter != '\t'; }, ' ');
    text += fmt::format("\n      | {}^", margin);
  }
  return text;
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  const std::string place = to_string(diagnostic.position);
  std::string text = fmt::format("{}: {}: {}{}", place.empty() ? "acctune" : place, label(diagnostic.severity),
                                 diagnostic.message, quoted_source(diagnostic.position));
  if (!diagnostic.advice.empty()) text += "\n  " + diagnostic.advice;
  return text;
}

UserError::UserError(std::string message, std::string advice)
    : UserError(Position{}, std::move(message), std::move(advice)) {}

UserError::UserError(Position position, std::string message, std::string advice)
    : UserError(Diagnostic{Severity::Error, position, std::move(message), std::move(advice)}) {}

UserError::UserError(Diagnostic diagnostic)
    : std::runtime_error(render(diagnostic)), diagnostic_(std::move(diagnostic)) {}

}  // namespace acctune
