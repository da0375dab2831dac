#include "search/problem.h"

#include "ir/math_functions.h"
#include "ir/serialise.h"
#include "ir/walk.h"

namespace acctune::search {
namespace {

/// For a loop whose bounds depend on data.
constexpr double kGuessedTrips = 64;

codegen::Outline outline_of(std::span<const ir::Module> modules, const runtime::KernelId& id) {
  std::vector<const ir::Module*> pointers;
  pointers.reserve(modules.size());
  for (const ir::Module& module : modules) pointers.push_back(&module);
  return codegen::outline_region(pointers, id.module, id.region);
}

double trips_of(const ir::Stmt& stmt, const ir::Shape& shape) {
  const auto* loop = stmt.as<ir::Loop>();
  const bool is_known = loop != nullptr && loop->id >= 0 && shape.at(loop->id) != ir::kUnknownTrips;
  return is_known ? static_cast<double>(shape[loop->id]) : kGuessedTrips;
}

/// 0 if there is no loop.
double iterations_in(const ir::Block& block, const ir::Shape& shape) {
  double count = 0;
  for (const ir::Stmt& stmt : block) {
    double inner = 0;
    ir::for_each_block(stmt, [&](const ir::Block& held) { inner += iterations_in(held, shape); });
    count += stmt.is<ir::Loop>() || stmt.is<ir::While>() ? trips_of(stmt, shape) * std::max(inner, 1.0) : inner;
  }
  return count;
}

}  // namespace

std::vector<ir::Module> modules_of(const runtime::Profile& profile) {
  std::vector<ir::Module> modules;
  modules.reserve(profile.modules.size());
  for (const std::string& bytes : profile.modules) modules.push_back(ir::deserialise(bytes));
  return modules;
}

std::string place_of(const runtime::LaunchGroup& group) { return short_place(group.file, group.line); }

Problem::Problem(std::span<const ir::Module> modules, const runtime::Profile& profile, size_t group)
    : index_(group),
      group_(profile.groups.at(group)),
      outline_(outline_of(modules, group_.id.kernel)),
      situation_(kernel(), group_.capture.value().arguments, profile.device.target),
      key_{kernel().hash, profile.device.key, group_.capture->shape} {}

codegen::KernelCode Problem::generate(const ir::Schedule& schedule, const codegen::CodeOptions& options) const {
  return codegen::generate(kernel(), schedule, situation_.facts_for(schedule), situation_.target, options);
}

bool Problem::can_approximate() const {
  bool found = false;
  ir::walk_exprs(kernel().region.code.body, [&](const ir::Expr& expr) {
    const bool is_costly =
        expr.is(ir::Op::Divide) ||
        (expr.is(ir::Op::Math) && (expr->name.starts_with("sqrt") || !ir::is_exact_math(expr->name)));
    // NVRTC's fast math leaves double precision as it is.
    found = found ||
            (is_costly && (is_on_gpu() ? ir::part_type(expr->type) == ir::Type::Float32 : ir::is_floating(expr->type)));
  });
  return found && !kernel().region.is_host_loop;
}

double Problem::iterations() const { return std::max(iterations_in(kernel().region.code.body, key_.shape), 1.0); }

}  // namespace acctune::search
