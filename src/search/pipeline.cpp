#include "search/pipeline.h"

#include <fmt/format.h>

#include "codegen/launch.h"

namespace acctune::search {
namespace {

using database::Verdict;

std::string launch_of(const codegen::KernelCode& code, const ir::Schedule& schedule,
                      const codegen::Situation& situation) {
  const codegen::Geometry geometry = codegen::geometry_of(code, schedule, situation.arguments, situation.target);
  return fmt::format(" {} {} {} {} {}", geometry.gangs, code.threads, geometry.scratch.count(),
                     geometry.tickets.count(), fmt::join(geometry.derived, " "));
}

}  // namespace

Pipeline::Pipeline(const Problem& problem, Trials& trials, CompileQueue& compiler, std::vector<Bench*> benches,
                   const CompileResult& baseline, OnResult on_result)
    : problem_(problem),
      trials_(trials),
      compiler_(compiler),
      benches_(std::move(benches)),
      on_result_(std::move(on_result)) {
  const codegen::KernelCode code = problem.generate(trials[0].schedule);
  launches_[0] = launch_of(code, trials[0].schedule, problem.situation());
  for (const std::string& name : {code.entry, baseline.fingerprint}) is_first(0, name);
}

bool Pipeline::is_first(size_t entry, const std::string& code) {
  const size_t twin = by_launch_.try_emplace(code + launches_[entry], entry).first->second;
  if (twin == entry || trials_[entry].trial || !trials_[entry].is_claimed) return true;
  trials_.record_duplicate(entry, twin);
  ++duplicates_;
  return false;
}

void Pipeline::submit(std::span<const size_t> batch) {
  std::vector<CompileJob> jobs;
  for (const size_t entry : batch) {
    try {
      codegen::KernelCode code = problem_.generate(trials_[entry].schedule);
      launches_[entry] = launch_of(code, trials_[entry].schedule, problem_.situation());
      if (is_first(entry, code.entry)) jobs.push_back({entry, std::move(code)});
    } catch (const UserError& error) {
      on_result_(entry, {Verdict::NotCompiled, error.diagnostic().message}, nullptr);
    } catch (const InternalError& error) {
      on_result_(entry, {Verdict::NotCompiled, error.what()}, nullptr);
    }
  }
  compiling_ += jobs.size();
  compiler_.submit(std::move(jobs));
}

void Pipeline::take_compiled() {
  for (const CompileResult& result : compiler_.take()) {
    --compiling_;
    trials_[result.tag].binary = result.binary;
    if (result.binary.empty()) {
      on_result_(result.tag, {Verdict::NotCompiled, result.error}, nullptr);
    } else if (is_first(result.tag, result.fingerprint)) {
      compiled_.push_back(result.tag);
    }
  }
}

void Pipeline::serve_benches() {
  // On a CPU the compilers would take the processors from the variant that is being timed.
  const bool may_measure = problem_.is_on_gpu() || compiling_ == 0;
  for (Bench* bench : benches_) {
    if (measuring_.contains(bench)) {
      std::optional<Reply> reply = bench->worker().poll();
      if (!reply) continue;
      on_result_(measuring_.extract(bench).mapped(), std::move(*reply), bench);
    }
    if (compiled_.empty() || !may_measure) continue;
    const Entry& next = trials_[compiled_.front()];
    bench->send(Measure{next.variant(), trials_.best_time(next.is_standard)});
    measuring_[bench] = compiled_.front();
    compiled_.pop_front();
  }
}

void Pipeline::advance() {
  take_compiled();
  serve_benches();
}

void Pipeline::wait() const {
  std::vector<const Worker*> workers = compiler_.workers();
  for (const Bench* bench : benches_) workers.push_back(&bench->worker());
  Worker::wait_for_any(workers);
}

void Pipeline::drain() {
  for (advance(); under_way() > 0; advance()) wait();
}

void Pipeline::wind_down(bool keeps_compiled) {
  compiler_.abandon();
  compiling_ = 0;
  if (!keeps_compiled) compiled_.clear();
  drain();
}

size_t Pipeline::under_way() const { return compiling_ + compiled_.size() + measuring_.size(); }

}  // namespace acctune::search
