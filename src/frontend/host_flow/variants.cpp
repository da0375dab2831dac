#include "frontend/host_flow/variants.h"

#include <clang/Lex/Lexer.h>

namespace acctune::frontend {
namespace {

using Words = std::set<StringRef>;
using Tokens = std::span<const Token>;

/// Empty unless the token is a name or a keyword.
StringRef word_of(const Token& token) {
  if (token.is(tok::raw_identifier)) return token.getRawIdentifier();
  return token.getIdentifierInfo() != nullptr ? token.getIdentifierInfo()->getName() : StringRef();
}

/// Whether the first token is only compared with null or asked for its size, which touches no elements.
bool is_only_tested(Tokens tokens) {
  if (tokens.size() < 3) return false;
  const StringRef word = word_of(tokens[2]);
  if (tokens[1].is(tok::period)) return word == "size" || word == "empty";
  return tokens[1].isOneOf(tok::equalequal, tok::exclaimequal) && (word == "NULL" || word == "nullptr");
}

void add_words(Tokens tokens, Words& words) {
  for (size_t index = 0; index < tokens.size(); ++index) {
    const bool is_read = index > 0 && tokens[index - 1].is(tok::star);
    if (!word_of(tokens[index]).empty() && (is_read || !is_only_tested(tokens.subspan(index))))
      words.insert(word_of(tokens[index]));
  }
}

/// Whether it is the same in every build with OpenACC, as those of `#if 0` and `#ifdef _OPENACC` are.
bool is_fixed(Tokens condition) {
  return std::ranges::all_of(condition, [](const Token& token) {
    return llvm::is_contained({"", "defined", "_OPENACC", "__cplusplus"}, word_of(token));
  });
}

bool has_member(const CXXRecordDecl* record, const IdentifierInfo& name) {
  return record != nullptr && record->hasDefinition() &&
         (!record->lookup(&name).empty() || std::ranges::any_of(record->bases(), [&](const CXXBaseSpecifier& base) {
           return has_member(base.getType()->getAsCXXRecordDecl(), name);
         }));
}

struct Passage {
  SourceRange range;
  bool is_compiled = false;
  bool is_fixed = false;
  std::vector<Token> tokens;  ///< Of one that another build may compile.
};

/// Finds the branches of one file's conditionals. Those that lie in a skipped branch are a part of it.
class BranchFinder {
 public:
  BranchFinder(const Program& program, FileID file) : program_(program) {
    const SourceManager& sources = program.sources();
    Lexer lexer(file, sources.getBufferOrFake(file), sources, program.context().getLangOpts());
    Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof);) {
      std::vector<Token> line{token};
      for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine();
           lexer.LexFromRawLexer(token))
        line.push_back(token);
      add_line(line, token.getLocation());
    }
  }

  std::vector<Passage> branches;

 private:
  struct Open {
    Passage branch;
    bool is_settled = false;  ///< Every build with OpenACC takes this branch or an earlier one.
  };

  void add_line(Tokens line, SourceLocation next) {
    const StringRef name = line.size() > 1 && line[0].is(tok::hash) ? word_of(line[1]) : "";
    const bool opens = name.starts_with("if");
    const bool continues = name == "else" || name.starts_with("elif");
    const bool is_skipped = !open_.empty() && !open_.back().branch.is_compiled;
    if (is_skipped && (nested_ > 0 || (!continues && name != "endif"))) {
      nested_ += static_cast<int>(opens) - static_cast<int>(name == "endif");
      Passage& branch = open_.back().branch;
      if (!branch.is_fixed) branch.tokens.insert(branch.tokens.end(), line.begin(), line.end());
    } else if (opens) {
      open(line, next, {.branch = {.is_fixed = true}});
    } else if (!open_.empty() && (continues || name == "endif")) {
      const Open last = std::move(open_.back());
      open_.pop_back();
      branches.emplace_back(last.branch).range.setEnd(line[0].getLocation());
      if (continues) open(line, next, last);
    }
  }

  void open(Tokens line, SourceLocation next, const Open& previous) {
    const bool is_compiled = std::ranges::none_of(program_.transcript().skipped, [&](SourceRange range) {
      return range.getBegin() < next && next < range.getEnd();
    });
    const bool is_alike = previous.is_settled || (previous.branch.is_fixed && is_fixed(line.subspan(2)));
    open_.push_back({{line[0].getLocation(), is_compiled, is_alike}, previous.is_settled || (is_alike && is_compiled)});
  }

  const Program& program_;
  std::vector<Open> open_;
  int nested_ = 0;
};

class Variants {
 public:
  Variants(FlowBuilder& flow, std::span<const FunctionDecl* const> functions) : flow_(flow), functions_(functions) {
    const Transcript& transcript = program_.transcript();
    std::set<FileID> files{sources_.getMainFileID()};
    for (const Inclusion& inclusion : transcript.inclusions) {
      if (inclusion.entered.isValid() && !sources_.isInSystemHeader(sources_.getLocForStartOfFile(inclusion.entered)))
        files.insert(inclusion.entered);
    }
    for (const FileID file : files) passages_[file] = BranchFinder(program_, file).branches;
    for (const auto& [file, branches] : passages_)
      for (const Passage& branch : branches) add_definitions(branch.tokens);
    for (const Expansion& expansion : transcript.expansions) add_expansion(expansion);
    for (const Macro& macro : transcript.macros) add_words(macro.body, meanings_[macro.name]);
    for (const FunctionDecl* function : functions)
      if (function->getIdentifier() != nullptr) bodies_.emplace(function->getName(), function->getBody());
    for (size_t id = 0; id < flow.summary.variables.size(); ++id) {
      const host::Variable& variable = flow.summary.variables[id];
      if (variable.storage != host::Storage::Automatic) globals_.emplace(variable.name, static_cast<int>(id));
    }
  }

  void add_to(size_t index) {
    const SourceRange body = sources_.getExpansionRange(functions_[index]->getBody()->getSourceRange()).getAsRange();
    const auto is_inside = [&](SourceLocation place) { return body.getBegin() < place && place < body.getEnd(); };
    for (const Passage& passage : passages_[sources_.getFileID(body.getBegin())]) {
      if (!is_inside(passage.range.getBegin()) && !is_inside(passage.range.getEnd())) continue;
      Words words;
      add_words(passage.tokens, words);
      const bool jumps = std::ranges::any_of(
          words, [](StringRef word) { return llvm::is_contained({"return", "goto", "break", "continue"}, word); });
      flow_.summary.functions[index].variants.push_back({program_.position(passage.range.getBegin()),
                                                         program_.position(passage.range.getEnd()), passage.is_compiled,
                                                         passage.is_fixed, variables_named(index, words), jumps});
    }
  }

 private:
  /// Notes the macros and functions that skipped text defines.
  void add_definitions(Tokens tokens) {
    StringRef function;
    int parentheses = 0;
    int braces = 0;
    for (size_t index = 1; index < tokens.size(); ++index) {
      const Token& token = tokens[index];
      if (tokens[index - 1].is(tok::hash) && word_of(token) == "define" && index + 1 < tokens.size()) {
        const StringRef name = word_of(tokens[++index]);
        std::vector<Token>& body = other_macros_[name];
        while (index + 1 < tokens.size() && !tokens[index + 1].isAtStartOfLine()) body.push_back(tokens[++index]);
        add_words(body, meanings_[name]);
        continue;
      }
      if (token.is(tok::l_paren) && parentheses == 0 && braces == 0) function = word_of(tokens[index - 1]);
      parentheses += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
      braces += static_cast<int>(token.is(tok::l_brace)) - static_cast<int>(token.is(tok::r_brace));
      if (braces > 0 && !word_of(token).empty()) other_functions_[function].insert(word_of(token));
    }
  }

  /// Another definition of the macro may use what this one drops, and may name variables of its own.
  void add_expansion(const Expansion& expansion) {
    std::vector<Token> tokens = expansion.dropped;
    if (const auto other = other_macros_.find(expansion.name); other != other_macros_.end())
      tokens.insert(tokens.end(), other->second.begin(), other->second.end());
    if (std::ranges::any_of(tokens, [](const Token& token) { return !word_of(token).empty(); }))
      passages_[sources_.getFileID(expansion.location)].push_back({.range = expansion.location, .tokens = tokens});
  }

  /// Adds the word and what it stands for: to `own` if that is looked up where the word stands, and else to `far`.
  void follow(StringRef word, Words& own, Words& far) const {
    if (!own.insert(word).second) return;
    if (const auto macro = meanings_.find(word); macro != meanings_.end())
      for (const StringRef part : macro->second) follow(part, own, far);
    const bool is_keyword = program_.context().Idents.get(word).getTokenID() != tok::identifier;
    if (const auto function = other_functions_.find(word); function != other_functions_.end() && !is_keyword)
      for (const StringRef part : function->second) follow(part, far, far);
    for (auto [body, end] = bodies_.equal_range(word); body != end; ++body) {
      for_each_node(body->second, [&](const Stmt* node) {
        const auto* name = dyn_cast<DeclRefExpr>(node);
        const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
        if (name != nullptr && name->getDecl()->getIdentifier() != nullptr &&
            (variable == nullptr || !variable->hasLocalStorage()))
          follow(name->getDecl()->getName(), far, far);
      });
    }
  }

  std::vector<int> variables_named(size_t index, const Words& words) const {
    Words own;
    Words far;
    for (const StringRef word : words) follow(word, own, far);
    const auto* record = dyn_cast<CXXRecordDecl>(functions_[index]->getDeclContext());
    if (std::ranges::any_of(own,
                            [&](StringRef word) { return has_member(record, program_.context().Idents.get(word)); }))
      own.insert("this");
    std::vector<int> variables;
    std::ranges::copy_if(flow_.summary.functions[index].locals, std::back_inserter(variables),
                         [&](int local) { return own.contains(flow_.summary.variables[local].name); });
    far.merge(own);
    for (const StringRef word : far)
      for (auto [global, end] = globals_.equal_range(word); global != end; ++global)
        variables.push_back(global->second);
    return variables;
  }

  FlowBuilder& flow_;
  const Program& program_ = flow_.program;
  const SourceManager& sources_ = program_.sources();
  std::span<const FunctionDecl* const> functions_;
  std::map<FileID, std::vector<Passage>> passages_;
  std::map<StringRef, Words> meanings_;  ///< Of each macro, by all its definitions.
  std::map<StringRef, std::vector<Token>> other_macros_;
  std::map<StringRef, Words> other_functions_;
  std::multimap<StringRef, const Stmt*> bodies_;
  std::multimap<StringRef, int> globals_;
};

}  // namespace

void add_variants(FlowBuilder& flow, std::span<const FunctionDecl* const> functions) {
  Variants variants(flow, functions);
  for (size_t index = 0; index < functions.size(); ++index) variants.add_to(index);
}

}  // namespace acctune::frontend
