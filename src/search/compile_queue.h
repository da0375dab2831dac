// Compiles variants on other threads while the caller measures those that are ready.
#pragma once

#include <filesystem>
#include <future>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "codegen/generate.h"
#include "search/deadline.h"

namespace acctune::search {

struct CompileJob {
  size_t tag = 0;  ///< The caller's.
  codegen::KernelCode code;
};

struct CompileResult {
  size_t tag = 0;
  std::string binary;  ///< The file that holds it; empty if the compiler refused.
  std::string error;
  Microseconds time{};  ///< That its whole batch took.
};

class CompileQueue {
 public:
  /// Binaries are written into `folder`.
  CompileQueue(std::filesystem::path folder, const codegen::Target& target);

  /// How many batches are worth compiling at once.
  size_t threads() const { return threads_; }

  /// Starts a thread that makes one binary of the jobs, since a compiler takes longer to start than to do a kernel.
  void submit(std::vector<CompileJob> batch);
  /// The results of the batches that are done, waiting up to `patience` for the first.
  std::vector<CompileResult> take(Microseconds patience);
  /// Those of all batches.
  std::vector<CompileResult> take_all();
  /// The tags of each batch that has been compiling for longer than `limit`.
  std::vector<std::vector<size_t>> overdue(Microseconds limit) const;
  /// Forgets the batches under way. A compiler cannot be stopped, so the destructor still waits for them.
  void abandon() { abandoned_.splice(abandoned_.end(), batches_); }

  /// Compiles other text on this thread. Returns the file.
  std::string compile_text(const std::string& source);

 private:
  struct Batch {
    std::vector<size_t> tags;
    Stopwatch age;
    std::future<std::vector<CompileResult>> results;
  };

  std::string new_file();

  std::filesystem::path folder_;
  codegen::Target target_;
  size_t threads_;
  size_t files_ = 0;
  std::list<Batch> batches_;
  std::list<Batch> abandoned_;
};

}  // namespace acctune::search
