// The proofs on a program with many calls, whose data has all escaped, as it does in a code that uses MPI.
#include <gmock/gmock.h>

#include <ctime>

#include "analysis/host_flow/scope_plan.h"
#include "analysis/host_flow/scopes.h"
#include "analysis/host_flow/source_placement.h"

namespace acctune::analysis {
namespace {

using host::Form;
using host::Kind;
using host::Step;

constexpr int kFunctions = 60;
constexpr int kCallsOfEach = 40;
constexpr int kEscapedGlobals = 300;

/// Each function has a loop around a region that copies an array of unknown origin.
class LargeProgram {
 public:
  LargeProgram() {
    unit_.terms = {{Form::Foreign, ir::Type::Pointer}};
    Step start;
    for (int global = 0; global < kEscapedGlobals; ++global) {
      unit_.variables.push_back({.storage = host::Storage::Internal});
      unit_.terms.push_back({.form = Form::Address, .type = ir::Type::Pointer, .number = global});
      start.flows.push_back({.value = global + 1});
    }
    std::vector<Step> in_main{start};
    for (int function = 0; function < kFunctions; ++function) {
      const std::string name = std::to_string(function);
      const host::Item array{.name = "a", .action = host::Action::Copy, .base = 0, .is_plain = true};
      const Step region = hooked({.kind = Kind::Compute, .items = {array}, .children = {Step()}});
      add_function(name, {hooked({.kind = Kind::Loop, .children = {region}})});
      for (int call = 0; call < kCallsOfEach; ++call)
        in_main.push_back(hooked({.calls = {{.number = function * kCallsOfEach + call, .symbol = name}}}));
    }
    add_function("main", std::move(in_main));
  }

  host::Summary summary() && { return std::move(unit_); }

 private:
  Step hooked(Step step) {
    step.hook = unit_.hook_count++;
    step.hook_after = unit_.hook_count++;
    step.begin.line = step.hook;
    return step;
  }

  void add_function(const std::string& name, std::vector<Step> steps) {
    const Step block{.kind = Kind::Block, .children = std::move(steps)};
    unit_.functions.push_back(
        {.symbol = name, .is_external = true, .body = {.kind = Kind::Block, .children = {block}}});
  }

  host::Summary unit_;
};

class PlacementAtScale : public testing::Test {
 protected:
  const HostAnalysis analysis{{LargeProgram().summary()}};
};

TEST_F(PlacementAtScale, ProvesEveryScopeInSeconds) {
  const std::clock_t start = std::clock();
  const std::vector<Placement> placements = propose_placements(analysis);
  ASSERT_FALSE(placements.empty());
  const std::optional<ScopePlan> plan = plan_scope(analysis, candidate_scopes(analysis).at(0), placements.back());
  ASSERT_TRUE(plan);
  EXPECT_EQ(plan->kept.size(), kFunctions * kCallsOfEach);
  EXPECT_EQ(plan->live.size(), kEscapedGlobals + 1);
  place_in_source(analysis, placements.back());
  EXPECT_LT(std::clock() - start, 60 * CLOCKS_PER_SEC);  // With room for a sanitizer.
}

TEST_F(PlacementAtScale, GivesTheOutermostScopeWhenTimeRunsOut) {
  int questions = 0;
  const std::vector<Placement> placements = propose_placements(analysis, [&] { return ++questions == 1; });
  ASSERT_FALSE(placements.empty());
  for (const Placement& placement : placements) EXPECT_THAT(placement.scopes, testing::ElementsAre(0));
}

}  // namespace
}  // namespace acctune::analysis
