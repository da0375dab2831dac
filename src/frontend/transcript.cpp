#include "frontend/transcript.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include "directive/parse.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;
using directive::Kind;
using directive::Text;

/// A directive's words after macro expansion.
struct Line {
  std::string text;
  std::map<size_t, SourceLocation> locations;  ///< By offset.

  SourceLocation location_at(size_t offset) const { return std::prev(locations.upper_bound(offset))->second; }
};

bool takes_names(ClauseKind kind) {
  return kind == ClauseKind::Default || kind == ClauseKind::DeviceType || kind == ClauseKind::Bind;
}

void add_expressions(const directive::Variable& variable, std::vector<const Text*>& texts) {
  texts.push_back(&variable.base);
  for (const directive::Subscript& subscript : variable.subscripts) {
    if (subscript.lower) texts.push_back(&*subscript.lower);
    if (subscript.upper) texts.push_back(&*subscript.upper);
  }
}

std::vector<const Text*> expressions_of(const directive::Directive& directive) {
  std::vector<const Text*> texts;
  for (const directive::Clause& clause : directive.clauses) {
    if (takes_names(clause.kind)) continue;
    for (const directive::Argument& argument : clause.arguments)
      if (argument.value.text != "*") texts.push_back(&argument.value);
    for (const directive::Variable& variable : clause.variables) add_expressions(variable, texts);
  }
  return texts;
}

class DirectiveHandler : public PragmaHandler {
 public:
  DirectiveHandler(Preprocessor& preprocessor, Transcript& transcript)
      : PragmaHandler("acc"), preprocessor_(preprocessor), transcript_(transcript) {}

  void HandlePragma(Preprocessor& /*unused*/, PragmaIntroducer introducer, Token& first) override {
    const size_t piece = transcript_.pieces.size() - 1;
    const Line line = read_line(first, transcript_.pieces[piece].end);
    Pragma& pragma = transcript_.pragmas.emplace_back();
    pragma.number = static_cast<int>(transcript_.pragmas.size()) - 1;
    pragma.piece = piece;
    pragma.location = introducer.Loc;
    try {
      parse(line, pragma);
      pragma.is_spelt_out = pragma.is_spelt_out && introducer.Kind == PIK_HashPragma;
      if (pragma.directive.kind != Kind::Routine) inject_marker(line, pragma);
    } catch (const std::exception&) {
      if (!transcript_.failure) transcript_.failure = std::current_exception();
    }
  }

 private:
  Line read_line(const Token& first, SourceLocation& end) {
    Line line{.locations = {{0, first.getLocation()}}};
    Token token;
    bool after_macro = false;
    for (preprocessor_.Lex(token); token.isNot(tok::eod); preprocessor_.Lex(token)) {
      const bool from_macro =
          !preprocessor_.getSourceManager().isWrittenInSameFile(first.getLocation(), token.getLocation());
      const bool may_join = (from_macro || after_macro) && !line.text.empty() &&
                            StringRef("+-&").contains(line.text.back()) && !token.isLiteral();
      if (!line.text.empty() && (token.hasLeadingSpace() || may_join)) line.text += ' ';
      line.locations[line.text.size()] = token.getLocation();
      line.text += preprocessor_.getSpelling(token);
      after_macro = from_macro;
    }
    end = token.getLocation();
    return line;
  }

  void parse(const Line& line, Pragma& pragma) {
    const auto locate = [&](size_t offset) {
      return position_of(preprocessor_.getSourceManager(), line.location_at(offset));
    };
    const directive::Directive written =
        directive::parse(line.text, directive::Dialect::C, locate, transcript_.warnings);
    const auto in_file = [&](const Text& text) { return line.location_at(text.offset).isFileID(); };
    pragma.is_spelt_out =
        in_file(written.name) && std::ranges::all_of(written.clauses, in_file, &directive::Clause::whole);
    pragma.directive = directive::for_device(written, "nvidia");
  }

  void inject_marker(const Line& line, Pragma& pragma) {
    const bool is_declare = pragma.directive.kind == Kind::Declare;
    std::vector<Token> tokens;
    lex(is_declare ? "_Static_assert(sizeof((" : "if ((", pragma.location, tokens);
    for (const Text* text : expressions_of(pragma.directive)) {
      pragma.operands.push_back(text->offset);
      lex("(void)(" + text->text + "),", line.location_at(text->offset), tokens);
    }
    lex(is_declare ? "0)), \"\");" : "0)) {} else", pragma.location, tokens);
    if (!is_declare && !directive::has_statement(pragma.directive.kind)) lex("{}", pragma.location, tokens);
    pragma.marker = tokens.front().getLocation();

    const MutableArrayRef<Token> kept = ArrayRef(tokens).copy(preprocessor_.getPreprocessorAllocator());
    preprocessor_.EnterTokenStream(kept, /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  /// Appends the tokens of `text`, as if a macro at `place` had made them.
  void lex(const std::string& text, SourceLocation place, std::vector<Token>& tokens) {
    SourceManager& sources = preprocessor_.getSourceManager();
    Token token;
    token.startToken();
    preprocessor_.CreateString(text, token);
    const char* start = sources.getCharacterData(token.getLocation());
    Lexer lexer(token.getLocation(), preprocessor_.getLangOpts(), start, start, start + text.size());
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
      if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
      token.setLocation(sources.createExpansionLoc(token.getLocation(), place, place, token.getLength()));
      tokens.push_back(token);
    }
  }

  Preprocessor& preprocessor_;
  Transcript& transcript_;
};

class Listener : public PPCallbacks {
 public:
  Listener(Preprocessor& preprocessor, Transcript& transcript) : preprocessor_(preprocessor), transcript_(transcript) {}

  void FileChanged(SourceLocation location, FileChangeReason reason, SrcMgr::CharacteristicKind /*unused*/,
                   FileID /*unused*/) override {
    if (!has_handler_) replace_handlers();
    const SourceManager& sources = preprocessor_.getSourceManager();
    if (reason != EnterFile || transcript_.inclusions.empty()) return;
    Inclusion& last = transcript_.inclusions.back();
    const FileID file = sources.getFileID(location);
    if (last.entered.isInvalid() && sources.getFileEntryRefForID(file) == last.file) last.entered = file;
  }

  void InclusionDirective(SourceLocation hash, const Token& /*unused*/, StringRef name, bool is_angled,
                          CharSourceRange name_range, OptionalFileEntryRef file, StringRef /*unused*/,
                          StringRef /*unused*/, const Module* /*unused*/, bool /*unused*/,
                          SrcMgr::CharacteristicKind /*unused*/) override {
    if (!file) return;
    SmallString<128> beside = llvm::sys::path::parent_path(preprocessor_.getSourceManager().getFilename(hash));
    llvm::sys::path::append(beside, name);
    const bool is_beside = !is_angled && preprocessor_.getFileManager().getOptionalFileRef(beside) == *file;
    transcript_.inclusions.push_back({hash, name_range, *file, is_beside, {}});
  }

  void PragmaDirective(SourceLocation location, PragmaIntroducerKind /*unused*/) override {
    Piece& piece = transcript_.pieces.emplace_back();
    piece.token.startToken();
    piece.token.setLocation(location);
    // A pragma is always read by a Lexer, and the class has no virtual functions to test that with.
    if (const auto* lexer = static_cast<const Lexer*>(preprocessor_.getCurrentLexer())) {
      const char* text = lexer->getBufferLocation();
      piece.pragma.assign(text, std::strcspn(text, "\r\n"));
    }
  }

  void MacroDefined(const Token& name, const MacroDirective* definition) override {
    if (!is_users(name.getLocation())) return;
    transcript_.macros.push_back({name.getIdentifierInfo()->getName().str(), name.getLocation(),
                                  transcript_.pieces.size(), definition->getMacroInfo()->tokens().vec()});
  }

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange /*unused*/,
                    const MacroArgs* arguments) override {
    const SourceLocation location = preprocessor_.getSourceManager().getExpansionLoc(name.getLocation());
    if (!is_users(location)) return;
    Expansion& expansion = transcript_.expansions.emplace_back(name.getIdentifierInfo()->getName(), location);
    const MacroInfo& macro = *definition.getMacroInfo();
    const unsigned count = arguments != nullptr ? std::min(arguments->getNumMacroArguments(), macro.getNumParams()) : 0;
    for (unsigned index = 0; index < count; ++index) {
      if (std::ranges::count(macro.tokens(), macro.params()[index], &Token::getIdentifierInfo) > 0) continue;
      const Token* first = arguments->getUnexpArgument(index);
      expansion.dropped.insert(expansion.dropped.end(), first, first + MacroArgs::getArgLength(first));
    }
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation /*unused*/) override {
    if (is_users(range.getBegin())) transcript_.skipped.push_back(range);
  }

 private:
  bool is_users(SourceLocation location) const {
    const SourceManager& sources = preprocessor_.getSourceManager();
    return !sources.isInSystemHeader(location) && sources.getFileEntryRefForID(sources.getFileID(location));
  }

  /// The parser installs its handlers before the first file is entered, and removes them by name at its end.
  void replace_handlers() {
    has_handler_ = true;
    const auto replace = [&](StringRef space, PragmaHandler& handler) {
      preprocessor_.RemovePragmaHandler(space, &handler);
      preprocessor_.AddPragmaHandler(space, &handler);
    };
    replace("", handler_);
    // Clang would insist that a loop follows these at once, where a marker may stand.
    replace("", loop_hints_.emplace_back("unroll"));
    replace("GCC", loop_hints_.emplace_back("unroll"));
  }

  Preprocessor& preprocessor_;
  Transcript& transcript_;
  DirectiveHandler handler_{preprocessor_, transcript_};
  std::deque<EmptyPragmaHandler> loop_hints_;
  bool has_handler_ = false;
};

}  // namespace

void transcribe(Preprocessor& preprocessor, Transcript& transcript) {
  preprocessor.addPPCallbacks(std::make_unique<Listener>(preprocessor, transcript));
  preprocessor.setTokenWatcher([&transcript](const Token& token) {
    if (!token.isAnnotation() && token.isNot(tok::eof)) transcript.pieces.push_back({.token = token});
  });
}

std::string host_path(const SourceManager& sources, StringRef path) {
  const StringRef main_path = sources.getFileEntryRefForID(sources.getMainFileID())->getName();
  if (!main_path.contains('/')) path.consume_front("./");
  return path.str();
}

Position position_of(const SourceManager& sources, SourceLocation location) {
  const PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location), /*UseLineDirectives=*/false);
  if (place.isInvalid()) return {};
  return {FileName(host_path(sources, place.getFilename())), static_cast<int>(place.getLine()),
          static_cast<int>(place.getColumn())};
}

}  // namespace acctune::frontend
