#include "ir/print.h"

#include <array>

#include <fmt/format.h>

#include "ir/arithmetic.h"
#include "support/overloaded.h"

namespace acctune::ir {
namespace {

class Printer {
 public:
  explicit Printer(const Procedure& code) : code_(code) {}

  std::string name(VariableId id) const {
    return code_[id].name.empty() ? fmt::format("t{}", static_cast<unsigned>(id)) : code_[id].name;
  }

  std::string typed(VariableId id) const { return fmt::format("{} {}", to_string(code_[id].type), name(id)); }

  std::string expr(const Expr& e) const {
    switch (e->op) {
      case Op::Constant: return is_real(e->type) ? fmt::format("{:#}", e->real) : std::to_string(e->integer);
      case Op::String: return fmt::format("{:?}", e->name);
      case Op::Variable: return name(e->variable);
      case Op::Global: return '@' + e->name;
      case Op::Address: return '&' + place(e);
      case Op::Load: return place(e[0]);
      case Op::Cast: return call(to_string(e->type), e->operands);
      case Op::Negate:
      case Op::Not:
      case Op::Complement: return fmt::format("{}{}", to_string(e->op), operand(e[0]));
      case Op::Select: return fmt::format("{} ? {} : {}", operand(e[0]), operand(e[1]), operand(e[2]));
      case Op::Math:
      case Op::Intrinsic: return call(e->name, e->operands);
      default: break;
    }
    if (!is_infix(e)) return call(to_string(e->op), e->operands);
    return fmt::format("{} {} {}", operand(e[0]), to_string(e->op), operand(e[1]));
  }

  std::string reductions(const std::vector<Reduction>& list) const {
    std::string text;
    for (const Reduction& r : list) {
      const std::string section =
          r.is_scalar() ? "" : fmt::format("[{} from byte {}]", expr(r.count), expr(r.first_byte));
      text += fmt::format(" reduction({}:{}{})", to_string(r.reducer), name(r.variable), section);
    }
    return text;
  }

  std::string clause(std::string_view word, bool given, const Expr& size) const {
    if (!given) return {};
    return size ? fmt::format(" {}({})", word, expr(size)) : fmt::format(" {}", word);
  }

  std::string block(const Block& statements, int depth) const {
    std::string text;
    for (const Stmt& stmt : statements) text += fmt::format("{:{}}{}\n", "", 2 * depth, statement(stmt, depth));
    return text;
  }

 private:
  static bool is_infix(const Expr& e) { return is_binary(e->op) && !e.is(Op::Min) && !e.is(Op::Max); }

  std::string operand(const Expr& e) const { return is_infix(e) || e.is(Op::Select) ? '(' + expr(e) + ')' : expr(e); }

  std::string call(std::string_view callee, const std::vector<Expr>& arguments) const {
    std::vector<std::string> texts;
    texts.reserve(arguments.size());
    for (const Expr& argument : arguments) texts.push_back(expr(argument));
    return fmt::format("{}({})", callee, fmt::join(texts, ", "));
  }

  /// What an address points at, as a user would write it.
  std::string place(const Expr& address) const {
    if (!address.is(Op::Address)) return '*' + operand(address);
    std::string text = operand(address[0]);
    for (const Subscript& subscript : subscripts_of(address)) text += '[' + expr(subscript.index) + ']';
    if (!address->name.empty()) return text + '.' + address->name;
    return address->integer == 0 ? text : fmt::format("{}.<{}>", text, address->integer);
  }

  std::string braced(const Block& statements, int depth) const {
    return fmt::format("{{\n{}{:{}}}}", block(statements, depth + 1), "", 2 * depth);
  }

  std::string loop_header(const Loop& loop) const {
    constexpr std::array<std::string_view, 4> kPromises{"", " auto", " independent", " seq"};
    const LoopClauses& clauses = loop.clauses;
    return fmt::format(
        "for {} = {}; {} {}; += {}{}{}{}{}{}{}{}", loop.declares_counter ? typed(loop.counter) : name(loop.counter),
        expr(loop.start), to_string(loop.comparison), expr(loop.limit), expr(loop.step),
        kPromises.at(static_cast<size_t>(loop.promise)), clause("gang", clauses.levels.gang, clauses.sizes.gangs),
        clause("worker", clauses.levels.worker, clauses.sizes.workers),
        clause("vector", clauses.levels.vector, clauses.sizes.lanes),
        clauses.collapse > 1 ? fmt::format(" collapse({})", clauses.collapse) : "",
        clauses.tile.empty() ? "" : fmt::format(" tile({})", fmt::join(clauses.tile, ", ")),
        reductions(loop.reductions));
  }

  std::string statement(const Stmt& stmt, int depth) const {
    using Text = std::string;
    return std::visit(
        Overloaded{
            [&](const Declare& s) { return typed(s.variable) + (s.bytes ? " = storage(" + expr(s.bytes) + ')' : ""); },
            [&](const Assign& s) { return name(s.variable) + " = " + expr(s.value); },
            [&](const Store& s) { return place(s.address) + " = " + expr(s.value); },
            [&](const Copy& s) {
              return s.source ? call("copy", {s.destination, s.source, s.bytes})
                              : call("zero", {s.destination, s.bytes});
            },
            [&](const If& s) {
              return fmt::format("if {} {}{}", expr(s.condition), braced(s.then_block, depth),
                                 s.else_block.empty() ? "" : " else " + braced(s.else_block, depth));
            },
            [&](const Loop& s) { return loop_header(s) + ' ' + braced(s.body, depth); },
            [&](const While& s) {
              return fmt::format("while {} {}{}", expr(s.condition), braced(s.body, depth),
                                 s.step.empty() ? "" : " step " + braced(s.step, depth));
            },
            [](const Break&) { return Text("break"); },
            [](const Continue&) { return Text("continue"); },
            [](const Label& s) { return fmt::format("label{}:", s.id); },
            [](const Goto& s) { return fmt::format("goto label{}", s.label); },
            [&](const Return& s) { return s.value ? "return " + expr(s.value) : Text("return"); },
            [&](const Call& s) { return (s.result ? name(*s.result) + " = " : "") + call(s.callee, s.arguments); },
            [&](const Atomic& s) {
              const Text where = place(s.address);
              return fmt::format("atomic {} = {}{}", name(s.old), where,
                                 s.updated ? ", " + where + " = " + expr(s.updated) : "");
            },
            [&](const Print& s) { return call(fmt::format("print {:?}", s.format), s.arguments); },
            [](const Fail& s) { return fmt::format("fail {:?}", s.message); },
            [&](const Effect& s) { return expr(s.call); },
        },
        stmt.node);
  }

  const Procedure& code_;
};

std::string to_string(const Function& function) {
  const Printer printer(function.code);
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const VariableId id : function.parameters) parameters.push_back(printer.typed(id));
  return fmt::format("function {} {}({}) {{\n{}}}\n", to_string(function.result), function.symbol,
                     fmt::join(parameters, ", "), printer.block(function.code.body, 1));
}

}  // namespace

std::string_view to_string(Op op) {
  constexpr std::array<std::string_view, 29> kSpellings{
      "-",  "!",  "~", "+",  "-", "*",  "/",  "%",  "<<", ">>",      "&",    "|",         "^",    "min",      "max",
      "==", "!=", "<", "<=", ">", ">=", "&&", "||", "?",  "complex", "real", "imaginary", "math", "on_device"};
  return kSpellings.at(static_cast<size_t>(op) - static_cast<size_t>(Op::Negate));
}

std::string to_string(const Module& module) {
  std::string text;
  for (const Function& function : module.functions) text += to_string(function);
  for (const Region& region : module.regions) text += to_string(region);
  return text;
}

std::string to_string(const Region& region) {
  constexpr std::array<std::string_view, 3> kConstructs{"parallel", "kernels", "serial"};
  constexpr std::array<std::string_view, 5> kPassings{"value", "shared", "array", "deviceptr", "private_copy"};
  const Printer printer(region.code);
  std::vector<std::string> parameters;
  parameters.reserve(region.parameters.size());
  for (const Parameter& parameter : region.parameters) {
    parameters.push_back(
        fmt::format("{} {}", kPassings.at(static_cast<size_t>(parameter.passing)), printer.typed(parameter.variable)));
  }
  const auto size = [&](std::string_view word, const Expr& value) {
    return printer.clause(word, static_cast<bool>(value), value);
  };
  return fmt::format("{} in {} at line {} ({}){}{}{}{} {{\n{}}}\n",
                     kConstructs.at(static_cast<size_t>(region.construct)), region.function, region.site.position.line,
                     fmt::join(parameters, ", "), size("num_gangs", region.sizes.gangs),
                     size("num_workers", region.sizes.workers), size("vector_length", region.sizes.lanes),
                     printer.reductions(region.reductions), printer.block(region.code.body, 1));
}

std::string to_string(const Procedure& code) { return Printer(code).block(code.body, 0); }

std::string to_string(const Expr& expr, const Procedure& code) { return Printer(code).expr(expr); }

}  // namespace acctune::ir
