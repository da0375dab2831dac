#include "codegen/emitting/emit.h"

#include <algorithm>

#include <fmt/format.h>

#include "codegen/atomics.h"
#include "codegen/emitting/expressions.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Type;

std::string function_name(const std::string& entry, const std::string& symbol) {
  return fmt::format("{}_routine_{}", entry, symbol);
}

const char* atomic_function(ir::Reducer reducer) {
  switch (reducer) {
    case ir::Reducer::BitAnd: return "and";
    case ir::Reducer::BitOr: return "or";
    case ir::Reducer::BitXor: return "xor";
    default: return "add";
  }
}

class BodyWriter {
 public:
  BodyWriter(const ir::Procedure& code, const std::string& entry, const Target& target)
      : code_(code), entry_(entry), target_(target), exprs_(code, target), has_labels_(holds<ir::Label>(code.body)) {}

  std::string parameter(ir::VariableId id, bool is_restrict = false) {
    return fmt::format("{} {}{}", type_name(code_[id]), is_restrict ? "__restrict__ " : "", exprs_.names.of(id));
  }

  std::string body() {
    // The user's variables take their own names before ours can.
    for (const ir::VariableId id : ir::variable_use(code_.body).declared) exprs_.names.of(id);
    write(code_.body);
    return std::move(text_);
  }

 private:
  void line(const std::string& content) { text_ += std::string(2 * static_cast<size_t>(depth_), ' ') + content + '\n'; }

  void locate(const Position& position) {
    if (position.line <= 0 || (position.line == located_.line && position.file == located_.file)) return;
    text_ += fmt::format("#line {}{}\n", position.line,
                         position.file == located_.file ? "" : ' ' + as_literal(position.file.path()));
    located_ = position;
  }

  void write(const ir::Block& block) {
    ++depth_;
    for (size_t k = 0; k < block.size(); ++k) {
      const auto* declare = block[k].as<ir::Declare>();
      const auto* assign = k + 1 < block.size() ? block[k + 1].as<ir::Assign>() : nullptr;
      // C++ lets no goto pass an initialisation.
      if (declare != nullptr && assign != nullptr && assign->variable == declare->variable && !has_labels_) {
        locate(block[k].position.line > 0 ? block[k].position : block[k + 1].position);
        line(type_name(code_[assign->variable]) + ' ' + assignment(*assign));
        ++k;
        continue;
      }
      locate(block[k].position);
      std::visit([&](const auto& node) { write(node); }, block[k].node);
    }
    --depth_;
  }

  std::string assignment(const ir::Assign& assign) {
    const std::string name = exprs_.names.of(assign.variable);
    return fmt::format("{} = {};", name, exprs_.value_for(code_[assign.variable], assign.value));
  }

  void write(const ir::Declare& declare) {
    const ir::Variable& variable = code_[declare.variable];
    const std::string& name = exprs_.names.of(declare.variable);
    if (!declare.bytes) {
      line(fmt::format("{} {};", type_name(variable), name));
      return;
    }
    const auto bytes = ir::as_integer(declare.bytes);
    if (!bytes)
      throw UserError(located_, fmt::format("a recursive routine cannot have an array of variable size, such as '{}'",
                                            variable.name));
    const bool is_typed = variable.element != Type::Void;
    const auto count =
        divide_up<std::int64_t>(std::max<std::int64_t>(*bytes, 1), is_typed ? ir::size_of(variable.element) : 1);
    line(fmt::format("alignas({}) {} {}[{}];", std::max(declare.alignment, 8),
                     is_typed ? type_name(variable.element) : "char", name, count));
  }

  void write(const ir::Assign& assign) { line(assignment(assign)); }

  void write(const ir::Store& store) {
    const std::string place = exprs_.object(store.value->type, store.address);
    line(fmt::format("{} = {};", place, exprs_.value(store.value)));
  }

  void write(const ir::Copy& copy) {
    const int unit = std::clamp(copy.alignment, 1, 8);
    line(copy.source ? fmt::format("acc::copy<{}>({});", unit, exprs_.list({copy.destination, copy.source, copy.bytes}))
                     : fmt::format("acc::clear<{}>({});", unit, exprs_.list({copy.destination, copy.bytes})));
  }

  void write(const ir::If& branch) {
    line(fmt::format("if ({}) {{", exprs_.value(branch.condition)));
    write(branch.then_block);
    if (!branch.else_block.empty()) {
      line("} else {");
      write(branch.else_block);
    }
    line("}");
  }

  void write_pragmas(const ir::Loop& loop) {
    if (loop.simd) {
      std::string clauses;
      for (const ir::Reduction& reduction : loop.reductions)
        clauses += fmt::format(" reduction(+:{})", exprs_.names.of(reduction.variable));
      line("#pragma omp simd" + clauses);
    } else if (loop.unroll > 0 && target_.kind == TargetKind::Cuda) {
      line(fmt::format("#pragma unroll {}", loop.unroll));
    }
  }

  void write(const ir::Loop& loop) {
    write_pragmas(loop);
    const std::string name = exprs_.names.of(loop.counter);
    const std::string start = exprs_.value(loop.start);
    const std::string test =
        exprs_.value(ir::binary(loop.comparison, ir::cast(loop.limit->type, code_.read(loop.counter)), loop.limit));
    const std::string step =
        ir::as_integer(loop.step) == 1 ? "++" + name : fmt::format("{} += {}", name, exprs_.value(loop.step));
    line(fmt::format("for ({}{} = {}; {}; {}) {{", loop.declares_counter ? type_name(code_[loop.counter]) + ' ' : "",
                     name, start, test, step));
    write(loop.body);
    line("}");
  }

  void write(const ir::While& repeat) {
    line(fmt::format("while ({}) {{", exprs_.value(repeat.condition)));
    write(repeat.body);
    line("}");
  }

  void write(const ir::Break& /*jump*/) { line("break;"); }
  static void write(const ir::Continue& /*jump*/) { throw InternalError("a continue was left in a kernel"); }
  void write(const ir::Label& label) { line(fmt::format("label_{}:;", label.id)); }
  void write(const ir::Goto& jump) { line(fmt::format("goto label_{};", jump.label)); }
  void write(const ir::Return& exit) {
    line(exit.value ? fmt::format("return {};", exprs_.value(exit.value)) : "return;");
  }
  static void write(const ir::Fail& /*failure*/) { throw InternalError("a failure was left in a kernel"); }
  void write(const ir::Effect& effect) { line(exprs_.value(effect.call) + ';'); }

  void write(const ir::Call& call) {
    const std::string text = fmt::format("{}({});", function_name(entry_, call.callee), exprs_.list(call.arguments));
    line(call.result ? fmt::format("{} = ({}){}", exprs_.names.of(*call.result), type_name(code_[*call.result]), text)
                     : text);
  }

  void write(const ir::Atomic& atomic) {
    const ir::Variable& old = code_[atomic.old];
    const std::string name = exprs_.names.of(atomic.old);
    const std::string place = fmt::format("({}*)&{}", type_name(old), exprs_.object(old.type, atomic.address));
    if (!atomic.updated) {
      line(fmt::format("{} = acc::atomic_read({});", name, place));
    } else if (const auto update = as_accumulation(atomic)) {
      line(fmt::format("{} = acc::atomic_{}({}, {});", name, atomic_function(update->reducer), place,
                       exprs_.value(update->operand)));
    } else if (!ir::mentions(atomic.updated, atomic.old)) {
      line(fmt::format("{} = acc::atomic_exchange({}, {});", name, place, exprs_.value_for(old, atomic.updated)));
    } else {
      line(fmt::format("{0} = acc::atomic_update({1}, [&]({2} {0}) {{ return {3}; }});", name, place, type_name(old),
                       exprs_.value_for(old, atomic.updated)));
    }
  }

  void write(const ir::Print& print) {
    line(fmt::format("{}printf({}{}{});", target_.kind == TargetKind::Cpu ? "__builtin_" : "", as_literal(print.format),
                     print.arguments.empty() ? "" : ", ", exprs_.list(print.arguments)));
  }

  const ir::Procedure& code_;
  const std::string& entry_;
  const Target& target_;
  ExpressionWriter exprs_;
  bool has_labels_;
  std::string text_;
  int depth_ = 0;
  Position located_;
};

std::string emit_functions(std::vector<ir::Function> functions, const std::string& entry, const Target& target) {
  std::string declarations;
  std::string definitions;
  for (ir::Function& function : functions) {
    // Callers pass every pointer as char*.
    for (const ir::VariableId id : function.parameters)
      function.code.variables[static_cast<size_t>(id)].element = Type::Void;
    BodyWriter writer(function.code, entry, target);
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (const ir::VariableId id : function.parameters) parameters.push_back(writer.parameter(id));
    const std::string head =
        fmt::format("static {}{} {}({})", target.kind == TargetKind::Cuda ? "__device__ __noinline__ " : "",
                    type_name(function.result), function_name(entry, function.symbol), fmt::join(parameters, ", "));
    declarations += head + ";\n";
    definitions += fmt::format("{} {{\n{}}}\n", head, writer.body());
  }
  return declarations + definitions;
}

}  // namespace

std::string emit(const LoweredKernel& kernel, const std::string& entry, const Target& target) {
  BodyWriter writer(kernel.code, entry, target);
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Slot& slot : kernel.signature.slots) {
    parameters.push_back(writer.parameter(slot.variable, slot.is_restrict));
    arguments.push_back(fmt::format("*({}*)parameters[{}], ", type_name(kernel.code[slot.variable]), arguments.size()));
  }
  const std::string functions = emit_functions(kernel.functions, entry, target);
  if (target.kind == TargetKind::Cuda) {
    return fmt::format(
        "{}extern \"C\" __global__ void __launch_bounds__({}) {}(\n    {}) {{\n{}}}\n", functions,
        kernel.resident > 0 ? fmt::format("{}, {}", kernel.threads, kernel.resident) : std::to_string(kernel.threads),
        entry, fmt::join(parameters, ",\n    "), writer.body());
  }
  for (const Expr& last : {kernel.gang, kernel.gangs}) parameters.push_back(writer.parameter(last->variable));
  return fmt::format(
      "{0}static void {1}_gang(\n    {2}) {{\n{3}}}\n"
      "extern \"C\" void {1}(void** parameters, long gangs) {{\n"
      "  #pragma omp parallel for schedule(static) if (gangs > 1)\n"
      "  for (int gang = 0; gang < gangs; ++gang) {1}_gang({4}gang, gangs);\n}}\n",
      functions, entry, fmt::join(parameters, ",\n    "), writer.body(), fmt::join(arguments, ""));
}

}  // namespace acctune::codegen
