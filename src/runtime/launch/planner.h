#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "codegen/scheduling.h"
#include "runtime/jit/kernel_cache.h"
#include "runtime/launch/plan.h"
#include "runtime/launch/rehearsal.h"
#include "support/error.h"

namespace acctune::runtime {

/// Chooses, compiles and remembers how each kernel is launched on one device. For one thread at a time.
class Planner {
 public:
  explicit Planner(Device& device);

  /// The reference is good until the next call.
  const std::shared_ptr<const Plan>& plan(const Region& region, size_t kernel, codegen::Arguments arguments);

  /// From now on the kernel gets its default schedule, and the user is told why. Earlier plans are forgotten.
  void give_up_stored(const Region& region, size_t kernel, const UserError& cause);

  /// Loads what the rehearsal has prepared, and keeps it to tell what this run used.
  void adopt(std::unique_ptr<Rehearsal> rehearsal);
  void remember_run() const;

  bool has_planned(const Region& region) const { return region.id < memories_.size() && !memories_[region.id].empty(); }

  /// Whether ACCTUNE_CHECK asks for bounds-checked kernels.
  bool is_checked() const { return options_.checked; }

 private:
  /// What is known of one kernel. Each map serves the misses of the one before.
  struct Memory {
    const Region* region = nullptr;
    size_t kernel = 0;
    std::vector<size_t> deciding;
    std::vector<size_t> sizing;  ///< The parameters that clauses such as num_gangs name.
    std::unordered_map<std::string, std::shared_ptr<const Plan>> plans;          ///< By the deciding arguments' bytes.
    std::map<std::tuple<ir::Shape, codegen::Facts, std::string>, Plan> choices;  ///< Also by the sizing arguments'.
    std::map<std::pair<std::string, codegen::Facts>, const Variant*> variants;
    size_t folded = 0;
    bool takes_stored = true;
  };

  Memory& memory_of(const Region& region, size_t kernel);
  Plan choose(Memory& memory, const codegen::Situation& situation);
  std::optional<Plan> stored_plan(Memory& memory, const codegen::Situation& situation);
  Plan make_plan(Memory& memory, const codegen::Situation& situation, const ir::Schedule& schedule);
  const Variant& variant_for(Memory& memory, const codegen::Situation& situation, const ir::Schedule& schedule);
  const Variant& build(const Recipe& recipe, const ir::Schedule& schedule);
  const Variant& load(codegen::KernelCode code, const std::string& binary, const codegen::Kernel& kernel);

  Device& device_;
  codegen::CodeOptions options_;
  KernelCache cache_;
  std::vector<std::vector<Memory>> memories_;  ///< By region and kernel.
  std::vector<std::unique_ptr<Variant>> variants_;
  std::string key_;
  std::unique_ptr<Rehearsal> rehearsal_;
  std::map<Recipe, const Variant*> rehearsed_;
  std::vector<Recipe> used_;
};

/// As the environment asks for them.
codegen::CodeOptions code_options();

/// Reads the tuning database, if that has not happened yet, so that the first launch need not.
void read_database();

}  // namespace acctune::runtime
