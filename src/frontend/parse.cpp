#include "frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>

#include "directive/print.h"
#include "frontend/clang_arguments.h"
#include "support/files.h"

namespace acctune::frontend {
namespace {

using Use = std::function<void(ASTContext&, Transcript&)>;

class FirstError : public DiagnosticConsumer {
 public:
  explicit FirstError(Transcript& transcript) : transcript_(transcript) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < DiagnosticsEngine::Error || transcript_.failure) return;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    std::string message(text);
    Position position;
    if (const SourceLocation location = diagnostic.getLocation(); location.isValid()) {
      position = position_of(diagnostic.getSourceManager(), location);
      message = explain(location).value_or(message);
    } else {
      is_about_flags = true;
    }
    transcript_.failure = std::make_exception_ptr(UserError(position, message));
  }

  bool is_about_flags = false;

 private:
  /// The user never wrote a marker, so Clang's words about one would make no sense.
  std::optional<std::string> explain(SourceLocation location) const {
    for (const Pragma& pragma : transcript_.pragmas) {
      const std::string_view name = directive::to_string(pragma.directive.kind);
      if (pragma.marker == location) return fmt::format("'{}' must stand among the statements of a function", name);
      const Token& next = transcript_.pieces[std::min(pragma.piece + 1, transcript_.pieces.size() - 1)].token;
      if (next.getLocation() == location && next.is(tok::r_brace))
        return fmt::format("'{}' must be followed by a statement", name);
    }
    return std::nullopt;
  }

  Transcript& transcript_;
};

class Consumer : public ASTConsumer {
 public:
  Consumer(Transcript& transcript, const Use& use) : transcript_(transcript), use_(use) {}

  void HandleTranslationUnit(ASTContext& context) override {
    if (transcript_.failure) return;
    try {
      use_(context, transcript_);
    } catch (const std::exception&) {
      transcript_.failure = std::current_exception();
    }
  }

 private:
  Transcript& transcript_;
  const Use& use_;
};

class Action : public ASTFrontendAction {
 public:
  Action(Transcript& transcript, const Use& use) : transcript_(transcript), use_(use) {}

 protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*unused*/) override {
    transcribe(compiler.getPreprocessor(), transcript_);
    return std::make_unique<Consumer>(transcript_, use_);
  }

 private:
  Transcript& transcript_;
  const Use& use_;
};

}  // namespace

void parse(const std::filesystem::path& source, const Options& options, const Use& use) {
  read_file(source);  // For its message, if the file cannot be read.
  const ClangArguments arguments = clang_arguments(source, options);
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), arguments.files);
  Transcript transcript;
  FirstError errors(transcript);
  tooling::ToolInvocation invocation(arguments.words, std::make_unique<Action>(transcript, use), files.get());
  invocation.setDiagnosticConsumer(&errors);
  invocation.run();
  if (transcript.failure && (errors.is_about_flags || !transcript.pragmas.empty()))
    std::rethrow_exception(transcript.failure);
}

}  // namespace acctune::frontend
