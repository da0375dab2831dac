#include "frontend/fortran/host/companion.h"

#include <fmt/ranges.h>

#include "frontend/fortran/items.h"
#include "support/hash.h"

namespace acctune::frontend::fortran {

using directive::ClauseKind;

Lines Visit::open(const HostValues& values, int words) const {
  Lines lines = {"block", "interface"};
  for (const std::string& name : {function, function + "_end"}) {
    lines.insert(lines.end(),
                 {fmt::format("subroutine {}(v) bind(c)", name), "use, intrinsic :: iso_c_binding, only: c_long",
                  "integer(c_long) v(*)", "end subroutine"});
  }
  lines.insert(lines.end(), {"end interface", fmt::format("integer(8) {}({})", array, words),
                             fmt::format("{}(:{}) = 0", array, values.count())});
  std::ranges::copy(values.statements(array), std::back_inserter(lines));
  return lines;
}

std::string Visit::call() const { return fmt::format("call {}({})", function, array); }

std::string Visit::call_end() const { return fmt::format("call {}_end({})", function, array); }

Companion::Companion(const Program& program) : program_(program) {
  std::string contents = program.source().files.at(0);
  for (const directive::FortranStatement& statement : program.source().statements) contents += statement.text;
  key_ = content_hash(contents).substr(0, 12);
}

Visit Companion::new_visit() {
  const int number = visits_++;
  return {number, fmt::format("acctune_{}_{}", key_, number), fmt::format("acctune_values_{}", number)};
}

std::string Companion::add_site(int line, const Unit* unit) {
  return module_text_.add_site(program_.statement(line).begin, unit != nullptr ? name_of(*unit) : "");
}

void Companion::define(const Visit& visit, const std::string& statements, const std::string& at_end) {
  functions_ += fmt::format("void {}(long* v) {{\n{}}}\n", visit.function, statements);
  if (!at_end.empty()) functions_ += fmt::format("void {}_end(long* v) {{\n{}}}\n", visit.function, at_end);
}

std::string Companion::text(const ir::Module& module, const std::vector<Global>& globals) const {
  std::set<std::string> statics;
  for (const Symbol& symbol : program_.tree().symbols)
    if (program_.is_declared(symbol)) statics.insert(global_of(program_, symbol).linker_name);
  std::string data;
  std::vector<std::string> described;
  for (const auto& [symbol, name, bytes, offset, linker_name, table] : globals) {
    if (linker_name.empty()) {
      data += fmt::format("static const char acctune_{}[] __attribute__((__aligned__(16))) = {};\n", symbol,
                          string_literal(table));
    } else {
      statics.insert(linker_name);
    }
    described.push_back(fmt::format("{{{}, {}, {}, {}, {:d}}}", string_literal(symbol), string_literal(name),
                                    linker_name.empty() ? "acctune_" + symbol : static_address(linker_name, offset),
                                    bytes, linker_name.empty()));
  }
  for (const std::string& name : statics)
    data += fmt::format("extern char {}[] __asm__({});\n", static_name(name), string_literal(name));
  const std::string start =
      start_.empty()
          ? ""
          : "__attribute__((__constructor__(102))) static void acctune_declare_all(void) {\n" + start_ + "}\n";
  return "#include <acctune/fortran.h>\n#include <acctune/hooks.h>\n#include <acctune/rewrite.h>\nstatic long "
         "acctune_nothing[2] "
         "__attribute__((__unused__));\n" +
         data + module_text_.definitions(module) + functions_ + ModuleText::constructor(described) + start;
}

directive::Directive in_c(const Program& program, const Construct& construct, HostValues& values) {
  directive::Directive made = construct.directive;
  for (directive::Clause& clause : made.clauses) {
    const bool is_condition = clause.kind == ClauseKind::If || clause.kind == ClauseKind::Self;
    const bool is_number = clause.kind == ClauseKind::Async || clause.kind == ClauseKind::Wait ||
                           clause.kind == ClauseKind::DeviceNum || clause.kind == ClauseKind::DefaultAsync;
    for (directive::Argument& argument : clause.arguments) {
      if (!is_condition && !is_number) continue;
      std::string& text = argument.value.text;
      const Expr& typed = construct.operand(argument.value);
      if (typed.rank > 0 ||
          (typed.type.category != Category::Integer && (is_number || typed.type.category != Category::Logical))) {
        throw UserError(program.position(construct.line, argument.value.offset),
                        fmt::format("'{}' is not {}", text, is_number ? "an integer" : "a logical value"));
      }
      text = typed.type.category == Category::Logical ? values.truth(text) : values.integer(text);
    }
  }
  return made;
}

}  // namespace acctune::frontend::fortran
