#include "report/replacements.h"

#include <algorithm>

#include <fmt/format.h>

#include "directive/parse.h"
#include "report/clause_spelling.h"
#include "report/fortran_statement_text.h"

namespace acctune::report {
namespace {

class Planner {
 public:
  Planner(const ir::DirectiveEdits& edits, const FindText& find_text) : edits_(&edits), find_text_(&find_text) {}

  std::vector<Replacement> plan() && {
    const auto& loops = edits_->loops;
    for (auto first = loops.begin(); first != loops.end();) {
      const auto last = std::find_if_not(first + 1, loops.end(), [](const auto& loop) { return loop.absorbed; });
      edit_loop({first, last});
      first = last;
    }
    if (edits_->sizes && !has_spelt_sizes_) {
      DirectiveEditor editor = open(edits_->construct);
      spell_sizes(editor, *edits_->sizes);
      replace(edits_->construct.position, editor.pragma(), respelt(editor));
    }
    return std::move(replacements_);
  }

 private:
  const SourceText& text_of(const Position& position) const { return (*find_text_)(position); }

  DirectiveEditor open(const ir::DirectiveSite& site) const {
    auto pragma = site.editable ? text_of(site.position).pragma_at(site.position.line) : std::nullopt;
    if (!pragma) {
      throw UserError(site.position, text_of(site.position).fortran_layout()
                                         ? "the preprocessor makes a part of this directive"
                                         : "this directive comes from a macro or _Pragma");
    }
    auto parsed = directive::parse_unexpanded(pragma->plain, pragma->dialect());
    if (!parsed) throw UserError(site.position, "a macro hides clauses of this directive");
    return {std::move(*pragma), std::move(*parsed)};
  }

  static std::string respelt(const DirectiveEditor& editor) { return editor.pragma().with_body(editor.body()); }

  void replace(const Position& position, const Pragma& pragma, std::string text) {
    replacements_.push_back({position, pragma.begin, pragma.end(), std::move(text)});
  }

  void edit_loop(std::span<const ir::LoopEdit> loops) {
    std::vector<directive::Directive> absorbed;
    for (const ir::LoopEdit& inner : loops.subspan(1)) {
      if (inner.site.exists()) absorbed.push_back(remove(inner.site));
    }
    const ir::DirectiveSite& site = loops.front().site;
    if (!site.exists()) {
      add_directive(loops, absorbed);
      return;
    }
    DirectiveEditor editor = open(site);
    spell_loop(editor, loops, absorbed);
    if (site.combined && edits_->sizes) {
      spell_sizes(editor, *edits_->sizes);
      has_spelt_sizes_ = true;
    }
    replace(site.position, editor.pragma(), respelt(editor));
  }

  directive::Directive remove(const ir::DirectiveSite& site) {
    const DirectiveEditor editor = open(site);
    const Pragma& pragma = editor.pragma();
    if (pragma.fortran && has_end_loop_below(text_of(site.position), site.position.line)) {
      throw UserError(site.position, "this directive would have to go, but an 'end loop' may belong to it");
    }
    replace(site.position, pragma, pragma.comments_alone());
    return editor.directive();
  }

  void add_directive(std::span<const ir::LoopEdit> loops, std::span<const directive::Directive> absorbed) {
    constexpr std::string_view kBare = " loop";
    const Position& loop = loops.front().loop;
    const SourceText& construct = text_of(edits_->construct.position);
    Pragma blank{.body = kBare, .plain = std::string(kBare)};
    if (construct.fortran_layout())
      blank.fortran = std::make_shared<FortranDirective>(FortranDirective::beside(text_of(loop), loop.line));
    DirectiveEditor editor(blank, *directive::parse_unexpanded(kBare, directive::Dialect::C));
    spell_loop(editor, loops, absorbed);
    // With nothing to say, a directive would only promise independence.
    if (editor.body() == kBare) return;

    if (!loops.front().site.editable || !has_room_above(loop)) {
      throw UserError(loop, "there is no room for a directive above this loop");
    }
    const SourceText& text = text_of(loop);
    const size_t begin = text.line_begin(loop.line);
    replacements_.push_back(
        {loop, begin, begin,
         blank.fortran ? blank.with_body(blank.fortran->in_own_case(editor.body()))
                       : sentinel_above(text.indent(loop.line)) + editor.body().append(text.ending(loop.line - 1))});
  }

  /// Another tool's pragma would lose its loop.
  bool has_room_above(const Position& loop) const {
    const SourceText& text = text_of(loop);
    if (text.fortran_layout()) return has_room_above_do(text, loop);
    if (loop.line < 2 || !text.has_line(loop.line)) return false;
    const std::string_view above = text.line(loop.line - 1);
    const auto is_pragma = [&](std::string_view tool) { return above.find(tool) != std::string_view::npos; };
    return !above.ends_with('\\') && !is_pragma("pragma omp") && !is_pragma("pragma GCC");
  }

  /// A new directive is indented like its loop, unless the construct's own stands in the first column.
  std::string sentinel_above(std::string_view loop_indent) const {
    const Position& position = edits_->construct.position;
    const auto model = text_of(position).pragma_at(position.line);
    if (!model) return "#pragma acc";
    return fmt::format("{}{}", model->indent.empty() ? "" : loop_indent, model->sentinel);
  }

  const ir::DirectiveEdits* edits_;
  const FindText* find_text_;
  std::vector<Replacement> replacements_;
  bool has_spelt_sizes_ = false;
};

}  // namespace

std::vector<Replacement> replacements_for(const ir::DirectiveEdits& edits, const FindText& find_text) {
  return Planner(edits, find_text).plan();
}

}  // namespace acctune::report
