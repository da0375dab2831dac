#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "support/position.h"

namespace acctune {

enum class Severity : std::uint8_t { Note, Warning, Error };

struct Diagnostic {
  Severity severity = Severity::Error;
  Position position;
  std::string message;
  std::string advice;  ///< What to do about it; may be empty.
};

/// "file:line:column: error: message", then the source line if the file can be read, then the advice.
std::string render(const Diagnostic& diagnostic);

/// Something is wrong with the user's program, input or machine. what() is the rendered diagnostic.
class UserError : public std::runtime_error {
 public:
  explicit UserError(std::string message, std::string advice = {});
  UserError(Position position, std::string message, std::string advice = {});

  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  explicit UserError(Diagnostic diagnostic);

  Diagnostic diagnostic_;
};

/// A broken invariant: a defect in acctune, whatever the input was.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(const std::string& message) : std::logic_error("acctune: internal error: " + message) {}
};

}  // namespace acctune
