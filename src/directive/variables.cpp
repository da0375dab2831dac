#include "directive/variables.h"

#include <algorithm>

#include <fmt/core.h>

namespace acctune::directive {
namespace {

Subscript parse_subscript(const Text& text, const Context& context) {
  if (text.text.empty()) context.fail(text.offset, "expected a subscript or a range");
  const std::vector<Text> bounds = Scanner(text, context).take_pieces(':');
  if (bounds.size() > 2) context.fail(bounds[2].offset, "an array section cannot have a stride");
  Subscript subscript{.is_range = bounds.size() == 2};
  if (!bounds[0].text.empty()) subscript.lower = bounds[0];
  if (subscript.is_range && !bounds[1].text.empty()) subscript.upper = bounds[1];
  return subscript;
}

std::vector<Subscript> take_subscripts(Scanner& scanner, const Context& context) {
  std::vector<Subscript> subscripts;
  if (context.dialect == Dialect::C) {
    while (const auto inside = scanner.take_brackets('[')) subscripts.push_back(parse_subscript(*inside, context));
  } else if (const auto inside = scanner.take_brackets('(')) {
    for (const Text& piece : Scanner(*inside, context).take_pieces(',')) {
      subscripts.push_back(parse_subscript(piece, context));
    }
  }
  return subscripts;
}

Text expect_name(Scanner& scanner, const Context& context) {
  Text name = scanner.take_name();
  if (name.text.empty()) context.fail(scanner.offset(), "expected a variable's name, but found " + scanner.upcoming());
  return name;
}

Text take_fortran_root(Scanner& scanner, const Context& context) {
  const size_t begin = scanner.offset();
  const bool is_common_block = scanner.take("/");
  expect_name(scanner, context);
  if (is_common_block && !scanner.take("/")) context.fail(scanner.offset(), "expected '/' after a common block's name");
  return scanner.since(begin);
}

Text take_c_root(Scanner& scanner, const Context& context) {
  while (scanner.take("*")) {
  }
  if (const auto inside = scanner.take_brackets('(')) {
    Scanner nested(*inside, context);
    while (nested.take("(") || nested.take("*")) {
    }
    return take_c_root(nested, context);
  }
  const size_t begin = scanner.offset();
  scanner.take("::");
  do {
    expect_name(scanner, context);
  } while (scanner.take("::"));
  return scanner.since(begin);
}

Variable parse_variable(const Text& text, const Context& context) {
  const bool is_c = context.dialect == Dialect::C;
  Scanner scanner(text, context);
  Variable variable{.whole = text, .root = is_c ? take_c_root(scanner, context) : take_fortran_root(scanner, context)};
  while (true) {
    if (is_c && scanner.take_brackets('(')) continue;  // A method, as in v.data()[0:n].
    variable.base = scanner.since(text.offset);
    variable.subscripts = take_subscripts(scanner, context);
    if (scanner.at_end()) return variable;

    const size_t member = scanner.offset();
    if (is_c ? !scanner.take(".") && !scanner.take("->") : !scanner.take("%")) {
      context.fail(member,
                   fmt::format("expected ',' or ')' after '{}', but found {}", scanner.since(text.offset).text,
                               scanner.upcoming()),
                   is_c ? "a list holds variables, members and sections such as a[0:n]" : "");
    }
    if (std::ranges::any_of(variable.subscripts, &Subscript::is_range)) {
      context.fail(member, "a member of an array section cannot be named",
                   "name the whole section, or the member of one element in a loop of directives");
    }
    expect_name(scanner, context);
  }
}

}  // namespace

std::vector<Variable> take_variables(Scanner& list, const Context& context) {
  std::vector<Variable> variables;
  for (const Text& piece : list.take_pieces(',')) variables.push_back(parse_variable(piece, context));
  return variables;
}

}  // namespace acctune::directive
