// A thread that meets a fault records it and goes on, harmlessly, so that no barrier waits for it and the GPU's
// context survives to name the line.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Type;

Expr add_site(Lowering& lowering, FaultSite site) {
  std::vector<FaultSite>& sites = lowering.out.fault_sites;
  const auto same = std::ranges::find_if(sites, [&](const FaultSite& other) {
    return other.position == site.position && other.message == site.message && other.parameter == site.parameter &&
           other.element_size == site.element_size;
  });
  const std::int64_t index = same - sites.begin();
  if (same == sites.end()) sites.push_back(std::move(site));
  return ir::constant(Type::UInt32, index + 1);
}

Expr fault_of(Lowering& lowering) { return lowering.slot(Slot::Kind::Fault, 0, "fault", Type::Pointer); }

class Checker {
 public:
  explicit Checker(Lowering& lowering) : lowering_(lowering) {
    // Storage that has moved to shared memory or to scratch has its size only in the kernel, and the copies that
    // lowering has made only in the lowered code.
    for (const ir::Block* body : {&lowering.kernel.region.code.body, &std::as_const(lowering.out.code.body)}) {
      ir::walk(*body, [&](const ir::Stmt& stmt) {
        const auto* declare = stmt.as<ir::Declare>();
        if (declare != nullptr && declare->bytes && lowering.is_known(declare->bytes))
          private_bytes_[declare->variable] = declare->bytes;
      });
    }
  }

  void check(ir::Stmt& stmt) {
    if (stmt.position.line > 0) position_ = stmt.position;
    ir::for_each_expr(stmt, [&](Expr& root) {
      root = ir::rewrite(root, [&](const Expr& expr) {
        return expr.is(ir::Op::Load) ? ir::load(expr->type, checked(expr[0], ir::size_of(expr->type))) : expr;
      });
    });
    if (auto* store = stmt.as<ir::Store>()) store->address = checked(store->address, ir::size_of(store->value->type));
    if (auto* atomic = stmt.as<ir::Atomic>())
      atomic->address = checked(atomic->address, ir::size_of(lowering_.out.code[atomic->old].type));
    auto* copy = stmt.as<ir::Copy>();
    const auto bytes = copy != nullptr ? ir::as_integer(copy->bytes) : std::nullopt;
    if (!bytes || *bytes > kSpareBytes) return;
    copy->destination = checked(copy->destination, static_cast<int>(*bytes));
    if (copy->source) copy->source = checked(copy->source, static_cast<int>(*bytes));
  }

 private:
  /// The size of the prelude's place for bad accesses.
  static constexpr int kSpareBytes = 1024;

  Expr checked(const Expr& address, int size) {
    const Expr base = base_of(address);
    if (base.is(ir::Op::Variable) && private_bytes_.contains(base->variable)) {
      const std::string message = fmt::format("the private variable '{}' is accessed outside its bounds",
                                              lowering_.out.code[base->variable].name);
      return ir::intrinsic(
          Type::Pointer, "checked",
          {address, ir::constant(Type::Int32, size), base, advance(base, private_bytes_.at(base->variable)),
           fault_of(lowering_), add_site(lowering_, {position_, message})});
    }
    const auto& indices = lowering_.found.parameter_index;
    const auto parameter = base.is(ir::Op::Variable) ? indices.find(base->variable) : indices.end();
    if (parameter == indices.end() || lowering_.found.cells.contains(base->variable)) return address;
    const size_t index = parameter->second;
    const std::string name = lowering_.out.code[base->variable].name;
    return ir::intrinsic(
        Type::Pointer, "checked",
        {address, ir::constant(Type::Int32, size),
         lowering_.slot(Slot::Kind::ExtentBegin, index, name + "_begin", Type::Pointer),
         lowering_.slot(Slot::Kind::ExtentEnd, index, name + "_end", Type::Pointer), fault_of(lowering_),
         add_site(lowering_, {.position = position_, .parameter = index, .element_size = size})});
  }

  Lowering& lowering_;
  std::map<ir::VariableId, Expr> private_bytes_;
  Position position_;
};

void replace_failures(Lowering& lowering, ir::Block& body, const Expr& fault, bool passes_fault) {
  ir::walk(body, [&](ir::Stmt& stmt) {
    if (auto* call = stmt.as<ir::Call>(); call != nullptr && passes_fault) call->arguments.push_back(fault);
    if (const auto* failure = stmt.as<ir::Fail>()) {
      stmt.node =
          ir::Effect{ir::intrinsic(Type::Void, "fail", {fault, add_site(lowering, {stmt.position, failure->message})})};
    }
  });
}

}  // namespace

void lower_faults(Lowering& lowering, bool checked) {
  ir::Block& body = lowering.out.code.body;
  if (checked) {
    Checker checker(lowering);
    ir::walk(body, [&](ir::Stmt& stmt) { checker.check(stmt); });
  }
  std::vector<ir::Function>& functions = lowering.out.functions;
  const bool callees_fail =
      std::ranges::any_of(functions, [](const ir::Function& function) { return holds<ir::Fail>(function.code.body); });
  if (callees_fail || holds<ir::Fail>(body)) replace_failures(lowering, body, fault_of(lowering), callees_fail);
  for (ir::Function& function : functions) {
    if (!callees_fail) break;
    function.parameters.push_back(function.code.add({.name = "fault", .type = Type::Pointer}));
    replace_failures(lowering, function.code.body, function.code.read(function.parameters.back()), true);
  }
}

}  // namespace acctune::codegen
