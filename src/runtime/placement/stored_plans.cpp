#include "runtime/placement/stored_plans.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/host_flow/scopes.h"
#include "database/plans.h"
#include "runtime/database_file.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/placement/flows.h"

namespace acctune::runtime {
namespace {

std::vector<database::Winner> read_records() {
  std::vector<database::Winner> records;
  with_database(
      [&](const std::filesystem::path& file) { records = database::read_plans(file, analysis::kPlacementKeyPrefix); });
  return records;
}

std::vector<ir::host::Summary> summaries_of(std::span<acctune_flow* const> flows) {
  std::vector<ir::host::Summary> summaries;
  for (const acctune_flow* flow : flows)
    summaries.push_back(ir::host::deserialise({flow->summary, static_cast<size_t>(flow->summary_bytes)}));
  return summaries;
}

bool is_for(const database::Winner& record, const ir::host::Summary& unit) {
  return std::ranges::any_of(unit.files, [&](const ir::SourceFile& file) {
    return std::filesystem::path(record.place).filename() == std::filesystem::path(file.path).filename();
  });
}

void trace_retired(std::span<const database::Winner> records, std::span<acctune_flow* const> flows) {
  for (const ir::host::Summary& summary : summaries_of(flows)) {
    const std::filesystem::path name = std::filesystem::path(summary.files.front().path).filename();
    if (std::ranges::any_of(records, [&](const database::Winner& record) { return is_for(record, summary); }))
      trace(fmt::format("Placement plan for {} is retired: the program's host code has changed since it was tuned",
                        name.string()));
  }
}

StoredPlan prove(const analysis::HostAnalysis& analysis, const database::Winner& record) {
  StoredPlan plan{record.key.device, analysis::parse_placement(record.schedule)};
  const std::vector<analysis::Scope> scopes = analysis::candidate_scopes(analysis);
  for (const size_t index : plan.placement.scopes) {
    std::optional<analysis::ScopePlan> scope =
        index < scopes.size() ? plan_scope(analysis, scopes[index], plan.placement) : std::nullopt;
    if (!scope) throw UserError(fmt::format("\"{}\" names a scope that cannot be proven safe", record.schedule));
    for (const auto& [hook, action] : scope->hooks)
      if (action.opens) plan.openers[hook] = plan.scopes.size();
    plan.scopes.push_back(std::move(*scope));
  }
  return plan;
}

/// A program that is compiled anew has summaries of a later version, and so another key. Its plan is then known by
/// the name of its source. The proof is made anew, so a plan that was meant for other code can cost only time.
void adopt_first_plans(std::span<const database::Winner> records, StoredPlans& stored) {
  const auto is_first = [](const database::Winner& record) { return analysis::is_first_version(record.key.region); };
  if (std::ranges::none_of(records, is_first)) return;
  std::vector<ir::host::Summary> summaries = summaries_of(stored.flows);
  std::vector<database::Winner> own;
  std::ranges::copy_if(records, std::back_inserter(own), [&](const database::Winner& record) {
    return std::ranges::any_of(summaries, [&](const ir::host::Summary& unit) { return is_for(record, unit); });
  });
  if (own.empty() || !std::ranges::all_of(own, is_first)) return;
  auto analysis = std::make_unique<analysis::HostAnalysis>(std::move(summaries));
  try {
    for (const database::Winner& record : own) stored.plans.push_back(prove(*analysis, record));
    stored.analysis = std::move(analysis);
  } catch (const UserError&) {
    stored.plans.clear();  // They are retired.
  }
}

}  // namespace

const StoredPlan* StoredPlans::for_device(const database::DeviceKey& device) const {
  auto found = std::ranges::find(plans, device, &StoredPlan::device);
  if (found == plans.end())
    found =
        std::ranges::find(plans, device.architecture, [](const StoredPlan& plan) { return plan.device.architecture; });
  return found != plans.end() ? &*found : nullptr;
}

StoredPlans read_stored_plans() {
  StoredPlans stored{registered_flows()};
  const std::vector<database::Winner> records = read_records();
  if (records.empty()) return stored;
  const std::string key = program_key();
  for (const database::Winner& record : records) {
    if (record.key.region != key) continue;
    try {
      if (!stored.analysis) stored.analysis = std::make_unique<analysis::HostAnalysis>(summaries_of(stored.flows));
      stored.plans.push_back(prove(*stored.analysis, record));
    } catch (const UserError& error) {
      warn_once({}, "the stored placement plan cannot be used, so data moves as the source says",
                error.diagnostic().message);
    }
  }
  if (!stored.analysis && !analysis::is_first_version(key)) adopt_first_plans(records, stored);
  if (!stored.analysis && trace_level(Topic::Regions) > 0) trace_retired(records, stored.flows);
  return stored;
}

}  // namespace acctune::runtime
