#include "runtime/launch/planner.h"

#include <array>
#include <bit>
#include <cfenv>
#include <utility>

#include "database/winners.h"
#include "ir/walk.h"
#include "runtime/database_file.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/environment.h"
#include "runtime/jit/compiler.h"

namespace acctune::runtime {
namespace {

/// A size that changes with every launch must not fill the memory with plans.
constexpr size_t kMaxPlans = 16384;
/// Choosing a schedule costs as much as a hundred launches. A kernel that has had this many shapes, as the steps of
/// a factorisation do, from then on shares one choice between shapes that are alike. Legality never rests on a shape.
constexpr size_t kMaxExactShapes = 16;

/// A kernel whose sizes keep changing is compiled for this many, and then once for all the others.
constexpr size_t kMaxFoldedVariants = 4;

/// Keeps the two leading bits of each trip count.
ir::Shape coarsened(ir::Shape shape) {
  for (std::int64_t& trips : shape) {
    if (trips > 3) trips &= -static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(trips) / 2);
  }
  return shape;
}

database::Winners read_winners() {
  database::Winners winners;
  with_database([&](const std::filesystem::path& file) {
    winners = database::Winners(file);
    if (trace_level(Topic::Regions) >= 3)
      trace(fmt::format("Read {} schedules from {}", winners.size(), file.string()));
  });
  return winners;
}

const database::Winners& winners() {
  static const auto& instance = *new database::Winners(read_winners());
  return instance;
}

/// The cost model underflows, which must neither trap nor show in the program's floating-point flags.
class OwnArithmetic {
 public:
  OwnArithmetic() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  OwnArithmetic(const OwnArithmetic&) = delete;
  OwnArithmetic& operator=(const OwnArithmetic&) = delete;
  ~OwnArithmetic() { std::fesetenv(&programs_); }

 private:
  std::fenv_t programs_{};
};

template <class Value>
void append_bytes(std::string& key, const Value& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::vector<size_t> sizing_parameters(const ir::Region& region) {
  ir::VariableSet named;
  const auto collect = [&](const ir::Sizes& sizes) {
    for (const ir::Expr& size : {sizes.gangs, sizes.workers, sizes.lanes}) {
      if (size) ir::collect_variables(size, named);
    }
  };
  collect(region.sizes);
  ir::walk(region.code.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Loop>()) collect(loop->clauses.sizes);
  });
  std::vector<size_t> parameters;
  for (size_t index = 0; index < region.parameters.size(); ++index) {
    if (named.contains(region.parameters[index].variable)) parameters.push_back(index);
  }
  return parameters;
}

void warn_of_refusal(const codegen::Kernel& kernel, const std::string& why) {
  warn_once(kernel.position, "the stored schedule cannot be used here, so the region runs untuned", why);
}

}  // namespace

void read_database() { winners(); }

codegen::CodeOptions code_options() { return {.checked = environment_switch(kCheckVariables)}; }

Planner::Planner(Device& device)
    : device_(device),
      options_(code_options()),
      cache_(KernelCache::default_folder(), compiler_identity(device.info().target)) {}

void Planner::adopt(std::unique_ptr<Rehearsal> rehearsal) {
  rehearsal_ = std::move(rehearsal);
  for (auto& [recipe, code, binary] : rehearsal_->finish())
    rehearsed_[recipe] = &load(std::move(code), binary, recipe.region->outline.kernels[recipe.kernel]);
}

void Planner::remember_run() const {
  if (rehearsal_) rehearsal_->remember(used_);
}

Planner::Memory& Planner::memory_of(const Region& region, size_t kernel) {
  if (region.id >= memories_.size()) memories_.resize(region.id + 1);
  std::vector<Memory>& memories = memories_[region.id];
  while (memories.size() < region.outline.kernels.size()) {
    const codegen::Kernel& next = region.outline.kernels[memories.size()];
    Memory& memory = memories.emplace_back(
        Memory{.region = &region, .kernel = memories.size(), .sizing = sizing_parameters(next.region)});
    for (size_t parameter = 0; parameter < next.uses.size(); ++parameter) {
      if (next.uses[parameter].deciding) memory.deciding.push_back(parameter);
    }
  }
  return memories[kernel];
}

const std::shared_ptr<const Plan>& Planner::plan(const Region& region, size_t kernel, codegen::Arguments arguments) {
  Memory& memory = memory_of(region, kernel);
  key_.clear();
  for (const size_t parameter : memory.deciding) {
    append_bytes(key_, arguments[parameter].value);
    append_bytes(key_, arguments[parameter].extent);
    append_bytes(key_, arguments[parameter].holds_rows);
  }
  if (const auto found = memory.plans.find(key_); found != memory.plans.end()) return found->second;

  const OwnArithmetic arithmetic;
  const Monitor::Aside aside(&RunTimes::jit);
  if (memory.plans.size() >= kMaxPlans) memory.plans.clear();
  if (memory.choices.size() >= kMaxPlans) memory.choices.clear();
  const codegen::Situation situation(region.outline.kernels[kernel], arguments, device_.info().target);
  std::string sizes;
  for (const size_t parameter : memory.sizing) append_bytes(sizes, arguments[parameter].value);
  std::tuple problem(situation.shape, situation.facts, std::move(sizes));
  auto choice = memory.choices.find(problem);
  if (choice == memory.choices.end() && memory.choices.size() >= kMaxExactShapes) {
    std::get<ir::Shape>(problem) = coarsened(situation.shape);
    choice = memory.choices.find(problem);
  }
  if (choice == memory.choices.end()) choice = memory.choices.emplace(problem, choose(memory, situation)).first;

  auto plan = std::make_shared<Plan>(choice->second);
  if (plan->schedule.folds) plan->variant = &variant_for(memory, situation, plan->schedule);
  plan->shape = situation.shape;
  plan->geometry = codegen::geometry_of(plan->variant->code, plan->schedule, arguments, situation.target);
  return memory.plans.emplace(key_, std::move(plan)).first->second;
}

void Planner::give_up_stored(const Region& region, size_t kernel, const UserError& cause) {
  warn_of_refusal(region.outline.kernels[kernel], cause.diagnostic().message);
  Memory& memory = memory_of(region, kernel);
  memory.takes_stored = false;
  memory.plans.clear();
  memory.choices.clear();
}

Plan Planner::choose(Memory& memory, const codegen::Situation& situation) {
  if (std::optional<Plan> stored = memory.takes_stored ? stored_plan(memory, situation) : std::nullopt)
    return std::move(*stored);
  try {
    return make_plan(memory, situation, codegen::default_schedule(situation));
  } catch (const CompileError& error) {
    throw InternalError(fmt::format("cannot compile the region at {}: {}", to_string(situation.kernel.position),
                                    error.diagnostic().message));
  }
}

std::optional<Plan> Planner::stored_plan(Memory& memory, const codegen::Situation& situation) {
  std::optional<std::string> first_refusal;
  for (const database::Found& found : winners().lookup({situation.kernel.hash, device_.info().key, situation.shape})) {
    try {
      const ir::Schedule schedule = ir::parse_schedule(found.schedule);
      if (const auto reason = codegen::why_illegal(situation, schedule)) throw UserError(*reason);
      Plan plan = make_plan(memory, situation, schedule);
      plan.record = fmt::format("{}: {} on {}", to_string(found.match), database::shape_text(found.key.shape),
                                found.key.device.name);
      return plan;
    } catch (const UserError& error) {
      if (!first_refusal) first_refusal = fmt::format("It is \"{}\": {}", found.schedule, error.diagnostic().message);
    }
  }
  if (first_refusal) warn_of_refusal(situation.kernel, *first_refusal);
  return std::nullopt;
}

Plan Planner::make_plan(Memory& memory, const codegen::Situation& situation, const ir::Schedule& schedule) {
  return {.kernel = &situation.kernel, .variant = &variant_for(memory, situation, schedule), .schedule = schedule};
}

const Variant& Planner::variant_for(Memory& memory, const codegen::Situation& situation, const ir::Schedule& schedule) {
  ir::Schedule shape_of_code = schedule;
  shape_of_code.gangs = std::min<std::int64_t>(schedule.gangs, 1);
  std::pair key(to_string(shape_of_code), situation.facts_for(schedule));
  if (schedule.folds && !memory.variants.contains(key) && ++memory.folded > kMaxFoldedVariants)
    key.second = situation.facts;
  if (const auto found = memory.variants.find(key); found != memory.variants.end()) return *found->second;
  used_.push_back({memory.region, memory.kernel, key.first, key.second});
  const Variant& variant = build(used_.back(), schedule);
  memory.variants.emplace(std::move(key), &variant);
  return variant;
}

const Variant& Planner::build(const Recipe& recipe, const ir::Schedule& schedule) {
  const codegen::Kernel& kernel = recipe.region->outline.kernels[recipe.kernel];
  const auto trace_cache = [&](std::string_view outcome, std::string_view when = {}) {
    if (trace_level(Topic::Launches) >= 3) trace(fmt::format("Kernel cache {} for {}{}", outcome, kernel.name, when));
  };
  if (const auto ready = rehearsed_.find(recipe); ready != rehearsed_.end()) {
    trace_cache("hit", ", while the device started");
    return *ready->second;
  }
  const codegen::Target& target = device_.info().target;
  codegen::KernelCode code = codegen::generate(kernel, schedule, recipe.facts, target, options_);
  const std::string source = codegen::translation_unit(std::array{&std::as_const(code)}, target);
  std::optional<std::string> binary = cache_.find(source);
  trace_cache(binary ? "hit" : "miss");
  if (!binary) {
    binary = compile(source, target, code.fast_math).binary;
    cache_.store(source, *binary);
  }
  return load(std::move(code), *binary, kernel);
}

const Variant& Planner::load(codegen::KernelCode code, const std::string& binary, const codegen::Kernel& kernel) {
  if (!kernel.functions.empty()) device_.allow_recursion();
  std::unique_ptr<Program> program = device_.load(binary);
  const Function function = program->function(code.entry);
  return *variants_.emplace_back(std::make_unique<Variant>(Variant{std::move(code), std::move(program), function}));
}

}  // namespace acctune::runtime
