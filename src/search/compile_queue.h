// Compiles variants in other processes while the caller measures those that are ready.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "codegen/generate.h"
#include "search/replay/worker.h"

namespace acctune::search {

struct CompileJob {
  size_t tag = 0;  ///< The caller's.
  codegen::KernelCode code;
};

struct CompileResult {
  size_t tag = 0;
  std::string binary;       ///< The file that holds it; empty if the compiler refused.
  std::string fingerprint;  ///< See fingerprint_of.
  std::string error;
};

/// Members that wait throw UserError if there is no compiler, or no room for what it makes.
class CompileQueue {
 public:
  /// Binaries are written into `folder`, which every site must see.
  CompileQueue(std::filesystem::path folder, const codegen::Target& target, std::span<const Site> sites);

  /// How many batches are compiled at once.
  size_t width() const { return compilers_.size(); }
  bool has_room() const;
  bool is_empty() const;
  std::vector<const Worker*> workers() const;

  /// Makes one binary of the jobs, since a compiler takes longer to start than to do a kernel. Code that was compiled
  /// before is not compiled again.
  void submit(std::vector<CompileJob> batch);
  /// The results that are ready now.
  std::vector<CompileResult> take();
  /// Waits for all.
  std::vector<CompileResult> take_all();
  /// The tags of each batch that has been compiling for longer than `limit`.
  std::vector<std::vector<size_t>> overdue(Microseconds limit) const;
  /// Stops the compilations under way.
  void abandon();

  /// Compiles other text, or finds it in the kernel cache. Returns the file. The queue must be empty.
  std::string compile_text(const std::string& source);

 private:
  struct Compiler {
    explicit Compiler(const Site& site) : worker(site) {}

    Worker worker;
    std::vector<CompileJob> batch;
    std::string file;
    Stopwatch age;
  };

  std::string new_file();
  void start(Compiler& compiler, std::vector<CompileJob> batch);
  void finish(Compiler& compiler, const Reply& reply);
  void start_waiting();

  std::filesystem::path folder_;
  codegen::Target target_;
  std::deque<Compiler> compilers_;
  std::deque<std::vector<CompileJob>> waiting_;
  std::vector<CompileResult> ready_;
  std::map<std::string, CompileResult> by_entry_;
  size_t files_ = 0;
};

}  // namespace acctune::search
