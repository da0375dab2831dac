#include "search/compile_queue.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "runtime/jit/compiler.h"
#include "runtime/jit/kernel_cache.h"
#include "support/files.h"

namespace acctune::search {
namespace {

using database::Verdict;
using Results = std::vector<CompileResult>;

constexpr std::chrono::minutes kPatience{10};
/// More would only take memory, since one process proposes and generates all that they compile.
constexpr size_t kMostCompilersOfSite = 16;

size_t compilers_of(const Site& site, const codegen::Target& target) {
  // A worker spins on one processor while it waits for a GPU, and the search needs another.
  const size_t busy = target.kind == codegen::TargetKind::Cuda ? site.devices.size() + 1 : 0;
  return std::min(std::max(site.processors, busy + 1) - busy, kMostCompilersOfSite);
}

}  // namespace

CompileQueue::CompileQueue(std::filesystem::path folder, const codegen::Target& target, std::span<const Site> sites)
    : folder_(std::move(folder)), target_(target) {
  for (size_t turn = 0; turn < kMostCompilersOfSite; ++turn) {
    for (const Site& site : sites) {
      if (turn < compilers_of(site, target)) compilers_.emplace_back(site);
    }
  }
}

std::string CompileQueue::new_file() { return folder_ / fmt::format("{}.binary", files_++); }

bool CompileQueue::has_room() const {
  return std::ranges::any_of(compilers_, [](const Compiler& compiler) { return compiler.batch.empty(); });
}

bool CompileQueue::is_empty() const {
  return ready_.empty() &&
         std::ranges::all_of(compilers_, [](const Compiler& compiler) { return compiler.batch.empty(); });
}

std::vector<const Worker*> CompileQueue::workers() const {
  std::vector<const Worker*> workers;
  workers.reserve(compilers_.size());
  for (const Compiler& compiler : compilers_) workers.push_back(&compiler.worker);
  return workers;
}

void CompileQueue::submit(std::vector<CompileJob> batch) {
  std::map<bool, std::vector<CompileJob>> by_arithmetic;
  for (CompileJob& job : batch) {
    if (const auto known = by_entry_.find(job.code.entry); known != by_entry_.end()) {
      ready_.emplace_back(known->second).tag = job.tag;
    } else {
      by_arithmetic[job.code.fast_math].push_back(std::move(job));
    }
  }
  for (auto& [fast_math, jobs] : by_arithmetic) waiting_.push_back(std::move(jobs));
  start_waiting();
}

void CompileQueue::start_waiting() {
  for (Compiler& compiler : compilers_) {
    if (waiting_.empty() || !compiler.batch.empty()) continue;
    start(compiler, std::move(waiting_.front()));
    waiting_.pop_front();
  }
}

void CompileQueue::start(Compiler& compiler, std::vector<CompileJob> batch) {
  Compile request{.target = target_, .fast_math = batch.front().code.fast_math, .file = new_file()};
  std::vector<const codegen::KernelCode*> distinct;
  for (const CompileJob& job : batch) {
    if (std::ranges::count(request.entries, job.code.entry) == 0) distinct.push_back(&job.code);
    request.entries.push_back(job.code.entry);
  }
  request.source = codegen::translation_unit(distinct, target_);
  compiler.worker.send(request, kPatience);
  compiler.batch = std::move(batch);
  compiler.file = request.file;
  compiler.age = {};
}

void CompileQueue::finish(Compiler& compiler, const Reply& reply) {
  std::vector<CompileJob> batch = std::exchange(compiler.batch, {});
  if (reply.blames_machine) throw UserError(reply.detail);
  for (size_t index = 0; index < batch.size(); ++index) {
    CompileJob& job = batch[index];
    if (reply.verdict == Verdict::Verified) {
      by_entry_[job.code.entry] = ready_.emplace_back(job.tag, compiler.file, reply.fingerprints[index]);
    } else if (batch.size() == 1) {
      ready_.push_back({.tag = job.tag, .error = reply.detail});
    } else {
      waiting_.push_back({std::move(job)});  // Each alone, to find the one at fault.
    }
  }
}

std::vector<std::vector<size_t>> CompileQueue::overdue(Microseconds limit) const {
  std::vector<std::vector<size_t>> late;
  for (const Compiler& compiler : compilers_) {
    if (compiler.batch.empty() || compiler.age.elapsed() <= limit) continue;
    std::ranges::transform(compiler.batch, std::back_inserter(late.emplace_back()), &CompileJob::tag);
  }
  return late;
}

Results CompileQueue::take() {
  for (Compiler& compiler : compilers_) {
    if (const auto reply = compiler.batch.empty() ? std::nullopt : compiler.worker.poll()) finish(compiler, *reply);
  }
  start_waiting();
  return std::exchange(ready_, {});
}

Results CompileQueue::take_all() {
  Results results;
  while (!is_empty()) {
    Worker::wait_for_any(workers());
    std::ranges::move(take(), std::back_inserter(results));
  }
  return results;
}

void CompileQueue::abandon() {
  waiting_.clear();
  ready_.clear();
  for (Compiler& compiler : compilers_) {
    if (!std::exchange(compiler.batch, {}).empty()) compiler.worker.stop();
  }
}

std::string CompileQueue::compile_text(const std::string& source) {
  runtime::KernelCache cache(runtime::KernelCache::default_folder(), runtime::compiler_identity(target_));
  std::string file = new_file();
  if (const std::optional<std::string> binary = cache.find(source)) {
    write_file(file, *binary);
    return file;
  }
  const Reply reply = compilers_.front().worker.ask(Compile{source, target_, false, file}, kPatience);
  if (reply.verdict != Verdict::Verified) throw UserError(reply.detail);
  cache.store(source, read_file(file));
  return file;
}

}  // namespace acctune::search
