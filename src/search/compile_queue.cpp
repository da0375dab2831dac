#include "search/compile_queue.h"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "runtime/device/thread_team.h"
#include "runtime/jit/compiler.h"
#include "search/interruption.h"
#include "support/files.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;
using Results = std::vector<CompileResult>;

Results compile_batch(std::span<const CompileJob> batch, const codegen::Target& target, const std::string& file) {
  std::vector<const codegen::KernelCode*> distinct;
  for (const CompileJob& job : batch) {
    if (std::ranges::count(distinct, job.code.entry, &codegen::KernelCode::entry) == 0) distinct.push_back(&job.code);
  }
  Results results;
  try {
    write_file(file, runtime::compile(distinct, target).binary);
    for (const CompileJob& job : batch) results.push_back({job.tag, file});
  } catch (const runtime::CompileError& error) {
    if (batch.size() == 1) return {{batch[0].tag, "", error.diagnostic().message}};
    for (size_t job = 0; job < batch.size(); ++job) {
      results.push_back(compile_batch(batch.subspan(job, 1), target, fmt::format("{}-{}", file, job))[0]);
    }
  }
  return results;
}

}  // namespace

CompileQueue::CompileQueue(std::filesystem::path folder, const codegen::Target& target)
    : folder_(std::move(folder)), target_(target), threads_(runtime::usable_processors()) {
  // The worker spins on one processor while it waits for a GPU, and the search needs another.
  if (target.kind == codegen::TargetKind::Cuda) threads_ = std::max<size_t>(threads_, 3) - 2;
}

std::string CompileQueue::new_file() { return folder_ / fmt::format("{}.binary", files_++); }

void CompileQueue::submit(std::vector<CompileJob> batch) {
  Batch& started = batches_.emplace_back();
  for (const CompileJob& job : batch) started.tags.push_back(job.tag);
  started.results = std::async(std::launch::async, [jobs = std::move(batch), target = target_, file = new_file()] {
    const Stopwatch watch;
    Results results = compile_batch(jobs, target, file);
    for (CompileResult& result : results) result.time = watch.elapsed();
    return results;
  });
}

std::vector<std::vector<size_t>> CompileQueue::overdue(Microseconds limit) const {
  std::vector<std::vector<size_t>> late;
  for (const Batch& batch : batches_) {
    if (batch.age.elapsed() > limit && batch.results.wait_for(0s) != std::future_status::ready)
      late.push_back(batch.tags);
  }
  return late;
}

Results CompileQueue::take(Microseconds patience) {
  const Deadline deadline(patience);
  Results results;
  while (true) {
    batches_.remove_if([&](Batch& batch) {
      if (batch.results.wait_for(0s) != std::future_status::ready) return false;
      std::ranges::move(batch.results.get(), std::back_inserter(results));
      return true;
    });
    throw_if_interrupted();  // Ctrl-C ends a host compiler too, which is no fault of the variant.
    if (!results.empty() || batches_.empty() || deadline.has_passed()) return results;
    std::this_thread::sleep_for(1ms);
  }
}

Results CompileQueue::take_all() {
  Results results;
  while (!batches_.empty()) std::ranges::move(take(1s), std::back_inserter(results));
  return results;
}

std::string CompileQueue::compile_text(const std::string& source) {
  std::string file = new_file();
  write_file(file, runtime::compile(source, target_).binary);
  return file;
}

}  // namespace acctune::search
