#include "directive/fortran_line.h"

#include <algorithm>

#include "support/text.h"

namespace acctune::directive {
namespace {

constexpr size_t kMarkColumn = 5;

bool has_at(std::string_view line, size_t index, std::string_view lower_word) {
  return index <= line.size() && lower_case(line.substr(index, lower_word.size())) == lower_word;
}

bool is_one_of(std::string_view line, size_t index, std::string_view letters) {
  return index < line.size() && letters.find(line[index]) != std::string_view::npos;
}

bool ends_word(std::string_view line, size_t index) { return index >= line.size() || is_one_of(line, index, " \t&"); }

bool is_foreign(std::string_view line, size_t after_comment_sign) {
  return std::ranges::any_of(std::initializer_list<std::string_view>{"$omp", "gcc$", "dir$", "dec$"},
                             [&](std::string_view sentinel) { return has_at(line, after_comment_sign, sentinel); });
}

FortranLine free_text(LineKind kind, std::string_view line, size_t from) {
  const size_t first = skip_blanks(line, from);
  const bool is_marked = is_one_of(line, first, "&");
  return {.kind = kind, .is_marked = is_marked, .begin = is_marked ? first + 1 : from, .end = line.size()};
}

FortranLine classify_free(std::string_view line, const FortranLayout& layout) {
  size_t from = 0;
  size_t first = skip_blanks(line, 0);
  if (is_one_of(line, first, "#")) return {.kind = LineKind::Preprocessor, .begin = first, .end = line.size()};
  if (has_at(line, first, "!$acc") && ends_word(line, first + 5))
    return free_text(LineKind::Directive, line, first + 5);
  if (has_at(line, first, "!@acc") && ends_word(line, first + 5)) from = first + 5;  // NVIDIA's conditional code.
  if (layout.has_openmp && has_at(line, first, "!$") && ends_word(line, first + 2)) from = first + 2;
  first = skip_blanks(line, from);
  if (first == line.size()) return {};
  if (line[first] != '!') return free_text(LineKind::Code, line, from);
  return from == 0 && is_foreign(line, first + 1) ? FortranLine{.kind = LineKind::Foreign, .end = line.size()}
                                                  : FortranLine{};
}

/// Cuts a line into label field, mark and text. The first `sentinel` columns count as blank.
FortranLine fixed_fields(LineKind kind, std::string_view line, size_t sentinel, const FortranLayout& layout) {
  FortranLine fields{.kind = kind};
  const size_t tab = line.substr(0, kMarkColumn + 1).find('\t');
  size_t first_column = kMarkColumn + 1;
  if (tab != std::string_view::npos) {  // A tab stands for the rest of the first six columns.
    fields.is_marked = is_one_of(line, tab + 1, "123456789");
    first_column = tab + (fields.is_marked ? 2 : 1);
  } else {
    fields.is_marked = kMarkColumn < line.size() && !is_one_of(line, kMarkColumn, " 0");
  }
  fields.label = line.substr(0, std::min(tab, kMarkColumn)).substr(sentinel);
  // A line that serves both forms, as those of openacc_lib.h do, has its '&' in column 73 whatever the limit.
  const int columns = line.size() == kFixedFormColumns + 1 && line.ends_with('&') ? kFixedFormColumns : layout.columns;
  const size_t limit = columns > 0 ? first_column + columns - (kMarkColumn + 1) : line.size();
  fields.begin = std::min(first_column, line.size());
  fields.end = std::min(limit, line.size());
  fields.padding = limit - std::min(std::max(fields.end, first_column), limit);
  return fields;
}

FortranLine classify_fixed_comment(std::string_view line, const FortranLayout& layout) {
  if (has_at(line, 1, "$acc")) return fixed_fields(LineKind::Directive, line, 5, layout);
  if (has_at(line, 1, "@acc")) return fixed_fields(LineKind::Code, line, 5, layout);
  if (is_foreign(line, 1)) return {.kind = LineKind::Foreign, .end = fixed_fields({}, line, 0, layout).end};
  if (!layout.has_openmp || !has_at(line, 1, "$")) return {};
  const FortranLine code = fixed_fields(LineKind::Code, line, 2, layout);
  return code.label.find_first_not_of(" 0123456789") == std::string_view::npos ? code : FortranLine{};
}

FortranLine classify_fixed(std::string_view line, const FortranLayout& layout) {
  if (is_one_of(line, 0, "cC*!")) return classify_fixed_comment(line, layout);
  const bool is_debug_line = is_one_of(line, 0, "dD");
  if (is_debug_line && !layout.has_debug_lines) return {};
  const FortranLine fields = fixed_fields(LineKind::Code, line, is_debug_line ? 1 : 0, layout);
  const size_t first = skip_blanks(line, is_debug_line ? 1 : 0);
  if (first >= fields.end) return {};
  if (fields.is_marked && first + 1 == fields.begin) return fields;
  if (line[first] == '#') return {.kind = LineKind::Preprocessor, .begin = first, .end = line.size()};
  return line[first] == '!' ? FortranLine{} : fields;
}

}  // namespace

FortranLine classify(std::string_view line, const FortranLayout& layout) {
  return layout.form == SourceForm::Free ? classify_free(line, layout) : classify_fixed(line, layout);
}

size_t comment_in_directive(std::string_view text) {
  char quote = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    if (quote == 0 && text[index] == '!') return index;
    if (is_one_of(text, index, "'\"") && (quote == 0 || quote == text[index])) quote = quote == 0 ? text[index] : '\0';
  }
  return text.size();
}

bool begins_with_sentinel(std::string_view line) { return has_at(line, skip_blanks(line, 0), "!$acc "); }

}  // namespace acctune::directive
