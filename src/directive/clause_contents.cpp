#include "directive/clause_contents.h"

#include <fmt/core.h>

#include "directive/print.h"
#include "directive/variables.h"
#include "support/text.h"

namespace acctune::directive {
namespace {

void add_argument(Clause& clause, Label label, const Text& value, const Context& context) {
  if (value.text.empty()) {
    context.fail(value.offset, fmt::format("an argument of '{}' is missing", to_string(clause.kind)));
  }
  if (const auto parts = Scanner(value, context).take_pieces(':'); parts.size() > 1) {
    context.fail(value.offset, fmt::format("'{}:' has no meaning in '{}'", parts[0].text, to_string(clause.kind)));
  }
  clause.arguments.push_back({label, value});
}

void take_expressions(Clause& clause, Scanner& scanner, const Context& context) {
  for (const Text& piece : scanner.take_pieces(',')) add_argument(clause, Label::None, piece, context);
}

void take_expression(Clause& clause, Scanner& scanner, const Context& context) {
  if (clause.kind == ClauseKind::Worker) scanner.take_label("num");
  if (clause.kind == ClauseKind::Vector) scanner.take_label("length");
  if (clause.kind == ClauseKind::Collapse) clause.force = scanner.take_label("force");
  // Only the front end can tell the comma in f<1, 2>() from one between arguments.
  const Text expression = scanner.take_rest();
  const auto pieces = Scanner(expression, context).take_pieces(',');
  if (pieces.size() > 1 && pieces[0].text.find('<') == std::string::npos) {
    context.fail(pieces[1].offset, fmt::format("'{}' takes one argument", to_string(clause.kind)));
  }
  add_argument(clause, Label::None, expression, context);
}

void take_gang_arguments(Clause& clause, Scanner& scanner, const Context& context) {
  for (const Text& piece : scanner.take_pieces(',')) {
    Scanner argument(piece, context);
    Label label = Label::None;
    if (argument.take_label("dim")) {
      label = Label::Dim;
    } else if (argument.take_label("static")) {
      label = Label::Static;
    } else {
      argument.take_label("num");
    }
    if (clause.argument(label) != nullptr) context.fail(piece.offset, "'gang' has this kind of argument twice");
    add_argument(clause, label, argument.take_rest(), context);
  }
}

void take_wait_arguments(Clause& clause, Scanner& scanner, const Context& context) {
  const bool has_device = scanner.take_label("devnum");
  const Text rest = scanner.take_rest();
  Scanner queues(rest, context);
  if (has_device) {
    const Text device = Scanner(queues).take_pieces(':').front();
    add_argument(clause, Label::Devnum, device, context);
    queues.take(device.text);
    if (!queues.take(":")) context.fail(queues.offset(), "expected ':' and the queues after the device's number");
  }
  queues.take_label("queues");
  take_expressions(clause, queues, context);
}

void take_names(Clause& clause, Scanner& scanner, const Context& context) {
  do {
    const size_t begin = scanner.offset();
    if (!scanner.take("*") && scanner.take_name().text.empty()) break;
    clause.arguments.push_back({Label::None, {lower_case(scanner.since(begin).text), begin}});
    if (scanner.at_end()) return;
  } while (scanner.take(","));
  context.fail(scanner.offset(),
               fmt::format("'{}' takes names, but here is {}", to_string(clause.kind), scanner.upcoming()));
}

void take_modifier(Clause& clause, Scanner& scanner, const Context& context) {
  using enum ClauseKind;
  const bool may_be_readonly = clause.kind == Copyin || clause.kind == Cache;
  const bool may_be_zero = clause.kind == Copyout || clause.kind == Create;
  clause.readonly = may_be_readonly && scanner.take_label("readonly");
  clause.zero = may_be_zero && scanner.take_label("zero");
  const Text word = Scanner(scanner).take_name();
  if (!word.text.empty() && Scanner(scanner).take_label(context.keyword(word.text))) {
    context.fail(word.offset, fmt::format("'{}' has no modifier '{}'", to_string(clause.kind), word.text),
                 "copyin and cache take 'readonly:'; copyout and create take 'zero:'");
  }
}

Operator take_operator(Scanner& scanner, const Context& context) {
  const std::vector<Text> parts = Scanner(scanner).take_pieces(':');
  const Text& written = parts[0];
  if (parts.size() == 1) context.fail(written.offset, "expected an operator and ':', as in reduction(+:sum)");
  scanner.take(written.text);
  scanner.take(":");
  if (written.text == "-") {
    context.warn(written.offset, "'-' is not a standard reduction operator; it is taken as '+'");
    return Operator::Add;
  }
  std::string known;
  for (const OperatorWord& word : operator_words(context.dialect)) {
    if (word.name == context.keyword(written.text)) return word.reduction;
    known += fmt::format(" {}", word.name);
  }
  context.fail(written.offset, fmt::format("unknown reduction operator '{}'", written.text),
               "the operators are" + known);
}

}  // namespace

void parse_contents(Clause& clause, Form form, const std::optional<Text>& contents, const Context& context) {
  if (!contents) {
    if (form == Form::Nothing || form == Form::OptionalExpression || form == Form::Gang || form == Form::Wait) return;
    context.fail(clause.whole.offset, fmt::format("expected '(' after '{}'", clause.whole.text));
  }
  Scanner scanner(*contents, context);
  switch (form) {
    case Form::Nothing: context.fail(contents->offset, fmt::format("'{}' takes no argument", to_string(clause.kind)));
    case Form::Expression:
    case Form::OptionalExpression: take_expression(clause, scanner, context); break;
    case Form::Expressions: take_expressions(clause, scanner, context); break;
    case Form::Names: take_names(clause, scanner, context); break;
    case Form::Gang: take_gang_arguments(clause, scanner, context); break;
    case Form::Wait: take_wait_arguments(clause, scanner, context); break;
    case Form::Variables:
      take_modifier(clause, scanner, context);
      clause.variables = take_variables(scanner, context);
      break;
    case Form::Reduction:
      clause.reduction = take_operator(scanner, context);
      clause.variables = take_variables(scanner, context);
      break;
  }
}

}  // namespace acctune::directive
