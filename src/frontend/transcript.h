// What the preprocessor saw: the tokens, the includes, the macros and the directives.
//
// Clang's own OpenACC support is off. In place of each directive the parser gets a marker that holds the directive's
// expressions, so that Clang types them in their scope, in templates and lambdas too:
//   if (((void)(a), (void)(n), 0)) {} else STATEMENT          with {} as the statement of a standalone directive
//   _Static_assert(sizeof(((void)(a), (void)(n), 0)), "");     for declare, which may stand outside functions
// A routine directive leaves no marker.
#pragma once

#include <exception>

#include "directive/directive.h"
#include "frontend/clang.h"
#include "support/error.h"

namespace clang {
class Preprocessor;
}

namespace acctune::frontend {

/// A token that reached the parser, or a whole pragma.
struct Piece {
  Token token;
  std::string pragma;  ///< What follows the word `pragma`.
  SourceLocation end;  ///< Set for OpenACC pragmas only.

  bool is_pragma() const { return token.is(tok::unknown); }
};

struct Pragma {
  int number = 0;
  directive::Directive directive;
  size_t piece = 0;
  SourceLocation location;
  SourceLocation marker;         ///< Of the marker's first token.
  bool is_spelt_out = false;     ///< No macro makes it or any of its clauses.
  std::vector<size_t> operands;  ///< The offsets of the texts that the marker holds, in order.
};

struct Inclusion {
  SourceLocation hash;
  CharSourceRange name;
  FileEntryRef file;
  bool is_beside_includer = false;  ///< A quoted name that was found in the includer's folder.
  FileID entered;                   ///< Invalid if an include guard kept it out.
};

/// The definition of a macro outside the system's headers.
struct Macro {
  std::string name;
  SourceLocation location;
  size_t piece = 0;  ///< The next one.
  std::vector<Token> body;
};

/// The use of a macro outside the system's headers.
struct Expansion {
  StringRef name;
  SourceLocation location;     ///< In a file.
  std::vector<Token> dropped;  ///< Of the arguments that it makes no use of, as `assert` does under NDEBUG.
};

struct Transcript {
  std::vector<Piece> pieces;
  std::deque<Pragma> pragmas;
  std::vector<Inclusion> inclusions;
  std::vector<Macro> macros;
  std::vector<Expansion> expansions;
  std::vector<SourceRange> skipped;  ///< By conditionals outside the system's headers, with their first and last lines.
  std::vector<Diagnostic> warnings;
  std::exception_ptr failure;  ///< The first error. Exceptions must not pass through Clang.
};

/// Makes the preprocessor fill `transcript` and replace directives by markers.
void transcribe(Preprocessor& preprocessor, Transcript& transcript);

/// Where the text at `location` stands in a file; for text that a macro made, where the macro was used.
Position position_of(const SourceManager& sources, SourceLocation location);

/// A file's path as the host compiler spells it.
std::string host_path(const SourceManager& sources, StringRef path);

}  // namespace acctune::frontend
