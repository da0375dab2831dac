#pragma once

#include <cstdint>
#include <vector>

#include "codegen/scheduling/cost_model.h"

namespace acctune::search {

struct Candidate {
  ir::Schedule schedule;
  std::vector<double> features;  ///< As many for every candidate of a space.
  double predicted_cost = 1;     ///< The cost model's time, in proportion to the others'.
  bool is_standard = false;      ///< codegen::directives_for can say it.
};

/// The schedule must be legal.
Candidate candidate_for(const ir::Schedule& schedule, bool is_standard, const codegen::LoopTree& tree,
                        const codegen::CostModel& model);

/// Distinct legal schedules, the default first. A space with more than `limit` is sampled by `seed`.
std::vector<Candidate> schedule_space(const codegen::Situation& situation, size_t limit, std::uint64_t seed);

}  // namespace acctune::search
